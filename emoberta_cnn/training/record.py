"""The facts of a finished run, as `run.json` holds them. They get published, so no path or message is among them."""

from collections import Counter
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from emoberta_cnn.data.table import column
from emoberta_cnn.evaluation.contamination import is_contaminated
from emoberta_cnn.evaluation.judged import Judged
from emoberta_cnn.evaluation.metric import confusion, summary
from emoberta_cnn.training.mixture import Part
from emoberta_cnn.training.recipe import Recipe

MODEL_NAMES = ("backbone", "teacher", "mask_model")
ALWAYS_SHOWN = ("learning_rate", "num_train_epochs", "seed", "bf16")


def public_recipe(recipe: Recipe, arguments: Any) -> dict[str, Any]:
    """The settings that differ from the defaults."""
    flags = [each for each in fields(recipe) if each.metadata and each.name not in ("data", "public")]
    own = {each.name: getattr(recipe, each.name) for each in flags if getattr(recipe, each.name) != each.default}
    own |= {name: "a local model" for name in MODEL_NAMES if name in own and Path(own[name]).exists()}
    numbers = [name for name in recipe.arguments if isinstance(getattr(arguments, name), int | float)]
    return own | {name: getattr(arguments, name) for name in (*ALWAYS_SHOWN, *numbers) if name != "push_to_hub"}


def data_facts(part: Part) -> dict[str, Any]:
    corpus = part.data.corpus
    return {
        "name": part.data.name,
        "credit": corpus.credit if corpus else part.data.name,
        "terms": corpus.terms if corpus else "its owner's",
        "labelled_turns": sum(label is not None for label in column(part.train, "label")),
        "repeat": part.entry.repeat,
        "chain": part.entry.chain,
        "leaks_dropped": part.leaks,
    }


def dev_facts(part: Part, judged: Judged, lineage: list[str]) -> dict[str, Any]:
    """Scores, beside those of always giving train's most common label."""
    counts = Counter(label for label in column(part.train, "label") if label)
    majority = judged.labels.index(max(sorted(counts), key=counts.__getitem__, default=judged.labels[0]))
    matrix = confusion(judged.references, np.full_like(judged.references, majority), len(judged.labels))
    return judged.scores() | {
        "data": part.data.name,
        "split": "dev",
        "turns": len(judged.rows),
        "baseline": {name: value.item() for name, value in summary(matrix).items()},
        "contaminated": is_contaminated(lineage, part.data.corpus),
    }
