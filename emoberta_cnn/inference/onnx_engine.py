"""Runs the exported model on ONNX Runtime, without importing PyTorch."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from emoberta_cnn.packing import Row
from tokenization_emoberta_cnn import Chunk

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library loads
import onnxruntime

onnxruntime.disable_telemetry_events()

BATCH_TOKENS = 384
SHARED_WIDTH = 512  # in a narrower encoder, sharing one turn between cores costs more than it saves
SHARED_CORES = 4


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(os.environ.get("OMP_NUM_THREADS", "").partition(",")[0] or usable)


def open_session(graph: str | bytes, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


@cache
def weight_levels() -> int:
    """The largest int8 weight that is safe here. x86 processors without VNNI overflow on pairs of 8-bit products."""
    from onnx import TensorProto, helper, numpy_helper

    weights = numpy_helper.from_array(np.full((64, 16), 127, np.int8), "w")
    ends = [
        [helper.make_tensor_value_info(*each, None)] for each in (("x", TensorProto.UINT8), ("y", TensorProto.INT32))
    ]
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["x", "w"], ["y"])], "probe", ends[0], ends[1], [weights]
    )
    probe = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 20)])
    (sums,) = open_session(probe.SerializeToString(), 1).run(None, {"x": np.full((4, 64), 255, np.uint8)})
    return 127 if (sums == 64 * 127 * 255).all() else 63


class OnnxEngine:
    """Each chunk has its own row, beside others of its length: no padding, and no effect on its arithmetic."""

    def __init__(self, path: Path, width: int) -> None:
        self.path, self.cores = str(path), cores()
        self.small = width < SHARED_WIDTH or self.cores == 1

    @cached_property
    def _high_throughput(self) -> Any:
        """One core to a batch: the most turns a second."""
        return open_session(self.path, 1)

    @cached_property
    def _low_latency(self) -> Any:
        """The least delay for a little work."""
        return self._high_throughput if self.small else open_session(self.path, min(self.cores, SHARED_CORES))

    def run(self, chunks: Sequence[Chunk]) -> Iterator[tuple[list[Row], np.ndarray, np.ndarray]]:
        batches = list(_batches(chunks))
        if len(batches) == 1:
            yield _run(self._low_latency, batches[0])
            return
        with ThreadPoolExecutor(self.cores) as pool:
            yield from pool.map(partial(_run, self._high_throughput), batches)

    def extend(self, ids: list[int], cache: Any) -> tuple[np.ndarray, Any]:
        cache = cache or _no_past(self._low_latency, 1)
        turn_logits, _, *present = self._low_latency.run(None, cache | {"input_ids": np.array([ids], np.int64)})
        return turn_logits[0, -1], dict(zip(cache, present, strict=True))


def _run(session: Any, batch: list[Chunk]) -> Any:
    inputs = _no_past(session, len(batch)) | {"input_ids": np.array([chunk.ids for chunk in batch], np.int64)}
    return [[chunk] for chunk in batch], *session.run(["turn_logits", "token_logits"], inputs)


def _no_past(session: Any, rows: int) -> dict[str, np.ndarray]:
    pasts = session.get_inputs()[1:]
    _, heads, _, width = pasts[0].shape
    return dict.fromkeys((each.name for each in pasts), np.zeros((rows, heads, 0, width), np.float32))


def _batches(chunks: Sequence[Chunk]) -> Iterator[list[Chunk]]:
    """Longest first, so that the cores finish together."""
    for length, group in groupby(sorted(chunks, key=lambda chunk: -len(chunk.ids)), key=lambda chunk: len(chunk.ids)):
        alike, size = list(group), max(1, BATCH_TOKENS // length)
        yield from (alike[start : start + size] for start in range(0, len(alike), size))
