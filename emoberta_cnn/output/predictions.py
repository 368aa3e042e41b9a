"""A user's rows with the model's answers beside them."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isnan
from typing import Any, NamedTuple

import numpy as np

from emoberta_cnn.data.source import Source
from emoberta_cnn.inference.scoring import Scores
from emoberta_cnn.output.tables import Table

DIGITS = 6
BLOCK = 4096


class Line(NamedTuple):
    row: int
    speaker: str | None
    text: str
    aliases: set[str]


@dataclass
class Predictions:
    """An input and its scores, read together."""

    source: Source
    scores: Scores

    def conversations(self) -> Iterator[tuple[str, list[Line]]]:
        source = self.source
        for group in source.by_conversation():
            name, lines = "", []
            for row, record, speaker in group:
                name = name or source.conversation(row, record)
                lines.append(Line(row, speaker, source.text(record), source.aliases(record)))
            yield name, lines

    def table(self) -> Table:
        """The input's columns in their order, then ours. An input column that would clash becomes `<name>_input`."""
        source = self.source
        getters = {
            "conversation": source.conversation,
            "speaker": lambda _, record: source.speaker(record),
            "text": lambda _, record: source.text(record),
        }
        added = {name: get for name, get in getters.items() if name in source.restated}
        ours = [*added, "emotion", "confidence", *(f"p_{label}" for label in self.scores.labels), "trouble", "upset"]
        ours += ["emotions", "language"] if self.scores.scheme.label_thresholds else ["language"]
        names = _renamed(source.columns, ours)

        def rows() -> Iterator[list[Any]]:
            for row, (record, answer) in enumerate(zip(source.records, self._answers(), strict=True)):
                yield [*map(record.get, names), *(get(row, record) for get in added.values()), *answer]

        types = {names[name]: kind for name, kind in source.types.items() if name in names and name != "conversation"}
        return Table([*names.values(), *ours], rows, types)

    def _answers(self) -> Iterator[list[Any]]:
        scores, labels, scheme = self.scores, self.scores.labels, self.scores.scheme
        for start in range(0, len(self.source), BLOCK):
            block = scores.probabilities[start : start + BLOCK]
            rounded = block.astype(np.float64).round(DIGITS).tolist()
            for row, (best, line) in enumerate(zip(block.argmax(1).tolist(), rounded, strict=True), start):
                trouble, upset = scores.verdict(row)
                answer = [labels[best], line[best], *line, trouble and round(trouble, DIGITS), upset]
                answer += [scheme.emotions(line)] if scheme.label_thresholds else []
                yield [*([None] * len(answer) if isnan(line[0]) else answer), scores.languages.item(row) or None]


def _renamed(columns: list[str], ours: list[str]) -> dict[str, str]:
    clashes = {name.casefold() for name in ours}
    taken = clashes | {name.casefold() for name in columns}
    names = {}
    for name in columns:
        new = name
        while name.casefold() in clashes and new.casefold() in taken:
            new += "_input"
        names[name] = new
        taken.add(new.casefold())
    return names
