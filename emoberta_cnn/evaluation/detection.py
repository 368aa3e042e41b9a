"""How well a probability with a threshold finds the turns of one kind, such as `trouble` the unhappy ones."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

THRESHOLDS = np.arange(5, 96) / 100
MIN_TURNS = 5  # of each kind, to fit a threshold


@dataclass
class Detection:
    """A line for each labelled turn: the model's probability, and whether the turn is truly one to find."""

    probabilities: np.ndarray
    wanted: np.ndarray
    threshold: float | np.ndarray  # a line each, where several models gave the probabilities

    def has(self, turns: int) -> bool:
        """Whether there are probabilities, for so many turns of each kind."""
        return min(self.wanted.sum(), (~self.wanted).sum()) >= turns and not np.isnan(self.probabilities).any()

    @cached_property
    def _ranks(self) -> np.ndarray:
        return np.unique(self.probabilities, return_inverse=True)[1]

    @cached_property
    def found(self) -> np.ndarray:
        return self.probabilities > self.threshold

    def auc(self, times: np.ndarray | int = 1) -> float:
        """`times` says how often each turn is taken."""
        wanted, others = (np.bincount(self._ranks, times * own) for own in (self.wanted, ~self.wanted))
        ordered_pairs = (wanted * (others.cumsum() - others / 2)).sum()  # a tie counts as half
        return float(ordered_pairs / max(wanted.sum() * others.sum(), 1))

    def f1(self, times: np.ndarray | int = 1) -> float:
        found, wanted = times * self.found, times * self.wanted
        return float(2 * found[self.wanted].sum() / max(found.sum() + wanted.sum(), 1))


def upset_scores(upset: Detection, times: np.ndarray | int = 1) -> dict[str, float]:
    return {"trouble_auc": upset.auc(times), "upset_f1": upset.f1(times)} if upset.has(1) else {}


def best_threshold(dev: list[Detection], default: float) -> float:
    """The one with the best mean F1 over the dev sets; of equals, the nearest to `default`."""
    usable = [own for own in dev if own.has(MIN_TURNS)]

    def rank(threshold: float) -> tuple[float, float]:
        return sum(replace(own, threshold=threshold).f1() for own in usable), -abs(threshold - default)

    return float(max(THRESHOLDS, key=rank)) if usable else default
