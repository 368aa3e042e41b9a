"""What a model's outputs mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from emoberta_cnn.data.labels import NEGATIVE, normal_label
from emoberta_cnn.errors import InputError
from tokenization_emoberta_cnn import strongest_passage

MULTI_LABEL = "multi_label_classification"
EVEN = 0.5  # the threshold where none has been fitted


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -logits))


@dataclass(frozen=True)
class LabelScheme:
    """A model's labels, those that count as `negative`, and the `threshold` of trouble above which a turn is upset."""

    labels: list[str]
    negative: list[str]
    threshold: float = EVEN
    label_thresholds: list[float] | None = None  # of a multi-label model

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> LabelScheme:
        """`config` is what config.json holds."""
        names = config.get("id2label") or {0: "LABEL_0", 1: "LABEL_1"}  # the default is not stored
        labels = [names[index] for index in sorted(names, key=int)]
        thresholds = None
        if config.get("problem_type") == MULTI_LABEL:
            thresholds = [(config.get("label_thresholds") or {}).get(label, EVEN) for label in labels]
        stored = [label for label in config.get("negative_labels") or () if label in labels]
        if stored == config.get("negative_labels"):
            return cls(labels, stored, config.get("upset_threshold", EVEN), thresholds)
        # None are stored, or the labels have been replaced since, as a stock Trainer allows.
        return cls(labels, [label for label in labels if normal_label(label) in NEGATIVE], EVEN, thresholds)

    def with_negative(self, names: Sequence[str]) -> LabelScheme:
        """The fitted threshold holds only for the labels that it was fitted with."""
        wanted = set(map(normal_label, names))
        negative = [label for label in self.labels if normal_label(label) in wanted]
        if len(negative) < len(wanted):
            raise InputError(f"--negative takes the model's labels: {', '.join(self.labels)}")
        return self if not names or negative == self.negative else replace(self, negative=negative, threshold=EVEN)

    def describe(self) -> str:
        if not self.negative:
            return "There is no trouble or upset until --negative names this model's negative labels."
        return f"These labels count as trouble: {', '.join(self.negative)}."

    def trouble(self, probabilities: np.ndarray) -> np.ndarray:
        """The probability of a negative label, for each line: in a multi-label model, of the likeliest. NaN if none."""
        if not self.negative:
            return np.full(probabilities.shape[:-1], np.nan)
        own = probabilities[..., list(map(self.labels.index, self.negative))].astype(float)
        return own.max(-1) if self.label_thresholds else own.sum(-1).clip(max=1)

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return sigmoid(logits) if self.label_thresholds else softmax(logits)

    def emotions(self, probabilities: Sequence[float]) -> list[str] | None:
        """All the labels that a multi-label model gives a turn, the likeliest first."""
        if not self.label_thresholds:
            return None
        lines = sorted(zip(probabilities, self.label_thresholds, self.labels, strict=True), reverse=True)
        return [label for probability, threshold, label in lines if probability > threshold]

    def strongest(self, passages: Sequence[Any]) -> np.ndarray:
        """Of the probabilities of a turn's passages, those that stand for the turn."""
        return passages[strongest_passage(passages, self.labels, self.negative, self.threshold)]
