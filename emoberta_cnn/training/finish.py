"""The end of a run: calibrating the model, and writing its folder."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from emoberta_cnn.data.table import turn_weights
from emoberta_cnn.errors import log
from emoberta_cnn.evaluation.detection import best_threshold
from emoberta_cnn.evaluation.matching import collect_answers
from emoberta_cnn.hub.cards import CARD, model_card
from emoberta_cnn.models import slim
from emoberta_cnn.models.scheme import EVEN, MULTI_LABEL
from emoberta_cnn.models.store import RUN_RECORD, StoredModel
from emoberta_cnn.training import folder, lora
from emoberta_cnn.training.calibration import best_temperature, label_thresholds, share_offsets
from emoberta_cnn.training.curves import draw_curves
from emoberta_cnn.training.job import HeldOut, Job, Trained
from emoberta_cnn.training.recipe import LAST_LAYER
from emoberta_cnn.training.record import run_record


def finish(job: Job, trained: Trained) -> dict[str, Any]:
    """Gives the run's record."""
    if trained.kept_start:
        log.warning("Training did not beat the starting model on this data, so the starting weights are kept.")
    temperature = _calibrate(trained, job)
    _fit_upset(trained, job)
    record = run_record(job, trained, temperature)
    if job.arguments.should_save:
        with folder.finishing(Path(str(job.arguments.output_dir))) as draft:
            lora.save_merged(trained.model, trained.scorer.tokenizer, draft)
            (draft / RUN_RECORD).write_text(json.dumps(record, indent=1), encoding="utf-8")
            (draft / CARD).write_text(str(model_card(trained.model.config, record)), encoding="utf-8")
            if job.tune == LAST_LAYER and isinstance(job.backbone, StoredModel):
                slim.copy_factors(job.backbone.folder, draft)
            else:
                draw_curves(trained.history, draft / "curves.png")
    return record


def _calibrate(trained: Trained, job: Job) -> float:
    """Sets the last layer, or a multi-label model's thresholds. Gives the temperature."""
    dev, config, recipe = trained.answers, trained.model.config, job.recipe
    if config.problem_type == MULTI_LABEL:
        fitted = config.label_thresholds = label_thresholds(dev, config.labels) if recipe.calibrate else {}
        for answers in dev:
            answers.thresholds = np.array([fitted.get(label, EVEN) for label in answers.labels])  # type: ignore[attr-defined]
        return 1.0
    real_dev = [own.answers for own in trained.held_out if own.split == "dev"]
    matching = recipe.match_dev_shares and not trained.kept_start
    offsets = share_offsets(config.labels, trained.totals, real_dev or dev) if matching else {}
    temperature = best_temperature(dev, offsets) if recipe.calibrate else 1.0
    if any(len(votes) > 1 for part in job.parts if part.entry.dev for votes in turn_weights(part.train)):
        temperature = max(temperature, 1.0)  # dev is scored on its heaviest labels, which hide the votes' doubt
    trained.adjust(temperature, offsets)
    return temperature


def _fit_upset(trained: Trained, job: Job) -> None:
    """Data that is given for this alone joins what the run reports."""
    fitted_on = trained.answers
    if data := job.upset_data:
        fitted_on = [collect_answers(trained.scorer, data.table(data.choose("dev", "dev")), data.corpus)]
        trained.held_out.append(HeldOut(data, "dev", fitted_on[0], None))
    threshold = trained.model.config.upset_threshold = best_threshold([own.upset for own in fitted_on], EVEN)
    for answers in trained.answers:
        answers.upset = replace(answers.upset, threshold=threshold)
