"""Balancing and class weights teach a model that rare labels are common. These take that back."""

import numpy as np

from emoberta_cnn.data.table import label_counts
from emoberta_cnn.training.calibration import Offsets, adjusted
from emoberta_cnn.training.job import Trained, merits
from emoberta_cnn.training.mixture import Part

STRENGTHS = (1, 0.75, 0.5)


def true_totals(parts: list[Part], labels: list[str]) -> np.ndarray | None:
    """Each label's turns before balancing, or None if nothing was balanced."""
    if all(part.true_counts == label_counts(part.train) for part in parts):
        return None
    return np.array([max(sum(part.true_counts.get(label, 0) for part in parts), 1) for label in labels], float)


def correct_shares(trained: Trained, full: np.ndarray) -> None:
    """Make as much of the `full` shift as does best on dev. A model learns only part of what balancing shows it."""
    if trained.scorer.scheme.label_thresholds:  # those do this job
        return

    def offsets(strength: float) -> Offsets:
        return dict(zip(trained.scorer.labels, (strength * full).tolist(), strict=True))

    def merit(strength: float) -> float:
        return merits([adjusted(own, 1, offsets(strength)) for own in trained.answers]).sum()

    trained.correction = max(STRENGTHS, key=merit)
    trained.adjust(1, offsets(trained.correction))
