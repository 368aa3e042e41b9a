"""Folds for cross-validation."""

import random
from collections.abc import Hashable

import numpy as np
from datasets import Dataset

from emoberta_cnn.data.leaks import plain_lines
from emoberta_cnn.data.table import conversations

FOLDS = 5


def turn_folds(table: Dataset, seed: int) -> np.ndarray:
    """The fold of each labelled turn. Equal conversations share one, and an augmented copy takes its source's.

    With fewer conversations than folds, a fold is a run of turns.
    """
    groups = list(conversations(table))
    content = {rows[0]["conversation"]: plain_lines(rows) for rows in groups}
    places = [
        (content.get(row.get("source_conversation") or row["conversation"]), int(row.get("source_turn") or place))
        for rows in groups
        for place, row in enumerate(rows, 1)
        if row["label"]
    ]
    keys: list[Hashable] = [conversation for conversation, _ in places]
    units = list(dict.fromkeys(keys))
    if len(units) >= FOLDS:
        random.Random(seed).shuffle(units)
    else:
        keys, units = list(places), list(dict.fromkeys(places))
    folds = {unit: number * FOLDS // len(units) for number, unit in enumerate(units)}
    return np.array([folds[key] for key in keys], int)
