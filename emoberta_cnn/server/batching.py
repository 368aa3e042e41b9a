"""Requests that wait at the same time are scored together. None waits for company."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise

from emoberta_cnn.inference.scoring import Scorer, Scores
from tokenization_emoberta_cnn import Turn

WORKERS = 2  # each batch spreads over the cores; the second lets short requests pass a long one
BATCH_CHARACTERS = 8_000
TURN_CHARACTERS = 16  # what a turn costs apart from its text


@dataclass(eq=False)
class Job:
    """One request's turns, numbered from 0."""

    scorer: Scorer
    turns: list[Turn]
    future: Future[Scores] = field(default_factory=Future)

    @cached_property
    def size(self) -> int:
        return sum(TURN_CHARACTERS + len(turn.text) for turn in self.turns)


class Batcher:
    def __init__(self, on_batch: Callable[[int], object]) -> None:
        self._on_batch, self._pool = on_batch, ThreadPoolExecutor(WORKERS)
        self._waiting: list[Job] = []
        self._lock = threading.Lock()

    async def score(self, scorer: Scorer, turns: list[Turn]) -> Scores:
        job = Job(scorer, turns)
        with self._lock:
            self._waiting.append(job)
        self._pool.submit(self._work)  # finds nothing to do if the job has left with an earlier one
        return await asyncio.wrap_future(job.future)

    def _work(self) -> None:
        if batch := [job for job in self._take() if job.future.set_running_or_notify_cancel()]:
            self._on_batch(len(batch))
            _finish(batch)

    def _take(self) -> list[Job]:
        """The oldest job, and those that fit beside it."""
        batch: list[Job] = []
        rest, room = [], BATCH_CHARACTERS
        with self._lock:
            for job in self._waiting:
                if not batch or (job.scorer is batch[0].scorer and job.size <= room):
                    batch.append(job)
                    room -= job.size
                else:
                    rest.append(job)
            self._waiting = rest
        return batch


def _finish(batch: list[Job]) -> None:
    """If the batch fails, each job is tried alone, so that one client's fault is not another's."""
    try:
        results = _score(batch)
    except BaseException as error:  # a panic in the tokenizer is no Exception, and its client must not wait for ever
        if len(batch) == 1:
            batch[0].future.set_exception(error)
            return
        for job in batch:
            _finish([job])
    else:
        for job, scores in zip(batch, results, strict=True):
            job.future.set_result(scores)


def _score(batch: list[Job]) -> list[Scores]:
    own = ((number, turn) for number, job in enumerate(batch) for turn in job.turns)
    turns = [Turn(row, (number, turn.conversation), turn.speaker, turn.text) for row, (number, turn) in enumerate(own)]
    scores = batch[0].scorer.score(turns, len(turns), logits=True)
    return [scores.part(slice(*ends)) for ends in pairwise(accumulate((len(job.turns) for job in batch), initial=0))]
