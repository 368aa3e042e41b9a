"""Balancing and class weights teach a model that rare labels are common. These keep only as much of that as helps."""

from collections import Counter

import numpy as np

from emoberta_cnn.data.table import column, is_copy, label_counts
from emoberta_cnn.training.calibration import Offsets, adjusted, shift
from emoberta_cnn.training.job import Trained, merits
from emoberta_cnn.training.mixture import Part

COPY_SHARE = 0.15  # of a label's weight, at most. With more, a model learns that edited text means a rare label
POWERS = (1, 0.75, 0.5, 0.25)  # of the true shares: 1 is those shares, and 0 would be equal ones
TOLERANCE = 0.005  # the weighted F1 that may be given up for macro F1


def is_balanced(part: Part) -> bool:
    return part.true_counts != label_counts(part.train)


def true_weights(part: Part) -> np.ndarray:
    """A column of weights by which each label comes to its true count. Copies then add variety, but no weight."""
    kinds = list(zip(column(part.train, "label"), is_copy(part.train), strict=True))
    sizes = Counter(kinds)

    def weight(label: str | None, copy: bool) -> float:
        if label not in part.true_counts:
            return 1
        share = min(COPY_SHARE, sizes[label, True] / (sizes[label, True] + sizes[label, False]))
        return part.true_counts[label] * (share if copy else 1 - share) / sizes[label, copy]

    weights = {kind: weight(*kind) for kind in sizes}
    return np.array([[weights[kind]] for kind in kinds], np.float32)


def choose_shares(trained: Trained, true: np.ndarray) -> None:
    """Shift the last layer to the shares, between the `true` ones and equal ones, that do best on dev."""
    if trained.scorer.scheme.label_thresholds:  # those do this job
        return

    def offsets(power: float) -> Offsets:
        return dict(zip(trained.scorer.labels, shift(true**power, trained.totals).tolist(), strict=True))

    scores = {power: merits([adjusted(own, 1, offsets(power)) for own in trained.answers]) for power in POWERS}
    harmless = [power for power in POWERS if scores[power][0] >= scores[1][0] - TOLERANCE]
    trained.correction = max(harmless, key=lambda power: scores[power].sum())
    trained.adjust(1, offsets(trained.correction))
