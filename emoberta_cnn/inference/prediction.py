"""One turn in, one answer out."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tokenization_emoberta_cnn import SHAPES, Turn, read_message


@dataclass(frozen=True)
class Prediction:
    """A blank, system or tool turn has no emotion. `cut` says that the turn was too long to be read to its end."""

    speaker: Hashable
    text: str
    emotion: str | None = None
    confidence: float | None = None
    scores: dict[str, float] = field(default_factory=dict)
    cut: bool = False

    @classmethod
    def of(cls, speaker: Hashable, text: str, labels: list[str], probabilities: np.ndarray, cut: bool) -> "Prediction":
        if np.isnan(probabilities[0]):
            return cls(speaker, text)
        scores = dict(zip(labels, probabilities.tolist(), strict=True))
        emotion = labels[probabilities.argmax()]
        return cls(speaker, text, emotion, scores[emotion], scores, bool(cut))


def read_turns(messages: Any, conversation: int = 0, first_row: int = 0) -> list[Turn]:
    if isinstance(messages, str | bytes | Mapping) or not isinstance(messages, Iterable):
        raise TypeError(f"a conversation must be a list of turns, each {SHAPES}; got {type(messages).__name__}")
    return [Turn(row, conversation, *read_message(each)) for row, each in enumerate(messages, first_row)]
