"""Runs the exported model on ONNX Runtime, without importing PyTorch."""

import ctypes
import mmap
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import Any
from weakref import WeakSet

import numpy as np

from emoberta_cnn.inference.scoring import Batch
from emoberta_cnn.inference.threads import cores
from tokenization_emoberta_cnn import Chunk

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library loads
import onnxruntime

onnxruntime.disable_telemetry_events()

BATCH_TOKENS = 384
PIECE_TOKENS = 144
FULL_LEVELS = 127
SHARED_CORES = 4
_threaded: WeakSet[OnnxEngine] = WeakSet()  # those with a session that has threads of its own


def open_session(graph: str | bytes, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def integer_sums(inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The product of a uint8 and an int8 matrix, as this processor works it out."""
    from onnx import TensorProto, helper, numpy_helper

    ends = [
        [helper.make_tensor_value_info(*each, None)] for each in (("x", TensorProto.UINT8), ("y", TensorProto.INT32))
    ]
    node, constant = helper.make_node("MatMulInteger", ["x", "w"], ["y"]), numpy_helper.from_array(weights, "w")
    graph = helper.make_graph([node], "probe", ends[0], ends[1], [constant])
    probe = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 20)])
    return open_session(probe.SerializeToString(), 1).run(None, {"x": inputs})[0]


@cache
def weight_levels() -> int:
    """How large two neighbouring int8 weights may both be. x86 processors without VNNI overflow on adding the pair."""
    sums = integer_sums(np.full((4, 64), 255, np.uint8), np.full((64, 16), 127, np.int8))
    return FULL_LEVELS if (sums == 64 * 127 * 255).all() else FULL_LEVELS // 2


class OnnxEngine:
    """Each chunk has its own row, beside others of its length: no padding, and no effect on its arithmetic."""

    def __init__(self, path: Path) -> None:
        self.path, self.cores = str(path), cores()
        # Sessions open on first use, since most jobs need only one. This keeps the graph if the cache is emptied first.
        with path.open("rb") as file:
            self._graph = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    @cached_property
    def _high_throughput(self) -> Any:
        """One core to a batch: the most turns a second."""
        return self._open(1)

    @cached_property
    def _low_latency(self) -> Any:
        """The least delay for a little work."""
        if self.cores == 1:
            return self._high_throughput
        _threaded.add(self)
        return self._open(min(self.cores, SHARED_CORES))

    def _open(self, threads: int) -> Any:
        try:
            return open_session(self.path, threads)  # from bytes, it would keep a second copy
        except Exception:  # the library's errors have no base of their own
            return open_session(self._graph[:], threads)

    def run(self, chunks: Sequence[Chunk]) -> Iterator[Batch]:
        return self._map(_run, list(_batches(chunks)))

    def extend(self, ids: list[int], cache: Any) -> tuple[np.ndarray, Any]:
        return _extend(self._low_latency, (ids, cache))

    def extend_many(self, jobs: Sequence[tuple[list[int], Any]]) -> Iterator[tuple[np.ndarray, Any]]:
        return self._map(_extend, jobs)

    def cache_bytes(self, cache: Any) -> int:
        return sum(each.nbytes for each in cache.values())

    def _map(self, work: Callable[[Any, Any], Any], jobs: Sequence[Any]) -> Iterator[Any]:
        if len(jobs) <= 1 or self.cores == 1:
            yield from (work(self._low_latency, job) for job in jobs)
            return
        with ThreadPoolExecutor(self.cores) as pool:
            yield from pool.map(partial(work, self._high_throughput), jobs)


def _abandon_threads() -> None:
    """A forked child lacks a session's threads. It must open its own, and never free the old, which would join them."""
    for engine in _threaded:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(vars(engine).pop("_low_latency", None)))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_threads)


def _step(session: Any, ids: np.ndarray, cache: Any) -> tuple[np.ndarray, np.ndarray, Any]:
    """Turn logits, token logits and the grown cache."""
    cache = cache or _no_past(session, len(ids))
    turn_logits, token_logits, *present = session.run(None, cache | {"input_ids": ids})
    return turn_logits, token_logits, dict(zip(cache, present, strict=True))


def _extend(session: Any, job: tuple[list[int], Any]) -> tuple[np.ndarray, Any]:
    turn_logits, _, cache = _step(session, np.array([job[0]], np.int64), job[1])
    return turn_logits[0], cache


def _run(session: Any, batch: list[Chunk]) -> Any:
    ids, cache, outputs = np.array([chunk.ids for chunk in batch], np.int64), None, []
    for piece in np.split(ids, _cuts(batch[0]) if len(batch) == 1 else [], axis=1):
        *logits, cache = _step(session, piece, cache)
        outputs.append(logits)
    return [[chunk] for chunk in batch], *(np.concatenate(own, 1) for own in zip(*outputs, strict=True))


def _cuts(chunk: Chunk) -> list[int]:
    """Ends of turns. In pieces, attention skips most of the later tokens, which it would only mask."""
    cuts = [0]
    for turn in chunk.scored[:-1]:
        if turn.stop - cuts[-1] >= PIECE_TOKENS:
            cuts.append(turn.stop)
    return cuts[1:]


def _no_past(session: Any, rows: int) -> dict[str, np.ndarray]:
    pasts = session.get_inputs()[1:]
    _, heads, _, width = pasts[0].shape
    return dict.fromkeys((each.name for each in pasts), np.zeros((rows, heads, 0, width), np.float32))


def _batches(chunks: Sequence[Chunk]) -> Iterator[list[Chunk]]:
    """Longest first, so that the cores finish together."""
    for length, group in groupby(sorted(chunks, key=lambda chunk: -len(chunk.ids)), key=lambda chunk: len(chunk.ids)):
        alike, size = list(group), max(1, BATCH_TOKENS // length)
        yield from (alike[start : start + size] for start in range(0, len(alike), size))
