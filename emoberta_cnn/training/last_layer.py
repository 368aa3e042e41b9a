"""Training on little data: the starting model reads each turn once, and only its last layer is fitted again."""

import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from datasets import Dataset

from emoberta_cnn.data.splits import Data
from emoberta_cnn.data.table import is_copy, labelled_rows, without_copies
from emoberta_cnn.evaluation.matching import collect_answers
from emoberta_cnn.inference.scoring import Scorer, Scores
from emoberta_cnn.models.scheme import LabelScheme
from emoberta_cnn.training import folder
from emoberta_cnn.training.calibration import start_at_shares
from emoberta_cnn.training.folds import turn_folds
from emoberta_cnn.training.job import HeldOut, Job, Trained, is_worse, knows_labels, merits, start_answers, torch_scorer
from emoberta_cnn.training.mixture import Part
from emoberta_cnn.training.ridge import Layer, fit_layer
from emoberta_cnn.training.shares import true_totals
from emoberta_cnn.training.targets import label_targets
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


def train_last_layer(job: Job, start: Scorer) -> Trained:
    folder.last_checkpoint(Path(str(job.arguments.output_dir)), "")  # refuses the folder of an unfinished run
    began, parts = time.perf_counter(), [part for part in job.parts if labelled_rows(part.train)]
    by_part = [turn_vectors(start, part.train) for part in parts]
    vectors, folds = np.concatenate(by_part), np.concatenate([turn_folds(part.train, job.seed) for part in parts])
    samples = _samples(parts, by_part, start)
    theirs = _layer(start)
    starts = [
        start_answers(own.scores(start.scheme, theirs.logits(own.vectors)), own.table, own.data) for own in samples
    ]

    model, tokenizer = job.new_model(start)
    scorer = torch_scorer(model.to(job.arguments.device), tokenizer)  # type: ignore[arg-type]
    scheme, multi_label = scorer.scheme, bool(scorer.scheme.label_thresholds)
    targets = np.concatenate([label_targets(p.train, job.labels, multi_label)[labelled_rows(p.train)] for p in parts])
    if multi_label:
        start_at_shares(model.classifier, targets.mean(0))
    elif job.recipe.correct_shares and (true := true_totals(parts, job.labels)) is not None:
        targets *= true / targets.sum(0)  # copies add variety, but no weight
    first = _layer(scorer)

    def weighted(power: float, lines: Any = slice(None)) -> np.ndarray:
        totals = targets[lines].sum(0).clip(min=1)
        return targets[lines] * totals**-power * totals.sum() / (totals ** (1 - power)).sum()

    @cache
    def fit(freedom: float, power: float, without: int | None = None) -> Layer:
        lines = folds != without
        if not freedom or not lines.any():
            return first
        return fit_layer(first, vectors[lines], weighted(power, lines), freedom, multi_label)

    def logits(sample: Sample, *choice: float) -> np.ndarray:
        if sample.lines is None:
            return fit(*choice).logits(sample.vectors)
        found, own = np.empty((len(sample.lines), len(job.labels))), folds[sample.lines]
        for fold in np.unique(own):
            found[own == fold] = fit(*choice, fold).logits(sample.vectors[own == fold])
        return found

    @cache
    def held_out(*choice: float) -> list[HeldOut]:
        return [
            HeldOut(
                own.data,
                "dev" if own.lines is None else CROSS_VALIDATION,
                collect_answers(own.scores(scheme, logits(own, *choice)), own.table, own.data.corpus, {}),
                answers,
            )
            for own, answers in zip(samples, starts, strict=True)
        ]

    # The loss varies less by chance than F1 does, so it settles what it can.
    freedom = min(FREEDOMS, key=lambda each: sum(own.answers.total_loss() for own in held_out(each, 0)))
    choices = [(freedom, power) for power in (RARITY_POWERS[:1] if multi_label else RARITY_POWERS)]
    if knows_labels(start.scheme, scheme):
        choices = [*(choice for choice in choices if not is_worse(held_out(*choice))), (0, 0)]
    best = max(choices, key=lambda choice: merits([own.answers for own in held_out(*choice)]).sum())
    model.classifier.load_state_dict({name: torch.tensor(each) for name, each in fit(*best)._asdict().items()})
    seconds = time.perf_counter() - began
    return Trained(scorer, held_out(*best), weighted(best[1]).sum(0), seconds, kept_start=not best[0])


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
