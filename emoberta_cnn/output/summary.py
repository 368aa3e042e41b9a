"""A row for each conversation."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from emoberta_cnn.data.labels import normal_label
from emoberta_cnn.data.source import Source
from emoberta_cnn.errors import InputError, log
from emoberta_cnn.inference.scoring import Scores
from emoberta_cnn.output.predictions import Line, Predictions
from emoberta_cnn.output.tables import Table

NEGATIVE = ("anger", "angry", "disgust", "fear", "sad", "sadness", "frustrated", "frustration", "negative")


class Summary:
    """Only the turns of `speakers` count, if any are named. `trouble` is their mean probability of a negative label."""

    def __init__(self, source: Source, labels: list[str], speakers: Collection[str], negative: Sequence[str]) -> None:
        self.speakers = {name.strip().casefold() for name in speakers}
        if unknown := self.speakers - source.speakers:
            found = ", ".join(sorted(source.speakers)[:20]) or "none"
            raise InputError(f"nobody here is called {', '.join(sorted(unknown))}; the speakers are: {found}")
        names, wanted = [normal_label(label) for label in labels], [normal_label(label) for label in negative]
        if not set(wanted) <= set(names):
            raise InputError(f"--negative takes the model's labels: {', '.join(labels)}")
        self.negative = [index for index, name in enumerate(names) if name in (wanted or NEGATIVE)]
        if not self.negative:
            log.warning("There is no trouble score until --negative names this model's negative labels.")

    def counts(self, line: Line) -> bool:
        return not self.speakers or not self.speakers.isdisjoint(line.aliases)

    def describe(self, lines: list[Line], scores: Scores) -> list[Any]:
        """Turns counted, trouble, first emotion, last emotion, and the share of each."""
        own = scores.probabilities[[line.row for line in lines if self.counts(line)]]
        own = own[~np.isnan(own[:, 0])]
        if not len(own):
            return [0, *[None] * (3 + len(scores.labels))]
        best = own.argmax(1)
        trouble = round(float(own[:, self.negative].sum()) / len(own), 4) if self.negative else None
        shares = (np.bincount(best, minlength=len(scores.labels)) / len(own)).round(4).tolist()
        return [len(own), trouble, scores.labels[best[0]], scores.labels[best[-1]], *shares]

    def table(self, predictions: Predictions) -> Table:
        def rows() -> Iterator[list[Any]]:
            return ([name, *self.describe(lines, predictions.scores)] for name, lines in predictions.conversations())

        shares = [f"share_{label}" for label in predictions.scores.labels]
        return Table(["conversation", "turns", "trouble", "first_emotion", "last_emotion", *shares], rows)
