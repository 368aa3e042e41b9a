"""A model's answers on a labelled table, lined up with the right ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from datasets import Dataset

from emoberta_cnn.data.corpora import Corpus
from emoberta_cnn.data.labels import normal_label
from emoberta_cnn.data.table import column, label_names, turns
from emoberta_cnn.errors import InputError
from emoberta_cnn.evaluation.metric import EmotionMetric
from emoberta_cnn.inference.scoring import Scorer

CALIBRATION_BINS = 15


@dataclass
class Judged:
    """Arrays with a line for each labelled turn."""

    labels: list[str]
    missing: list[str]  # the data's labels that the model cannot give
    rows: np.ndarray
    conversations: np.ndarray
    references: np.ndarray
    probabilities: np.ndarray
    background: int | None

    @property
    def predictions(self) -> np.ndarray:
        return self.probabilities.argmax(1)

    def scores(self) -> dict[str, Any]:
        scores = EmotionMetric().compute(
            predictions=self.predictions, references=self.references, labels=self.labels, background=self.background
        )
        right = self.probabilities[np.arange(len(self.rows)), self.references]
        error = sum(each["turns"] * abs(each["accuracy"] - each["confidence"]) for each in self.calibration())
        return scores | {"loss": float(-np.log(right.clip(1e-12)).mean()), "ece": error / len(self.rows)}

    def calibration(self) -> list[dict[str, float]]:
        """Accuracy beside mean confidence, in bins of equal width."""
        confidence, right = self.probabilities.max(1), self.predictions == self.references
        bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
        return [
            {"turns": int(own.sum()), "confidence": float(confidence[own].mean()), "accuracy": float(right[own].mean())}
            for own in (bins == number for number in np.unique(bins))
        ]


def judge(
    scorer: Scorer,
    table: Dataset,
    corpus: Corpus | None = None,
    fold: Mapping[str, str] | None = None,
    progress: bool = False,
) -> Judged:
    """Labels match by name. `fold` renames the model's; those that then share a name add their probabilities."""
    truth, present = column(table, "label"), label_names(table)
    rows = np.flatnonzero([label is not None for label in truth])
    if not len(rows):
        raise InputError("no turn has a label; name the column with --label-column")
    given = [normal_label(label) or "" for label in scorer.labels]
    given = [(fold or {}).get(label, label) for label in given]
    labels = sorted({*given, *present})
    index = {label: number for number, label in enumerate(labels)}
    scores = scorer.score(turns(table, labelled_only=True), len(table), progress=progress)
    return Judged(
        labels=labels,
        missing=[label for label in present if label not in given],
        rows=rows,
        conversations=np.unique(np.array(column(table, "conversation"), object)[rows], return_inverse=True)[1],
        references=np.array([index[truth[row]] for row in rows]),
        probabilities=scores.probabilities[rows] @ np.eye(len(labels))[[index[label] for label in given]],
        background=index.get(corpus.background or "") if corpus else None,
    )
