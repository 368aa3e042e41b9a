"""Classification scores, all computed from the confusion matrix, as an `evaluate` metric that needs no download."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import datasets
import evaluate
import numpy as np


def confusion(references: np.ndarray, predictions: np.ndarray, size: int, times: Any = None) -> np.ndarray:
    """Counts with a row for each true label and a column for each predicted one. Each turn counts `times` times."""
    return np.bincount(references * size + predictions, times, size * size).reshape(size, size)


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.maximum(below, 1)


class Counts(NamedTuple):
    """For each label: the turns that rightly got it, that truly have it, and that got it."""

    hits: np.ndarray
    true: np.ndarray
    said: np.ndarray

    @classmethod
    def of(cls, matrix: np.ndarray) -> Counts:
        return cls(matrix.diagonal(), matrix.sum(1), matrix.sum(0))

    @property
    def f1(self) -> np.ndarray:
        return _ratio(2 * self.hits, self.true + self.said)

    def averages(self) -> dict[str, float]:
        return {
            "weighted_f1": float(_ratio((self.f1 * self.true).sum(), self.true.sum())),
            "macro_f1": float(_ratio(self.f1.sum(), (self.true + self.said > 0).sum())),
        }

    def micro_f1(self, without: int | None = None) -> float:
        rest = np.arange(len(self.hits)) != without
        return float(_ratio(2 * self.hits[rest].sum(), (self.true + self.said)[rest].sum()))

    def per_class(self, labels: Sequence[str], turns: int) -> dict[str, dict[str, float]]:
        others = turns - self.true
        columns = {
            "precision": _ratio(self.hits, self.said),
            "recall": _ratio(self.hits, self.true),
            "specificity": _ratio(others - (self.said - self.hits), others),
            "f1": self.f1,
            "support": self.true,
        }
        return {label: {name: values[i].item() for name, values in columns.items()} for i, label in enumerate(labels)}


def summary(matrix: np.ndarray, background: int | None = None) -> dict[str, float]:
    """Overall scores of a confusion matrix. `micro_f1` leaves out the `background` label."""
    counts = Counts.of(matrix)
    scores = counts.averages() | {"accuracy": float(_ratio(counts.hits.sum(), counts.true.sum()))}
    return scores if background is None else scores | {"micro_f1": counts.micro_f1(background)}


class EmotionMetric(evaluate.Metric):
    """`EmotionMetric().compute(predictions=..., references=..., labels=...)`, with labels given by index."""

    def __init__(self) -> None:
        super().__init__(keep_in_memory=True)

    def _info(self) -> evaluate.MetricInfo:
        features = datasets.Features({"predictions": datasets.Value("int64"), "references": datasets.Value("int64")})
        return evaluate.MetricInfo(description="Accuracy, and F1 in all its forms.", citation="", features=features)

    def _compute(
        self,
        predictions: Sequence[int],
        references: Sequence[int],
        labels: Sequence[str],
        background: int | None = None,
    ) -> dict[str, Any]:
        matrix = confusion(np.array(list(references)), np.array(list(predictions)), len(labels))
        per_class = Counts.of(matrix).per_class(labels, matrix.sum())
        return summary(matrix, background) | {"per_class": per_class, "confusion": matrix.tolist()}
