"""Training on little data: the starting model reads each turn once, and only its last layer is fitted again."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from datasets import Dataset

from emoberta_cnn.data.splits import Data
from emoberta_cnn.data.table import is_copy, labelled_rows, without_copies
from emoberta_cnn.evaluation.answers import Answers
from emoberta_cnn.evaluation.matching import collect_answers
from emoberta_cnn.inference.scoring import Scorer, Scores
from emoberta_cnn.models.scheme import LabelScheme
from emoberta_cnn.training import folder
from emoberta_cnn.training.calibration import start_at_shares
from emoberta_cnn.training.folds import turn_folds
from emoberta_cnn.training.job import HeldOut, Job, Trained, is_worse, knows_labels, merits, start_answers, torch_scorer
from emoberta_cnn.training.mixture import Part
from emoberta_cnn.training.ridge import Layer, fit_layer
from emoberta_cnn.training.targets import part_targets
from emoberta_cnn.training.vectors import turn_vectors

FREEDOMS = (0.5, 1, 2, 4, 8)
RARITY_POWERS = (0, 0.5)  # a turn weighs the inverse of its label's share, to this power
ENOUGH_DEV = 200  # labelled turns, to choose by dev alone
CROSS_VALIDATION = "cross-validation"


@dataclass
class Sample:
    """Turns to choose by. `lines` is where they stand in train; those of a dev split do not."""

    data: Data
    table: Dataset
    vectors: np.ndarray
    lines: np.ndarray | None = None

    def scores(self, scheme: LabelScheme, logits: np.ndarray) -> Scores:
        scores = Scores.empty(scheme, len(self.table))
        scores.probabilities[labelled_rows(self.table)] = scheme.probabilities(logits)
        return scores

    def held_out(self, scheme: LabelScheme, logits: np.ndarray, start: Answers | None) -> HeldOut:
        answers = collect_answers(self.scores(scheme, logits), self.table, self.data.corpus, {})
        return HeldOut(self.data, "dev" if self.lines is None else CROSS_VALIDATION, answers, start)


class Choice(NamedTuple):
    freedom: float  # 0 keeps the first layer
    power: float


@dataclass
class Fitter:
    """Fits layers, each from `first`, to the labelled turns of train."""

    first: Layer
    vectors: np.ndarray
    targets: np.ndarray
    folds: np.ndarray
    multi_label: bool
    fitted: dict[tuple[Choice, int | None], Layer] = field(default_factory=dict)

    def fit(self, choice: Choice, without: int | None = None) -> Layer:
        lines = self.folds != without
        if not choice.freedom or not lines.any():
            return self.first
        if (choice, without) not in self.fitted:
            given = self.vectors[lines], _weighted(self.targets[lines], choice.power)
            self.fitted[choice, without] = fit_layer(self.first, *given, choice.freedom, self.multi_label)
        return self.fitted[choice, without]

    def held_out_logits(self, sample: Sample, choice: Choice) -> np.ndarray:
        """Each turn's, from a layer that was not fitted to it."""
        if sample.lines is None:
            return self.fit(choice).logits(sample.vectors)
        found, folds = np.empty((len(sample.lines), self.targets.shape[1])), self.folds[sample.lines]
        for fold in np.unique(folds):
            found[folds == fold] = self.fit(choice, fold).logits(sample.vectors[folds == fold])
        return found


def train_last_layer(job: Job, start: Scorer) -> Trained:
    folder.last_checkpoint(Path(str(job.arguments.output_dir)), "")  # refuses the folder of an unfinished run
    began, parts = time.perf_counter(), [part for part in job.parts if labelled_rows(part.train)]
    by_part = [turn_vectors(start, part.train) for part in parts]
    samples, theirs = _samples(parts, by_part, start), _layer(start)
    starts = [
        start_answers(own.scores(start.scheme, theirs.logits(own.vectors)), own.table, own.data) for own in samples
    ]
    model, tokenizer = job.new_model(start)
    scorer = torch_scorer(model.to(job.arguments.device), tokenizer)  # type: ignore[arg-type]
    fitter = _fitter(job, parts, np.concatenate(by_part), scorer)

    @cache
    def held_out(choice: Choice) -> list[HeldOut]:
        return [
            own.held_out(scorer.scheme, fitter.held_out_logits(own, choice), answers)
            for own, answers in zip(samples, starts, strict=True)
        ]

    best = _choose(held_out, fitter.multi_label, knows_labels(start.scheme, scorer.scheme))
    model.classifier.load_state_dict({name: torch.tensor(each) for name, each in fitter.fit(best)._asdict().items()})
    totals = _weighted(fitter.targets, best.power).sum(0)
    return Trained(scorer, held_out(best), totals, time.perf_counter() - began, kept_start=not best.freedom)


def _fitter(job: Job, parts: list[Part], vectors: np.ndarray, scorer: Any) -> Fitter:
    multi_label = bool(scorer.scheme.label_thresholds)
    by_part = [part_targets(part, scorer.scheme, job.recipe)[labelled_rows(part.train)] for part in parts]
    targets = np.concatenate(by_part)
    if multi_label:
        start_at_shares(scorer.engine.model.classifier, targets.mean(0))
    folds = np.concatenate([turn_folds(part.train, job.seed) for part in parts])
    return Fitter(_layer(scorer), vectors, targets, folds, multi_label)


def _choose(held_out: Callable[[Choice], list[HeldOut]], multi_label: bool, start_competes: bool) -> Choice:
    # The loss varies less by chance than F1 does, so it settles what it can.
    freedom = min(FREEDOMS, key=lambda each: sum(own.answers.total_loss() for own in held_out(Choice(each, 0))))
    choices = [Choice(freedom, power) for power in (RARITY_POWERS[:1] if multi_label else RARITY_POWERS)]
    if start_competes:
        choices = [*(choice for choice in choices if not is_worse(held_out(choice))), Choice(0, 0)]
    return max(choices, key=lambda choice: merits([own.answers for own in held_out(choice)]).sum())


def _weighted(targets: np.ndarray, power: float) -> np.ndarray:
    totals = targets.sum(0).clip(min=1)
    return targets * totals**-power * totals.sum() / (totals ** (1 - power)).sum()


def _samples(parts: list[Part], by_part: list[np.ndarray], start: Scorer) -> list[Sample]:
    """For each source that helps to choose: its dev split, and its train split unless dev is enough."""
    samples, offset = [], 0
    for part, vectors in zip(parts, by_part, strict=True):
        dev_turns = 0 if part.dev is None else len(labelled_rows(part.dev))
        if part.dev is not None and dev_turns:
            samples.append(Sample(part.data, part.dev, turn_vectors(start, part.dev)))
        if part.entry.dev and dev_turns < ENOUGH_DEV:
            lines = np.flatnonzero(~np.array(is_copy(part.train))[labelled_rows(part.train)])
            samples.append(Sample(part.data, without_copies(part.train), vectors[lines], offset + lines))
        offset += len(vectors)
    return samples


def _layer(scorer: Any) -> Layer:
    classifier = scorer.engine.model.classifier
    return Layer(*(each.detach().cpu().numpy().copy() for each in (classifier.weight, classifier.bias)))
