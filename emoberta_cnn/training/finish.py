"""The end of a run: calibrating the model, and writing its folder."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from emoberta_cnn.data.splits import Data
from emoberta_cnn.evaluation.answers import Answers
from emoberta_cnn.evaluation.detection import best_threshold
from emoberta_cnn.evaluation.matching import collect_answers
from emoberta_cnn.hub.cards import CARD, model_card
from emoberta_cnn.models.scheme import EVEN, MULTI_LABEL
from emoberta_cnn.models.store import RUN_RECORD, StoredModel
from emoberta_cnn.training import folder, record
from emoberta_cnn.training.calibration import (
    adjusted,
    best_temperature,
    fold_in,
    label_thresholds,
    share_offsets,
    with_trouble,
)
from emoberta_cnn.training.curves import draw_curves
from emoberta_cnn.training.mixture import Part
from emoberta_cnn.training.recipe import Recipe
from emoberta_cnn.training.trainer import TurnTrainer


@dataclass
class Job:
    """A recipe, with the data and the models that it names."""

    recipe: Recipe
    parts: list[Part]
    upset_data: Data | None
    backbone: StoredModel | str
    teacher: StoredModel | None


def finish(trainer: TurnTrainer, job: Job, seconds: float) -> dict[str, Any]:
    """Gives the run's record."""
    model = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False)  # final scores are fp32
    dev, temperature = _calibrate(trainer, model, job.recipe)
    lineage, data = model.config.lineage, job.upset_data
    own_dev = [collect_answers(trainer.scorer(), data.table(data.choose("dev", "dev")), data.corpus)] if data else []
    model.config.upset_threshold = best_threshold([answers.upset for answers in own_dev or dev], EVEN)
    for answers in (*dev, *own_dev):
        answers.upset = replace(answers.upset, threshold=model.config.upset_threshold)
    parts = zip([part for part in job.parts if part.dev is not None], dev, strict=True)
    scores = [
        record.dev_record(part.data, answers, lineage) | record.baseline(part, answers) for part, answers in parts
    ]
    if data:
        scores.append(record.dev_record(data, own_dev[0], lineage))
    run_record = {
        "recipe_name": job.recipe.name,
        "recipe": record.public_recipe(job.recipe, trainer.args),
        "data": [record.data_record(part) for part in job.parts],
        "inherited_data": _inherited_data(job),
        "temperature": temperature,
        "seconds": seconds,
        "scores": scores,
        "history": trainer.state.log_history,
    }
    if trainer.args.should_save:
        with folder.finishing(Path(str(trainer.args.output_dir))) as draft:
            trainer.save_merged(draft)
            (draft / RUN_RECORD).write_text(json.dumps(run_record, indent=1), encoding="utf-8")
            (draft / CARD).write_text(str(model_card(model.config, run_record)), encoding="utf-8")
            draw_curves(trainer.state.log_history, draft / "curves.png")
    return run_record


def _calibrate(trainer: TurnTrainer, model: Any, recipe: Recipe) -> tuple[list[Answers], float]:
    """Sets the last layer, or a multi-label model's thresholds. Gives the new answers and the temperature."""
    dev, labels = trainer.dev_answers(), model.config.labels
    if model.config.problem_type == MULTI_LABEL:
        fitted = model.config.label_thresholds = label_thresholds(dev, labels) if recipe.calibrate else {}
        for answers in dev:
            answers.thresholds = np.array([fitted.get(label, EVEN) for label in answers.labels])  # type: ignore[attr-defined]
        return dev, 1.0
    collator: Any = trainer.data_collator
    trained = collator.targets.sum(0) * trainer.class_weights.cpu().numpy()
    offsets = share_offsets(labels, trained, dev) if recipe.match_dev_shares else {}
    temperature = best_temperature(dev, offsets) if recipe.calibrate else 1.0
    fold_in(model.classifier, labels, temperature, offsets)
    scheme = trainer.scorer().scheme
    return [with_trouble(adjusted(answers, temperature, offsets), scheme) for answers in dev], temperature


def _inherited_data(job: Job) -> list[dict[str, Any]]:
    """What a backbone or teacher of ours was trained on: its terms still apply."""
    records = [parent.run_record for parent in (job.backbone, job.teacher) if isinstance(parent, StoredModel)]
    earlier = [each for own in records for key in ("data", "inherited_data") for each in own.get(key, [])]
    public = {part.data.name for part in job.parts if part.data.corpus}
    return list({each["name"]: each for each in earlier if each["name"] not in public}.values())
