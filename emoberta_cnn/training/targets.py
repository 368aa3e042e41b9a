"""What each turn is trained towards: its label, a teacher's probabilities, or a blend."""

import hashlib
import json

import numpy as np
from datasets import Dataset

from emoberta_cnn.data.labels import normal_label
from emoberta_cnn.data.table import column, turns
from emoberta_cnn.errors import InputError
from emoberta_cnn.files import cache_folder, staged
from emoberta_cnn.inference.engines import model_key, open_scorer
from emoberta_cnn.locate import locate, model_labels
from emoberta_cnn.training.mixture import Part
from emoberta_cnn.training.recipe import Recipe


def label_targets(table: Dataset, labels: list[str]) -> np.ndarray:
    """A distribution over the labels for each row; zeros for a row that is only context."""
    index = {label: number for number, label in enumerate(labels)}
    codes = [index.get(label, len(labels)) for label in column(table, "label")]
    return np.eye(len(labels) + 1, len(labels), dtype=np.float32)[codes]


def part_targets(part: Part, labels: list[str], recipe: Recipe, device: str) -> np.ndarray:
    """The teacher sees each turn once, as it was written. An unlabelled turn takes the teacher's answer alone."""
    targets = label_targets(part.train, labels)
    if not (recipe.teacher and part.entry.distil):
        return targets
    theirs = [normal_label(label) or "" for label in model_labels(recipe.teacher)]
    if set(theirs) != set(labels):
        raise InputError(f"the teacher's labels ({', '.join(theirs)}) are not the data's ({', '.join(labels)})")
    soft = _probabilities(recipe.teacher, recipe.teacher_engine, part.train, device)
    share = np.where(targets.sum(1, keepdims=True) > 0, recipe.teacher_weight, 1).astype(np.float32)
    return (1 - share) * targets + share * soft[:, [theirs.index(label) for label in labels]]


def _probabilities(teacher: str, engine: str, table: Dataset, device: str) -> np.ndarray:
    """Cached, since the teacher can take longer than the student: a resumed or repeated run does not ask again."""
    key = hashlib.sha256(json.dumps([model_key(locate(teacher)), engine, table.to_dict()]).encode()).hexdigest()
    path = cache_folder("teachers") / f"{key[:24]}.npy"
    if not path.exists():
        scorer = open_scorer(teacher, engine, device if engine in ("auto", "torch") else None)
        scores = scorer.score(turns(table), len(table), progress=True)
        with staged(path) as draft, draft.open("wb") as file:
            np.save(file, np.nan_to_num(scores.probabilities))
    return np.load(path)
