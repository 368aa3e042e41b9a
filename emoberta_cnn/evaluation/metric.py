"""Classification scores, all computed from the confusion matrix, as an `evaluate` metric that needs no download."""

from collections.abc import Sequence
from typing import Any

import datasets
import evaluate
import numpy as np


def confusion(references: np.ndarray, predictions: np.ndarray, size: int) -> np.ndarray:
    """Counts with a row for each true label and a column for each predicted one."""
    return np.bincount(references * size + predictions, minlength=size * size).reshape(size, size)


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.maximum(below, 1)


def summary(matrix: np.ndarray, background: int | None = None) -> dict[str, np.ndarray]:
    """Overall scores of one matrix, or of a stack of them. `micro_f1` leaves out the `background` label."""
    hits, true, said = matrix.diagonal(0, -2, -1), matrix.sum(-1), matrix.sum(-2)
    f1 = _ratio(2 * hits, true + said)
    scores = {
        "weighted_f1": _ratio((f1 * true).sum(-1), true.sum(-1)),
        "macro_f1": _ratio(f1.sum(-1), (true + said > 0).sum(-1)),
        "accuracy": _ratio(hits.sum(-1), true.sum(-1)),
    }
    if background is not None:
        rest = np.arange(matrix.shape[-1]) != background
        scores["micro_f1"] = _ratio(2 * hits[..., rest].sum(-1), (true + said)[..., rest].sum(-1))
    return scores


def per_class(matrix: np.ndarray, labels: Sequence[str]) -> dict[str, dict[str, float]]:
    hits, true, said = matrix.diagonal(), matrix.sum(1), matrix.sum(0)
    others = matrix.sum() - true
    columns = {
        "precision": _ratio(hits, said),
        "recall": _ratio(hits, true),
        "specificity": _ratio(others - (said - hits), others),
        "f1": _ratio(2 * hits, true + said),
        "support": true,
    }
    return {label: {name: values[i].item() for name, values in columns.items()} for i, label in enumerate(labels)}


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
        overall = {name: value.item() for name, value in summary(matrix, background).items()}
        return overall | {"per_class": per_class(matrix, labels), "confusion": matrix.tolist()}
