"""95% intervals, by resampling whole conversations: the turns of one are not independent."""

from collections.abc import Sequence

import numpy as np

from emoberta_cnn.evaluation.answers import Answers
from emoberta_cnn.evaluation.detection import upset_scores

DRAWS = 1000
MIN_CONVERSATIONS = 5  # with fewer, resampling says nothing


def resample(answers: Answers) -> dict[str, np.ndarray]:
    """Each score on each draw. The draws depend only on the data, so two models' are paired."""
    count = answers.conversations.max() + 1
    if count < MIN_CONVERSATIONS:
        return {}
    rng, draws = np.random.default_rng(0), []
    for _ in range(DRAWS):
        times = np.bincount(rng.integers(count, size=count), minlength=count)[answers.conversations].astype(float)
        draws.append(answers.overall(times) | upset_scores(answers.upset, times))
    return {name: np.array([draw[name] for draw in draws]) for name in draws[0]}


def interval(values: np.ndarray) -> Sequence[float]:
    return np.percentile(values, [2.5, 97.5]).tolist()
