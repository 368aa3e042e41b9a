"""Checks that a copy still reads as its source does."""

from collections.abc import Sequence

import numpy as np

from emoberta_cnn.inference.engines import open_scorer
from tokenization_emoberta_cnn import Turn

DRIFT = 0.25  # the share of the probability that may move to other labels


class Judge:
    """It compares a model's answers on the two texts, so the model need not have the data's labels."""

    def __init__(self, model: str) -> None:
        self.scorer = open_scorer(model)
        self.known: dict[str, np.ndarray] = {}

    def agrees(self, sources: Sequence[str], copies: Sequence[str]) -> list[bool]:
        new = sorted({*sources, *copies} - self.known.keys())
        scores = self.scorer.score((Turn(row, row, None, text) for row, text in enumerate(new)), len(new))
        self.known.update(zip(new, scores.probabilities, strict=True))
        pairs = zip(sources, copies, strict=True)
        return [bool(np.abs(self.known[old] - self.known[copy]).sum() / 2 <= DRIFT) for old, copy in pairs]
