"""From a table to the batches that Trainer sees."""

import math
import random
from dataclasses import dataclass

import numpy as np
import torch
from datasets import Dataset

from emoberta_cnn.data.table import turns
from emoberta_cnn.packing import Row, model_inputs, pack, places
from tokenization_emoberta_cnn import Chunk, EmoBertaCnnTokenizer

IGNORED = -100
ROW_TOKENS = 512  # for packing the items of a batch when each is one short sequence


def make_items(
    table: Dataset, targets: np.ndarray, tokenizer: EmoBertaCnnTokenizer, row_tokens: int, batch: int, seed: int
) -> list[Row]:
    """Items of about `row_tokens` tokens each.

    Empty items fill the last batch. Several processes would otherwise fill it by training on some items twice.
    """
    wanted = targets.sum(1) > 0
    chunks = list(
        tokenizer.chunks(turn if wanted[row] else turn._replace(row=None) for row, turn in enumerate(turns(table)))
    )
    random.Random(seed).shuffle(chunks)
    items = pack(chunks, row_tokens)
    return items + [[] for _ in range(-len(items) % batch)]


@dataclass
class Collator:
    targets: np.ndarray
    opener: int
    row_tokens: int

    def __call__(self, items: list[Row]) -> dict[str, torch.Tensor]:
        rows = [item for item in items if item] or [[Chunk([self.opener], 1)]]
        if not self.row_tokens:
            chunks = sorted((chunk for row in rows for chunk in row), key=lambda chunk: -len(chunk.ids))
            total = sum(len(chunk.ids) for chunk in chunks)
            rows = pack(
                chunks, total // math.ceil(total / ROW_TOKENS) + len(chunks[-1].ids)
            )  # rows of about equal length
        slots = max(sum(chunk.slots for chunk in row) for row in rows)
        targets = np.zeros((len(rows), slots, self.targets.shape[1]), np.float32)
        for row, slot, _, turn in places(rows):
            targets[row, slot] = self.targets[turn.row]
        labels = np.where(targets.any(-1), targets.argmax(-1), IGNORED)
        batch = model_inputs(rows) | {"targets": targets, "labels": labels}
        return {name: torch.from_numpy(array) for name, array in batch.items()}
