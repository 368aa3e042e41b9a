"""The record of a finished run, as `run.json` holds it. It gets published, so it holds no path or message."""

import json
import re
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from emoberta_cnn.data.corpora.credits import CORPORA
from emoberta_cnn.data.leaks import digest
from emoberta_cnn.data.table import labelled_rows
from emoberta_cnn.evaluation.assessment import Entrant, assess
from emoberta_cnn.evaluation.contamination import is_contaminated
from emoberta_cnn.models.store import StoredModel, training_data
from emoberta_cnn.training.job import HeldOut, Job, Trained
from emoberta_cnn.training.mixture import Part
from emoberta_cnn.training.recipe import LAST_LAYER, Recipe

MODEL_NAMES = ("backbone", "teacher", "mask_model", "judge")
# Trainer's arguments that hold paths, names or secrets. None of them bears on the weights.
PRIVATE_ARGUMENT = re.compile(
    "_dir$|hub|^resume|^run_name|^project|^report_to|^trackio|^deepspeed|^(fsdp|accelerator)_config"
)
ALWAYS_SHOWN = ("learning_rate", "num_train_epochs", "seed", "bf16")


def run_record(job: Job, trained: Trained, temperature: float) -> dict[str, Any]:
    return {
        "recipe_name": job.recipe.name,
        "recipe": public_recipe(
            replace(job.recipe, tune=LAST_LAYER) if job.tune == LAST_LAYER else job.recipe, job.arguments
        ),
        "start": _public_start(job),
        "kept_start": trained.kept_start,
        "data": [data_record(part) for part in job.parts],
        "inherited_data": _inherited_data(job),
        "temperature": temperature,
        "share_correction": trained.correction,
        "seconds": trained.seconds,
        "scores": [_scores(own, job, trained.model.config.lineage) for own in trained.held_out],
        "history": trained.history,
    }


def public_recipe(recipe: Recipe, arguments: Any) -> dict[str, Any]:
    """The settings that differ from the defaults."""
    flags = [each for each in fields(recipe) if each.metadata and each.name not in ("data", "public")]
    own = {each.name: getattr(recipe, each.name) for each in flags if getattr(recipe, each.name) != each.default}
    own |= {name: _local_name(own[name]) for name in MODEL_NAMES if name in own and Path(own[name]).exists()}
    if recipe.upset_data and recipe.upset_data not in CORPORA:
        own["upset_data"] = "private data"
    given = [name for name in recipe.arguments if not PRIVATE_ARGUMENT.search(name)]
    trainer = json.loads(arguments.to_json_string())
    shown = ("seed",) if recipe.tune == LAST_LAYER else ALWAYS_SHOWN
    return own | recipe.model_settings | {name: trainer[name] for name in (*shown, *given)}


def _local_name(folder: str) -> str:
    """A path is private, but the bundled recipe that made the model is not."""
    made_by = StoredModel(folder, Path(folder)).run_record.get("recipe_name")
    return f"a local run of the recipe {made_by}" if made_by else "a local model"


def data_record(part: Part) -> dict[str, Any]:
    corpus = part.data.corpus
    return {
        "name": part.data.name,
        "credit": corpus.credit if corpus else part.data.name,
        "terms": corpus.terms if corpus else "its owner's",
        "labelled_turns": len(labelled_rows(part.train)),
        "digest": digest(part.data.table(part.data.choose("train", "train"))),
        "repeat": part.entry.repeat,
        "chain": part.entry.chain,
        "paste": part.entry.paste,
        "distil": part.entry.distil,
        "leaks_dropped": part.leaks,
    }


def _scores(held_out: HeldOut, job: Job, lineage: list[str]) -> dict[str, Any]:
    corpus, rival = held_out.data.corpus, None
    if held_out.start and isinstance(job.backbone, StoredModel):
        name = f"the starting model ({_public_start(job) or 'a local one'})"
        rival = Entrant(name, held_out.start, is_contaminated(job.backbone.config["lineage"], corpus))
    model = Entrant("The new model", held_out.answers, is_contaminated(lineage, corpus))
    return assess(model, held_out.data.name, held_out.split, rival)


def _public_start(job: Job) -> str | None:
    start = job.backbone
    return start.name if isinstance(start, StoredModel) and (start.bundled or start.revision) else None


def _inherited_data(job: Job) -> list[dict[str, Any]]:
    """What a backbone or teacher of ours was trained on: its terms still apply."""
    parents = [parent for parent in (job.backbone, job.teacher) if isinstance(parent, StoredModel)]
    earlier = [each for parent in parents for each in training_data(parent.run_record)]
    public = {part.data.name for part in job.parts if part.data.corpus}
    # All private sources have the same name, so their digests tell them apart.
    distinct = {(each["name"], None if each["name"] in CORPORA else each.get("digest")): each for each in earlier}
    return [each for each in distinct.values() if each["name"] not in public]
