"""From turns to probabilities, a block at a time, whatever the engine."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from math import isnan
from typing import Any, Protocol

import numpy as np

from emoberta_cnn.data.languages import turn_languages
from emoberta_cnn.models.scheme import LabelScheme
from emoberta_cnn.packing import Row, places
from emoberta_cnn.progress import progress_bar
from tokenization_emoberta_cnn import Chunk, EmoBertaCnnTokenizer, Turn

GROUP_TURNS = 2048
BLOCK_TOKENS = 65_536  # packed together: enough to fill rows and cores, little enough to bound memory
type Batch = tuple[list[Row], np.ndarray, np.ndarray]  # packed rows, their turn logits and their token logits


class Engine(Protocol):
    def run(self, chunks: Sequence[Chunk]) -> Iterator[Batch]:
        """Every chunk once, in any order."""

    def extend(self, ids: list[int], cache: Any) -> tuple[np.ndarray, Any]:
        """Logits of each turn in `ids`, which follow those in `cache` (None at first), and the grown cache."""

    def extend_many(self, jobs: Sequence[tuple[list[int], Any]]) -> Iterator[tuple[np.ndarray, Any]]:
        """`extend` for each pair of arguments, in order."""

    def cache_bytes(self, cache: Any) -> int:
        """The size of what `extend` gave."""


@dataclass
class Scores:
    """A line for each row of a table. Rows that were not scored hold NaN."""

    scheme: LabelScheme
    probabilities: np.ndarray
    cut: np.ndarray
    languages: np.ndarray  # empty for a blank turn
    thresholds: np.ndarray  # of upset, in the model that scored the row
    attributions: dict[int, np.ndarray] = field(default_factory=dict)  # how hard each token pulled towards the label
    logits: np.ndarray | None = None  # only where asked for

    @classmethod
    def empty(cls, scheme: LabelScheme, size: int) -> Scores:
        probabilities = np.full((size, len(scheme.labels)), np.nan, np.float32)
        return cls(scheme, probabilities, np.zeros(size, bool), np.zeros(size, "U3"), np.full(size, scheme.threshold))

    def part(self, rows: slice) -> Scores:
        """Those lines, without attributions."""
        arrays = (self.probabilities[rows], self.cut[rows], self.languages[rows], self.thresholds[rows])
        return Scores(self.scheme, *arrays, logits=None if self.logits is None else self.logits[rows])

    @property
    def labels(self) -> list[str]:
        return self.scheme.labels

    @cached_property
    def trouble(self) -> np.ndarray:
        return self.scheme.trouble(self.probabilities)

    @cached_property
    def upset(self) -> np.ndarray:
        return self.trouble > self.thresholds

    @cached_property
    def scored(self) -> np.ndarray:
        return ~np.isnan(self.probabilities[:, 0])

    def verdict(self, row: int) -> tuple[float | None, bool | None]:
        """A turn's `trouble` and `upset`, as users get them."""
        trouble = self.trouble.item(row)
        return (None, None) if isnan(trouble) else (trouble, self.upset.item(row))


@dataclass
class Scorer:
    """A model that is ready to run: its tokenizer, the engine that holds its weights, and what its outputs mean.

    `language` is that of every turn, if the user has said so.
    """

    tokenizer: EmoBertaCnnTokenizer
    engine: Engine
    scheme: LabelScheme
    language: str | None = None

    @property
    def labels(self) -> list[str]:
        return self.scheme.labels

    def for_language(self, language: str) -> Scorer | None:
        """The model that labels turns in this language, if one can be had."""
        return self

    def score(
        self,
        turns: Iterable[Turn],
        size: int,
        attributions: bool = False,
        progress: bool = False,
        shard: tuple[int, int] = (0, 1),
        logits: bool = False,
    ) -> Scores:
        """Score the numbered turns of a table of `size` rows.

        Shard `(i, n)` takes every n-th group of conversations. The groups are the same for any n, so the arithmetic
        is too.
        """
        scores = Scores.empty(self.scheme, size)
        scores.logits = scores.probabilities.copy() if logits else None
        with progress_bar(size // shard[1], "turns", progress) as advance:
            for number, group in groupby(turns, key=_Groups()):
                if number % shard[1] == shard[0]:
                    for scorer, own in self._divide(group, scores):
                        for count in scorer.fill(scores, own, attributions):
                            advance(count)
        return scores

    def fill(self, scores: Scores, turns: Iterable[Turn], attributions: bool = False) -> Iterator[int]:
        """Run this model, whatever the language. Yields how many turns each batch has added."""
        for batch in self.batches(turns):
            yield _record(scores, self.scheme, *batch, attributions)

    def batches(self, turns: Iterable[Turn]) -> Iterator[Batch]:
        for block in _blocks(self.tokenizer.chunks(turns)):
            yield from self.engine.run(block)

    def _divide(self, turns: Iterable[Turn], scores: Scores) -> Iterable[tuple[Scorer, list[Turn]]]:
        """Each model with its turns, which are all the context that it sees. Notes their languages in `scores`."""
        shares: dict[int, tuple[Scorer, list[Turn]]] = {}
        for turn, language in turn_languages(turns, self.language):
            if turn.row is not None:
                scores.languages[turn.row] = language
            if scorer := self.for_language(language):
                shares.setdefault(id(scorer), (scorer, []))[1].append(turn)
        return shares.values()


class _Groups:
    """Numbers turns in groups of whole conversations."""

    def __init__(self) -> None:
        self.number = self.size = 0
        self.conversation: object = None

    def __call__(self, turn: Turn) -> int:
        if self.size >= GROUP_TURNS and turn.conversation != self.conversation:
            self.number, self.size = self.number + 1, 0
        self.conversation, self.size = turn.conversation, self.size + 1
        return self.number


def _blocks(chunks: Iterable[Chunk]) -> Iterator[list[Chunk]]:
    block, tokens = [], 0
    for chunk in chunks:
        block.append(chunk)
        tokens += len(chunk.ids)
        if tokens >= BLOCK_TOKENS:
            yield block
            block, tokens = [], 0
    if block:
        yield block


def _record(
    scores: Scores,
    scheme: LabelScheme,
    rows: list[Row],
    turn_logits: np.ndarray,
    token_logits: np.ndarray,
    attributions: bool,
) -> int:
    """Gives the number of turns that had no scores before."""
    probabilities, new = scheme.probabilities(turn_logits), 0
    for row, slot, offset, turn in places(rows):
        own, earlier = probabilities[row, slot], scores.probabilities[turn.row]
        is_first = isnan(earlier[0])  # else this is another passage of the same turn
        strongest = own if is_first else scheme.strongest([earlier, own])
        if scores.logits is not None and strongest is own:
            scores.logits[turn.row] = turn_logits[row, slot]
        if not is_first:
            scores.probabilities[turn.row] = strongest
            scores.attributions.pop(turn.row, None)
            continue
        new += 1
        scores.probabilities[turn.row], scores.cut[turn.row] = own, turn.cut
        scores.thresholds[turn.row] = scheme.threshold
        if attributions:
            parts = token_logits[row, offset + turn.start : offset + turn.stop]
            scores.attributions[turn.row] = parts[:, own.argmax()] - parts.mean(1)
    return new
