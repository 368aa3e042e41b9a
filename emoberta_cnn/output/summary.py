"""A line for each conversation, the worst first."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from emoberta_cnn.inference.scoring import Scores
from emoberta_cnn.output.predictions import Line, Predictions
from emoberta_cnn.output.speakers import CountedSpeakers
from emoberta_cnn.output.tables import Table

WORST_TURNS = 5
ENDING_WEIGHTS = np.array([5, 4, 3, 2, 1])  # from the last turn backwards
QUOTED_CHARACTERS = 1000
DIGITS = 4


class Summary(NamedTuple):
    """Of the turns that count in one conversation. The fields are the table's columns."""

    conversation: str
    turns: int = 0
    trouble: float | None = None
    ending: float | None = None
    upset_turns: int | None = None
    worst_text: str | None = None
    first_emotion: str | None = None
    last_emotion: str | None = None
    shares: tuple[float, ...] = ()

    @property
    def rank(self) -> float:
        """Sorts the worst first, and last those with no score."""
        return 1 if self.trouble is None else -self.trouble


def conversation_trouble(troubles: np.ndarray) -> float:
    """The mean of the worst turns. A short conversation gains a calm one, so that no lone line leads the list."""
    return float(np.sort(np.append(troubles, 0))[-WORST_TURNS:].mean())


def conversation_ending(troubles: np.ndarray) -> float:
    last = troubles[::-1][: len(ENDING_WEIGHTS)]
    return float(np.average(last, weights=ENDING_WEIGHTS[: len(last)]))


def summarise(name: str, lines: list[Line], scores: Scores, speakers: CountedSpeakers) -> Summary:
    lines = [line for line in lines if scores.scored[line.row] and speakers.count(line.aliases)]
    if not lines:
        return Summary(name)
    rows, labels = [line.row for line in lines], scores.labels
    best, troubles = scores.probabilities[rows].argmax(1), scores.trouble[rows]
    shares = tuple((np.bincount(best, minlength=len(labels)) / len(rows)).round(DIGITS).tolist())
    summary = Summary(name, len(rows), first_emotion=labels[best[0]], last_emotion=labels[best[-1]], shares=shares)
    if not scores.scheme.negative:
        return summary
    worst = lines[troubles.argmax()].text
    return summary._replace(
        trouble=round(conversation_trouble(troubles), DIGITS),
        ending=round(conversation_ending(troubles), DIGITS),
        upset_turns=int(scores.upset[rows].sum()),
        worst_text=worst if len(worst) <= QUOTED_CHARACTERS else f"{worst[:QUOTED_CHARACTERS]}...",
    )


def summary_table(predictions: Predictions, speakers: CountedSpeakers) -> Table:
    scores = predictions.scores
    summaries = [summarise(name, lines, scores, speakers) for name, lines in predictions.conversations()]
    summaries.sort(key=lambda summary: summary.rank)

    def rows() -> Iterator[list[Any]]:
        return ([*own[:-1], *(own.shares or [None] * len(scores.labels))] for own in summaries)

    return Table([*Summary._fields[:-1], *(f"share_{label}" for label in scores.labels)], rows)
