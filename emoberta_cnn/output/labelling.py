"""The order in which to offer turns for labelling: uncertain ones, and random ones between them."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, zip_longest

import numpy as np

from emoberta_cnn.inference.scoring import Scores

OFFERED = 2000


def labelling_order(scores: Scores, texts: Mapping[int, str]) -> list[int]:
    """Rows from among `texts`, a repeated text only once.

    Uncertain turns alone would give a false idea of how common each label is, so every second turn is a random one.
    """
    distinct: dict[str, int] = {}
    for row in np.argsort(_margins(scores), kind="stable").tolist():
        if row in texts and scores.scored[row]:
            distinct.setdefault(" ".join(texts[row].casefold().split()), row)
    rows = list(distinct.values())
    drawn = random.Random(0).sample(rows, min(len(rows), OFFERED))
    return list(dict.fromkeys(_in_turn([_by_kind(scores, rows), drawn])))[:OFFERED]


def _by_kind(scores: Scores, rows: list[int]) -> list[int]:
    """Each kind of answer (a label, upset or not) takes its turn, so that rare ones are not crowded out."""
    kinds: dict[tuple[int, bool], list[int]] = defaultdict(list)
    best = scores.probabilities.argmax(1).tolist()
    for row in rows:
        kinds[best[row], scores.upset.item(row)].append(row)
    return _in_turn(kinds.values())


def _in_turn(queues: Iterable[list[int]]) -> list[int]:
    return [row for row in chain.from_iterable(zip_longest(*queues)) if row is not None]


def _margins(scores: Scores) -> np.ndarray:
    """How far each row is from getting another answer."""
    if thresholds := scores.scheme.label_thresholds:
        return np.abs(scores.probabilities - thresholds).min(1)
    return np.ptp(np.sort(scores.probabilities)[:, -2:], axis=1)
