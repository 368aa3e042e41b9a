"""The order in which to offer turns for labelling: uncertainty sampling, spread over the model's answers."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import chain, zip_longest

import numpy as np

from emoberta_cnn.inference.scoring import Scores

OFFERED = 2000


def labelling_order(scores: Scores, texts: Mapping[int, str]) -> list[int]:
    """Rows from among `texts`, a repeated text only once.

    Each kind of answer (a label, upset or not) takes its turn, so that rare ones are not crowded out, and gives its
    least certain row first.
    """
    kinds: dict[tuple[int, bool], list[int]] = defaultdict(list)
    best, seen = scores.probabilities.argmax(1).tolist(), set()
    for row in np.argsort(_margins(scores), kind="stable").tolist():
        if row in texts and scores.scored[row] and (words := " ".join(texts[row].casefold().split())) not in seen:
            seen.add(words)
            kinds[best[row], scores.upset.item(row)].append(row)
    return [row for row in chain.from_iterable(zip_longest(*kinds.values())) if row is not None][:OFFERED]


def _margins(scores: Scores) -> np.ndarray:
    """How far each row is from getting another answer."""
    if thresholds := scores.scheme.label_thresholds:
        return np.abs(scores.probabilities - thresholds).min(1)
    return np.ptp(np.sort(scores.probabilities)[:, -2:], axis=1)
