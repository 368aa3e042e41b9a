"""Scores conversations that are sent again as they grow, encoding only what is new."""

from array import array
from collections.abc import Hashable, Iterable, Iterator
from hashlib import blake2b

import numpy as np

from emoberta_cnn.inference.cache import ByteCache
from emoberta_cnn.inference.scoring import Batch, Scorer
from tokenization_emoberta_cnn import Chunk, Turn

LOGITS_SHARE = 1 / 16


class ChunkCache:
    """Each chunk's logits, and the keys and values of chunks that may still grow.

    They are kept apart so that keys and values, which are thousands of times larger, cannot push logits out.
    """

    def __init__(self, megabytes: float) -> None:
        self.pasts, self.logits = ByteCache(megabytes * (1 - LOGITS_SHARE)), ByteCache(megabytes * LOGITS_SHARE)

    @property
    def size(self) -> float:
        return self.pasts.size + self.logits.size


class CachingScorer(Scorer):
    """Gives `scorer`'s scores, without attributions. Entries go by a hash of their tokens, so no chat needs an id."""

    def __init__(self, scorer: Scorer, cache: ChunkCache) -> None:
        super().__init__(scorer.tokenizer, scorer.engine, scorer.scheme, scorer.language)
        self._scorer, self._cache = scorer, cache
        self._routes = {id(scorer): self}

    def for_language(self, language: str) -> Scorer | None:
        scorer = self._scorer.for_language(language)
        if scorer is None:
            return None
        return self._routes.get(id(scorer)) or self._routes.setdefault(id(scorer), CachingScorer(scorer, self._cache))

    def batches(self, turns: Iterable[Turn]) -> Iterator[Batch]:
        turns = list(turns)
        chunks = list(self.tokenizer.chunks(turns))
        growing = self._growing(turns, chunks)
        whole, extended = [], []
        for chunk in chunks:
            key = self._key(chunk.ids)
            if (logits := self._cache.logits.get(key)) is not None:
                if id(chunk) not in growing:
                    self._cache.pasts.take(key)
                yield _alone(chunk, logits)
            elif id(chunk) in growing:
                extended.append(chunk)
            else:
                whole.append(chunk)
        yield from self._extend(extended)
        yield from self._run(whole)

    def _growing(self, turns: list[Turn], chunks: list[Chunk]) -> set[int]:
        """The `id` of each conversation's last chunk. Only in a dialogue does a later turn join it."""
        if self.tokenizer.layout != "dialogue":
            return set()
        conversations = {turn.row: turn.conversation for turn in turns}
        return set({conversations[chunk.scored[-1].row]: id(chunk) for chunk in chunks}.values())

    def _extend(self, chunks: list[Chunk]) -> Iterator[Batch]:
        starts = list(map(self._start, chunks))
        jobs = [(chunk.ids[seen:], past) for chunk, (seen, _, past) in zip(chunks, starts, strict=True)]
        for chunk, (_, earlier, _), (new, past) in zip(chunks, starts, self.engine.extend_many(jobs), strict=True):
            key, logits = self._key(chunk.ids), np.concatenate([*earlier, new])
            self._cache.logits.put(key, logits, logits.nbytes)
            self._cache.pasts.put(key, (len(chunk.ids), [logits], past), logits.nbytes + self.engine.cache_bytes(past))
            yield _alone(chunk, logits)

    def _start(self, chunk: Chunk) -> tuple[int, list[np.ndarray], object]:
        """The longest beginning that is cached: its number of tokens, its logits, and its keys and values."""
        found = (self._cache.pasts.take(self._key(chunk.ids[: turn.stop])) for turn in reversed(chunk.scored[:-1]))
        return next(filter(None, found), (0, [], None))

    def _run(self, chunks: list[Chunk]) -> Iterator[Batch]:
        for batch in self.engine.run(chunks):
            for row, logits in zip(batch[0], batch[1], strict=True):
                parts = np.split(logits, np.cumsum([chunk.slots for chunk in row]))
                for chunk, own in zip(row, parts, strict=False):  # the last part is padding
                    self._cache.logits.put(self._key(chunk.ids), own.copy(), own.nbytes)
            yield batch

    def _key(self, ids: list[int]) -> Hashable:
        return id(self.engine), blake2b(array("i", ids), digest_size=16).digest()


def _alone(chunk: Chunk, logits: np.ndarray) -> Batch:
    return [[chunk]], logits[None], np.empty(0)
