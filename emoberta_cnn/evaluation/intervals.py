"""95% intervals, by resampling whole conversations: the turns of one are not independent."""

from collections.abc import Sequence

import numpy as np

from emoberta_cnn.evaluation.judged import Judged
from emoberta_cnn.evaluation.metric import summary

DRAWS = 1000
MIN_CONVERSATIONS = 5  # with fewer, resampling says nothing


def resample(judged: Judged) -> dict[str, np.ndarray]:
    """Each score on each draw. The draws depend only on the data, so two models' are paired."""
    count, size = judged.conversations.max() + 1, len(judged.labels)
    if count < MIN_CONVERSATIONS:
        return {}
    cells, chance, draws = judged.references * size + judged.predictions, np.random.default_rng(0), []
    for _ in range(DRAWS):
        times = np.bincount(chance.integers(count, size=count), minlength=count)
        matrix = np.bincount(cells, times[judged.conversations], size * size).reshape(size, size)
        draws.append(summary(matrix, judged.background))
    return {name: np.array([draw[name] for draw in draws]) for name in draws[0]}


def interval(values: np.ndarray) -> Sequence[float]:
    return np.percentile(values, [2.5, 97.5]).tolist()
