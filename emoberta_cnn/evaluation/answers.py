"""A model's answers on labelled turns, lined up with the right ones."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from emoberta_cnn.evaluation.detection import Detection, upset_scores
from emoberta_cnn.evaluation.metric import Counts, EmotionMetric, confusion, summary

CALIBRATION_BINS = 15


@dataclass
class Answers:
    """Arrays with a line for each labelled turn. `references` holds the index of its label."""

    labels: list[str]
    missing: list[str]  # the data's labels that the model cannot give
    label_map: Mapping[str, str | None]  # what renamed the data's labels and the model's
    rows: np.ndarray
    conversations: np.ndarray
    references: np.ndarray
    probabilities: np.ndarray
    background: int | None
    upset: Detection

    @cached_property
    def predictions(self) -> np.ndarray:
        return self.probabilities.argmax(1)

    @property
    def right(self) -> np.ndarray:
        """Whether the likeliest label is a true one."""
        return self.predictions == self.references

    def names(self, line: int) -> tuple[str, str]:
        """A turn's true label, and the one that it got."""
        return self.labels[self.references[line]], self.labels[self.predictions[line]]

    def overall(self, times: np.ndarray) -> dict[str, float]:
        """The overall scores, with each turn taken so many `times`."""
        return summary(confusion(self.references, self.predictions, len(self.labels), times), self.background)

    def scores(self) -> dict[str, Any]:
        error = sum(each["turns"] * abs(each["accuracy"] - each["confidence"]) for each in self.calibration())
        means = {"loss": self.total_loss() / len(self.rows), "ece": error / len(self.rows)}
        return self._label_scores() | upset_scores(self.upset) | means

    def total_loss(self) -> float:
        return float(-np.log(self._likelihoods().clip(1e-12)).sum())

    def baseline(self) -> dict[str, float]:
        """The overall scores of always giving the commonest label."""
        always = np.zeros_like(self.probabilities)
        always[:, self._support().argmax()] = 1
        return replace(self, probabilities=always).overall(np.ones(len(always)))

    def calibration(self) -> list[dict[str, float]]:
        """Accuracy beside mean confidence, in bins of equal width."""
        confidence, right = self.probabilities.max(1), self.right
        bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
        return [
            {"turns": int(own.sum()), "confidence": float(confidence[own].mean()), "accuracy": float(right[own].mean())}
            for own in (bins == number for number in np.unique(bins))
        ]

    def _support(self) -> np.ndarray:
        return np.bincount(self.references)

    def _likelihoods(self) -> np.ndarray:
        return self.probabilities[np.arange(len(self.rows)), self.references]

    def _label_scores(self) -> dict[str, Any]:
        return EmotionMetric().compute(
            predictions=self.predictions, references=self.references, labels=self.labels, background=self.background
        )


@dataclass
class MultiLabelAnswers(Answers):
    """`references` has a column for each label. Without `thresholds`, the model gives only its likeliest label."""

    thresholds: np.ndarray | None

    @cached_property
    def given(self) -> np.ndarray:
        if self.thresholds is None:
            return self.predictions[:, None] == np.arange(len(self.labels))
        return self.probabilities > self.thresholds

    @property
    def right(self) -> np.ndarray:
        return self.references[np.arange(len(self.rows)), self.predictions]

    def names(self, line: int) -> tuple[str, str]:
        true, given = (", ".join(np.array(self.labels)[own[line]]) for own in (self.references, self.given))
        return true, given

    def overall(self, times: np.ndarray) -> dict[str, float]:
        """Accuracy is the share of turns that got exactly their labels."""
        counts, exact = self._counts(times), (self.given == self.references).all(1)
        return counts.averages() | {"accuracy": float(np.average(exact, weights=times)), "micro_f1": counts.micro_f1()}

    def _support(self) -> np.ndarray:
        return self.references.sum(0)

    def _likelihoods(self) -> np.ndarray:
        return np.where(self.references, self.probabilities, 1 - self.probabilities)

    def _counts(self, times: np.ndarray) -> Counts:
        return Counts(times @ (self.given & self.references), times @ self.references, times @ self.given)

    def _label_scores(self) -> dict[str, Any]:
        once = np.ones(len(self.rows), int)
        return self.overall(once) | {"per_class": self._counts(once).per_class(self.labels, len(once))}
