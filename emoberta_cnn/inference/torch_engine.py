"""Runs the model in PyTorch, on whichever device holds it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from transformers import DynamicCache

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
        for start in range(0, len(rows), size):
            batch = rows[start : start + size]
            output = self._forward(model_inputs(batch))
            yield batch, output.turn_logits.float().cpu().numpy(), output.token_logits.float().cpu().numpy()

    def extend(self, ids: list[int], cache: Any) -> tuple[np.ndarray, Any]:
        cache = DynamicCache() if cache is None else cache
        return self._forward({"input_ids": np.array([ids])}, cache).logits[0].float().cpu().numpy(), cache

    @torch.inference_mode()
    def _forward(self, inputs: dict[str, np.ndarray], cache: Any = None) -> Any:
        tensors = {name: torch.from_numpy(array).to(self.model.device) for name, array in inputs.items()}
        return self.model(**tensors, cache=cache, output_turns=True)
