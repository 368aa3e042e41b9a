"""A temperature and label offsets, folded into the last layer so that every way of loading the model has them."""

from dataclasses import replace

import numpy as np
import torch

from emoberta_cnn.evaluation.judged import Judged
from emoberta_cnn.inference.scoring import softmax

MIN_TURNS = 200  # fewer say too little about confidence
TEMPERATURES = np.geomspace(0.5, 4, 121)
Offsets = dict[str, float]


def share_offsets(labels: list[str], trained: np.ndarray, dev: list[Judged]) -> Offsets:
    """Bayes' correction from how much each label was `trained` on to how often dev has it."""
    found = [judged.labels[index] for judged in dev for index in judged.references]
    counts = np.array([found.count(label) + 1 for label in labels])
    return dict(zip(labels, np.log(counts / counts.sum() / (trained / trained.sum())).tolist(), strict=True))


def adjusted(judged: Judged, temperature: float, offsets: Offsets) -> Judged:
    """The answers that the model gives once these are folded in."""
    logits = np.log(judged.probabilities.clip(1e-30)) / temperature
    return replace(judged, probabilities=softmax(logits + [offsets.get(label, 0) for label in judged.labels]))


def best_temperature(dev: list[Judged], offsets: Offsets) -> float:
    """The one with the least log loss, averaged over the dev sets."""
    if sum(len(judged.rows) for judged in dev) < MIN_TURNS:
        return 1.0

    def loss(judged: Judged, temperature: float) -> float:
        right = adjusted(judged, temperature, offsets).probabilities[np.arange(len(judged.rows)), judged.references]
        return -np.log(right[judged.probabilities.sum(0)[judged.references] > 0]).mean()  # of labels that it can give

    return float(min(TEMPERATURES, key=lambda temperature: sum(loss(judged, temperature) for judged in dev)))


@torch.no_grad()
def fold_in(classifier: torch.nn.Linear, labels: list[str], temperature: float, offsets: Offsets) -> None:
    classifier.weight.div_(temperature)
    classifier.bias.div_(temperature).add_(classifier.bias.new_tensor([offsets.get(label, 0) for label in labels]))
