"""Runs the model in PyTorch, on whichever device holds it."""

from collections.abc import Iterator, Sequence
from itertools import starmap
from typing import Any

import numpy as np
import torch
from transformers import DynamicCache

from configuration_emoberta_cnn import USUAL_TOKENS
from emoberta_cnn.packing import Row, model_inputs, pack, row_length
from tokenization_emoberta_cnn import Chunk

# Tokens a row and rows a batch. Attention's cost grows with the row, and a CPU's cache favours small batches.
CPU_SHAPE = (256, 4)
GPU_SHAPE = (512, 64)


class TorchEngine:
    def __init__(self, model: Any) -> None:
        self.model = model

    def run(self, chunks: Sequence[Chunk]) -> Iterator[tuple[list[Row], np.ndarray, np.ndarray]]:
        tokens, size = CPU_SHAPE if self.model.device.type == "cpu" else GPU_SHAPE
        rows = sorted(pack(sorted(chunks, key=lambda chunk: -len(chunk.ids)), tokens), key=row_length)
        for batch in _batches(rows, size):
            output = self._forward(model_inputs(batch))
            yield batch, output.turn_logits.float().cpu().numpy(), output.token_logits.float().cpu().numpy()

    def extend(self, ids: list[int], cache: Any) -> tuple[np.ndarray, Any]:
        cache = DynamicCache() if cache is None else cache
        return self._forward({"input_ids": np.array([ids])}, cache).turn_logits[0].float().cpu().numpy(), cache

    def extend_many(self, jobs: Sequence[tuple[list[int], Any]]) -> Iterator[tuple[np.ndarray, Any]]:
        return starmap(self.extend, jobs)

    def cache_bytes(self, cache: Any) -> int:
        return sum(layer.keys.nbytes + layer.values.nbytes for layer in cache.layers)

    @torch.inference_mode()
    def _forward(self, inputs: dict[str, np.ndarray], cache: Any = None) -> Any:
        tensors = {name: torch.from_numpy(array).to(self.model.device) for name, array in inputs.items()}
        return self.model(**tensors, cache=cache, output_turns=True)


def _batches(rows: list[Row], size: int) -> Iterator[list[Row]]:
    """`size` rows at a time, shortest first. Of unusually long rows, as many as take the same memory in attention."""
    batch: list[Row] = []
    for row in rows:
        if batch and (len(batch) + 1) * max(row_length(row), USUAL_TOKENS) ** 2 > size * USUAL_TOKENS**2:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
