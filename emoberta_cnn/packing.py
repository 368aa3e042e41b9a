"""Chunks share rows, so that no work goes on padding."""

from bisect import bisect_left, insort
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tokenization_emoberta_cnn import Chunk, Scored

MULTIPLE = 8  # of a row's length: few distinct shapes, since bf16 kernels are compiled for each
type Row = list[Chunk]


class Place(NamedTuple):
    """Where a scored turn landed: its row, its slot there, and the position at which its chunk begins."""

    row: int
    slot: int
    offset: int
    turn: Scored


def pack(chunks: Sequence[Chunk], tokens: int) -> list[Row]:
    """Best fit into rows of `tokens`. A longer chunk gets a row of its own."""
    rows: list[Row] = []
    free: list[tuple[int, int]] = []  # (room, row), ascending
    for chunk in chunks:
        best = bisect_left(free, (len(chunk.ids), 0))
        if best == len(free):
            room, row = tokens, len(rows)
            rows.append([])
        else:
            room, row = free.pop(best)
        rows[row].append(chunk)
        if room > len(chunk.ids):
            insort(free, (room - len(chunk.ids), row))
    return rows


def row_length(row: Row) -> int:
    return sum(len(chunk.ids) for chunk in row)


def model_inputs(rows: Sequence[Row]) -> dict[str, np.ndarray]:
    length = max(map(row_length, rows))
    ids, positions, mask = np.zeros((3, len(rows), length + -length % MULTIPLE), np.int64)
    for number, row in enumerate(rows):
        start = 0
        for chunk in row:
            stop = start + len(chunk.ids)
            ids[number, start:stop] = chunk.ids
            positions[number, start:stop] = np.arange(stop - start)
            start = stop
        mask[number, :start] = 1
    return {"input_ids": ids, "attention_mask": mask, "position_ids": positions}


def places(rows: Sequence[Row]) -> Iterator[Place]:
    for number, row in enumerate(rows):
        slots = offset = 0
        for chunk in row:
            for turn in chunk.scored:
                yield Place(number, slots + turn.slot, offset, turn)
            slots += chunk.slots
            offset += len(chunk.ids)
