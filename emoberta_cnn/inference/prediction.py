"""One turn in, one answer out."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import islice
from math import isnan
from typing import Any

from emoberta_cnn.inference.scoring import Scores
from emoberta_cnn.templates import render
from tokenization_emoberta_cnn import SHAPES, Turn, read_message, well_formed

SHOWN_TURNS = 100  # in a notebook


@dataclass(frozen=True)
class Prediction:
    """What a model says of one turn. A blank, system or tool turn has no emotion.

    `trouble` is the probability of a negative label, and `upset` whether that is above the model's threshold. `cut`
    says that the turn was not read to its end, which happens only in a model without `whole_turns`.
    """

    speaker: Hashable
    text: str
    emotion: str | None = None
    confidence: float | None = None
    scores: dict[str, float] = field(default_factory=dict)
    cut: bool = False
    trouble: float | None = None
    upset: bool | None = None
    emotions: list[str] | None = None  # all that a multi-label model gives
    language: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """A copy of every field, by its name."""
        return vars(self) | {"scores": dict(self.scores), "emotions": copy(self.emotions)}

    def _repr_html_(self) -> str:
        return _table([[self]])


class Conversation(list[Prediction]):
    """A list of predictions that a notebook shows as a table."""

    def _repr_html_(self) -> str:
        return _table([self])


class Conversations(list[Conversation]):
    """A list of those, shown as one table."""

    def _repr_html_(self) -> str:
        return _table(self)


def _table(conversations: Sequence[Sequence[Prediction]]) -> str:
    rows = list(islice(((number, turn) for number, own in enumerate(conversations) for turn in own), SHOWN_TURNS))
    hidden = sum(map(len, conversations)) - len(rows)
    return well_formed(render("notebook.html", rows=rows, numbered=len(conversations) > 1, hidden=hidden))


def predictions(turns: Iterable[Turn], scores: Scores) -> Iterator[Prediction]:
    """One for each line of `scores`."""
    lines = zip(turns, scores.probabilities.tolist(), scores.cut.tolist(), scores.languages.tolist(), strict=True)
    for row, ((_, _, speaker, text), probabilities, cut, language) in enumerate(lines):
        if isnan(probabilities[0]):
            yield Prediction(speaker, text, language=language or None)
            continue
        own = dict(zip(scores.labels, probabilities, strict=True))
        emotion, emotions = max(own, key=own.__getitem__), scores.scheme.emotions(probabilities)
        yield Prediction(speaker, text, emotion, own[emotion], own, cut, *scores.verdict(row), emotions, language)


def read_turns(messages: Any, conversation: int = 0, first_row: int = 0) -> list[Turn]:
    if isinstance(messages, str | bytes | Mapping) or not isinstance(messages, Iterable):
        raise TypeError(f"a conversation must be a list of turns, each {SHAPES}; got {type(messages).__name__}")
    return [Turn(row, conversation, *read_message(each)) for row, each in enumerate(messages, first_row)]
