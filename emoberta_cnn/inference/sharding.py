"""Prediction by several processes, as `accelerate launch` and `torchrun` start them."""

import os
from dataclasses import replace
from datetime import timedelta

import numpy as np

from emoberta_cnn.inference.scoring import Scores


def shard() -> tuple[int, int]:
    """This process's rank, and the number of processes."""
    return int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))


def gather(scores: Scores) -> Scores | None:
    """All processes' scores in the first process; None in the others."""
    rank, processes = shard()
    if processes == 1:
        return scores
    from torch import distributed

    rows = np.flatnonzero(scores.languages != "")
    arrays = (scores.probabilities, scores.cut, scores.languages, scores.thresholds)
    parts: list = [None] * processes
    distributed.init_process_group("gloo", timeout=timedelta(days=1))  # shards can end far apart
    distributed.gather_object((rows, [array[rows] for array in arrays], scores.attributions), None if rank else parts)
    distributed.destroy_process_group()
    if rank:
        return None
    for rows, theirs, attributions in parts[1:]:
        for array, lines in zip(arrays, theirs, strict=True):
            array[rows] = lines
        scores.attributions |= attributions
    return replace(scores)  # without what was cached of the old arrays
