"""A temperature and label offsets, folded into the last layer so that every way of loading the model has them."""

from dataclasses import replace

import numpy as np
import torch

from emoberta_cnn.evaluation.answers import Answers
from emoberta_cnn.evaluation.detection import Detection, best_threshold
from emoberta_cnn.models.scheme import EVEN, LabelScheme, softmax

DOUBT = 0.5  # the prior standard deviation of a temperature's logarithm, which keeps a few turns from moving it far
TEMPERATURES = np.geomspace(0.5, 4, 121)
type Offsets = dict[str, float]


def shift(true: np.ndarray, trained: np.ndarray) -> np.ndarray:
    """Bayes' correction to the logits, from how much each label was trained on to how common it is."""
    return np.log(true / true.sum() / (trained / trained.sum()).clip(min=1e-9))


def share_offsets(labels: list[str], trained: np.ndarray, dev: list[Answers]) -> Offsets:
    """The shift to the labels' shares in dev."""
    found = [answers.labels[index] for answers in dev for index in answers.references]
    counts = np.array([found.count(label) + 1 for label in labels])
    return dict(zip(labels, shift(counts, trained).tolist(), strict=True))


def adjusted(answers: Answers, temperature: float, offsets: Offsets) -> Answers:
    """The answers that the model gives once these are folded in."""
    logits = np.log(answers.probabilities.clip(1e-30)) / temperature
    return replace(answers, probabilities=softmax(logits + [offsets.get(label, 0) for label in answers.labels]))


def with_trouble(answers: Answers, scheme: LabelScheme) -> Answers:
    """Its `trouble` worked out afresh, for probabilities that were adjusted."""
    trouble = answers.probabilities[:, np.isin(answers.labels, scheme.negative)].sum(1)
    return replace(answers, upset=replace(answers.upset, probabilities=trouble)) if scheme.negative else answers


def best_temperature(dev: list[Answers], offsets: Offsets) -> float:
    """The one with the least log loss, averaged over the dev sets."""
    turns = sum(len(answers.rows) for answers in dev)

    def loss(answers: Answers, temperature: float) -> float:
        right = adjusted(answers, temperature, offsets).probabilities[np.arange(len(answers.rows)), answers.references]
        return -np.log(right[answers.probabilities.sum(0)[answers.references] > 0]).mean()  # of labels that it can give

    def cost(temperature: float) -> float:
        return turns * np.mean([loss(answers, temperature) for answers in dev]) + (np.log(temperature) / DOUBT) ** 2 / 2

    return float(min(TEMPERATURES, key=cost))


@torch.no_grad()
def fold_in(classifier: torch.nn.Linear, labels: list[str], temperature: float, offsets: Offsets) -> None:
    classifier.weight.div_(temperature)
    classifier.bias.div_(temperature).add_(classifier.bias.new_tensor([offsets.get(label, 0) for label in labels]))


@torch.no_grad()
def start_at_shares(classifier: torch.nn.Linear, shares: np.ndarray) -> None:
    """Start each new label of a multi-label model at its share. From one half, the first steps learn only that."""
    classifier.bias.copy_(
        torch.where(classifier.bias == 0, classifier.bias.new_tensor(shares).logit(1e-3), classifier.bias)
    )


def label_thresholds(dev: list[Answers], labels: list[str]) -> dict[str, float]:
    """For each label of a multi-label model, the threshold with the best F1 on dev."""

    def one_label(answers: Answers, label: str) -> Detection:
        index = answers.labels.index(label)
        return Detection(answers.probabilities[:, index], answers.references[:, index], EVEN)

    return {label: best_threshold([one_label(answers, label) for answers in dev], EVEN) for label in labels}
