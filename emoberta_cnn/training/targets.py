"""What each turn is trained towards: its label, a teacher's probabilities, or a blend."""

import hashlib
import json

import numpy as np
from datasets import Dataset

from emoberta_cnn.data.labels import normal_label
from emoberta_cnn.data.table import is_spare, labelled_rows, turn_weights, turns
from emoberta_cnn.errors import InputError
from emoberta_cnn.files import cache_folder, staged
from emoberta_cnn.inference.engines import open_scorer
from emoberta_cnn.models.scheme import LabelScheme
from emoberta_cnn.models.store import StoredModel
from emoberta_cnn.training.mixture import Part
from emoberta_cnn.training.recipe import Recipe
from emoberta_cnn.training.shares import true_weights

ABSENT = 1e-9  # the target of a label that a turn lacks; not zero, so that a turn with no label at all is trained on


def label_targets(table: Dataset, labels: list[str], multi_label: bool = False) -> np.ndarray:
    """Each turn's probability of each label. Only a turn that is mere context has all zeros."""
    index = {label: number for number, label in enumerate(labels)}
    targets = np.zeros((len(table), len(labels)), np.float32)
    if multi_label:
        targets[labelled_rows(table)] = ABSENT
    for row, weights in enumerate(turn_weights(table)):
        total = max(weights.values(), default=1) if multi_label else sum(weights.values())
        for label in weights.keys() & index.keys():
            targets[row, index[label]] = weights[label] / total
    return targets


def part_targets(
    part: Part, scheme: LabelScheme, recipe: Recipe, teacher: StoredModel | None = None, device: str = "cpu"
) -> np.ndarray:
    """With one label a turn, a line adds up to that turn's weight."""
    targets = label_targets(part.train, scheme.labels, bool(scheme.label_thresholds))
    if teacher and part.entry.distil:
        targets = _distilled(targets, part, scheme.labels, recipe, teacher, device)
    return targets * true_weights(part) if recipe.correct_shares and not scheme.label_thresholds else targets


def _distilled(
    targets: np.ndarray, part: Part, labels: list[str], recipe: Recipe, teacher: StoredModel, device: str
) -> np.ndarray:
    """The teacher sees each turn once, as it was written. An unlabelled turn takes the teacher's answer alone.

    What balancing left as context stays so, or the balance would be undone.
    """
    theirs = [normal_label(label) or "" for label in LabelScheme.from_config(teacher.config).labels]
    if set(theirs) != set(labels):
        raise InputError(f"the teacher's labels ({', '.join(theirs)}) are not the data's ({', '.join(labels)})")
    soft = _probabilities(teacher, recipe.teacher_engine, part.train, device)
    share = np.where(targets.sum(1, keepdims=True) > 0, recipe.teacher_weight, 1).astype(np.float32)
    share[is_spare(part.train)] = 0
    return (1 - share) * targets + share * soft[:, [theirs.index(label) for label in labels]]


def _probabilities(teacher: StoredModel, engine: str, table: Dataset, device: str) -> np.ndarray:
    """Cached, since the teacher can take longer than the student: a resumed or repeated run does not ask again."""
    key = hashlib.sha256(json.dumps([teacher.key, engine, table.to_dict()]).encode()).hexdigest()
    path = cache_folder("teachers") / f"{key[:24]}.npy"
    if not path.exists():
        scorer = open_scorer(teacher, engine, device if engine in ("auto", "torch") else None)
        scores = scorer.score(turns(table), len(table), progress=True)
        with staged(path) as draft, draft.open("wb") as file:
            np.save(file, np.nan_to_num(scores.probabilities))
    return np.load(path)
