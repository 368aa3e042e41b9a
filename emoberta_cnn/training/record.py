"""The record of a finished run, as `run.json` holds it. It gets published, so it holds no path or message."""

import json
import re
from collections import Counter
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from emoberta_cnn.data.corpora.credits import CORPORA
from emoberta_cnn.data.splits import Data
from emoberta_cnn.data.table import column
from emoberta_cnn.evaluation.answers import Answers
from emoberta_cnn.evaluation.contamination import is_contaminated
from emoberta_cnn.models.store import StoredModel
from emoberta_cnn.training.mixture import Part
from emoberta_cnn.training.recipe import Recipe

MODEL_NAMES = ("backbone", "teacher", "mask_model")
# Trainer's arguments that hold paths, names or secrets. None of them bears on the weights.
PRIVATE_ARGUMENT = re.compile(
    "_dir$|hub|^resume|^run_name|^project|^report_to|^trackio|^deepspeed|^(fsdp|accelerator)_config"
)
ALWAYS_SHOWN = ("learning_rate", "num_train_epochs", "seed", "bf16")


def public_recipe(recipe: Recipe, arguments: Any) -> dict[str, Any]:
    """The settings that differ from the defaults."""
    flags = [each for each in fields(recipe) if each.metadata and each.name not in ("data", "public")]
    own = {each.name: getattr(recipe, each.name) for each in flags if getattr(recipe, each.name) != each.default}
    own |= {name: _local_name(own[name]) for name in MODEL_NAMES if name in own and Path(own[name]).exists()}
    if recipe.upset_data and recipe.upset_data not in CORPORA:
        own["upset_data"] = "private data"
    given = [name for name in recipe.arguments if not PRIVATE_ARGUMENT.search(name)]
    trainer = json.loads(arguments.to_json_string())
    return own | recipe.model_settings | {name: trainer[name] for name in (*ALWAYS_SHOWN, *given)}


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
        "labelled_turns": sum(label is not None for label in column(part.train, "label")),
        "repeat": part.entry.repeat,
        "chain": part.entry.chain,
        "paste": part.entry.paste,
        "distil": part.entry.distil,
        "leaks_dropped": part.leaks,
    }


def dev_record(data: Data, answers: Answers, lineage: list[str]) -> dict[str, Any]:
    contaminated = is_contaminated(lineage, data.corpus)
    return answers.scores() | {
        "data": data.name,
        "split": "dev",
        "turns": len(answers.rows),
        "contaminated": contaminated,
    }


def baseline(part: Part, answers: Answers) -> dict[str, Any]:
    """The scores of always giving train's most common label."""
    counts = Counter(label for label in column(part.train, "label") if label in answers.labels)
    majority = max(sorted(counts), key=counts.__getitem__, default=answers.labels[0])
    always = np.broadcast_to(np.equal(answers.labels, majority), answers.probabilities.shape).astype(float)
    return {"baseline": replace(answers, probabilities=always).overall(np.ones(len(always)))}
