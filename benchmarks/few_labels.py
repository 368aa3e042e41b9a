"""What the benchmarks of training on little data share: draws of labelled turns, and a quick way to train on them."""

import hashlib
import random
from functools import cache
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from common import corpus
from datasets import Dataset
from safetensors import safe_open

import emoberta_cnn
from emoberta_cnn.data.table import column, conversations, from_conversations, is_copy, labelled_rows
from emoberta_cnn.evaluation.matching import collect_answers
from emoberta_cnn.files import cache_folder
from emoberta_cnn.inference.engines import open_scorer
from emoberta_cnn.inference.scoring import Scores
from emoberta_cnn.models.scheme import LabelScheme, softmax
from emoberta_cnn.models.store import resolve
from emoberta_cnn.training.vectors import turn_vectors

POOL_CHATS = 2000


def pool(name: str, folder: str | None) -> Dataset:
    """What labels are drawn from. MAIA's dev split is the corpus's own train and validation chats."""
    if name == "maia":
        return corpus(name, "dev", folder)
    table = corpus(name, "train", folder)
    chats = list(conversations(table))
    random.Random(99).shuffle(chats)
    return from_conversations(chats[:POOL_CHATS], table)


def draw(table: Dataset, size: int, seed: int) -> Dataset:
    """Whole conversations at random, the last of them cut short."""
    chats = list(conversations(table))
    random.Random(seed).shuffle(chats)
    shuffled = from_conversations(chats, table)
    return shuffled.select(range(labelled_rows(shuffled)[size - 1] + 1))


@cache
def vectors(table: Dataset) -> np.ndarray:
    """`default`'s, for each labelled turn. They take minutes, so they are kept."""
    digest = hashlib.sha256(f"{resolve('default').key}{column(table, 'text')}".encode()).hexdigest()
    path = cache_folder("vectors") / f"{digest[:24]}.npy"
    if not path.exists():
        np.save(path, turn_vectors(open_scorer("default", "torch"), table))
    return np.load(path)


def scores_of(labels: list[str], probabilities: np.ndarray, table: Dataset) -> Scores:
    scores = Scores.empty(LabelScheme(labels, []), len(table))
    scores.probabilities[labelled_rows(table)] = probabilities
    return scores


def measure(labels: list[str], probabilities: np.ndarray, table: Dataset) -> dict:
    return collect_answers(scores_of(labels, probabilities, table), table, label_map={}).scores()


def train_and_score(drawn: Dataset | str, source: Dataset, test: Dataset) -> dict:
    """`train` with its defaults. A turn's vector depends only on the turns up to it, so each is worked out once."""

    def places(table: Dataset) -> list[tuple[str, int]]:
        return [(row["conversation"], n) for rows in conversations(table) for n, row in enumerate(rows) if row["label"]]

    known = dict(zip(places(source), vectors(source), strict=True))

    def look_up(_, table: Dataset) -> np.ndarray:
        if rows := np.flatnonzero(is_copy(table)).tolist():
            copies = table.select(rows)
            known.update(zip(places(copies), vectors(copies), strict=True))
        return np.stack([known[place] for place in places(table)])

    with TemporaryDirectory() as folder, patch("emoberta_cnn.training.last_layer.turn_vectors", look_up):
        emoberta_cnn.train(data=drawn, output_dir=folder)
        return score_last_layer(folder, test)


def score_last_layer(folder: str, test: Dataset) -> dict:
    """Of a model that is `default` in all else."""
    with safe_open(f"{folder}/model.safetensors", "np") as file:
        logits = vectors(test) @ file.get_tensor("classifier.weight").T + file.get_tensor("classifier.bias")
    return measure(LabelScheme.from_config(resolve(folder).config).labels, softmax(logits), test)
