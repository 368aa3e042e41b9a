"""A chat that is labelled as it happens."""

import threading
import weakref
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from emoberta_cnn.data.languages import LanguageTracker
from emoberta_cnn.inference.cache import ByteCache
from emoberta_cnn.inference.prediction import Prediction, predictions, read_turns
from emoberta_cnn.inference.scoring import Scorer, Scores
from tokenization_emoberta_cnn import Dialogue, Turn


class LiveChat:
    """Gives each turn the scores that `predict` would, and keeps no more than one chunk of the past.

    In the `dialogue` layout only the new turn is encoded, while the chunk's keys and values are in `pasts`, which all
    chats share. If others have pushed them out, the chunk is encoded again. Chats may share one model across threads.
    """

    def __init__(self, scorer: Scorer, pasts: ByteCache, history: Iterable[Any] = ()) -> None:
        self._scorer, self._pasts, self._lock = scorer, pasts, threading.Lock()
        self._languages = LanguageTracker(scorer.language)
        self._contexts: dict[int, Context] = {}  # for each model that has had a turn
        for turn in read_turns(history):
            if turn.text.strip():
                self._append(turn._replace(row=None))

    def add(self, text: str, speaker: Hashable = None) -> Prediction:
        """Label the next turn."""
        if not isinstance(text, str):
            raise TypeError(f"text must be a string, not {type(text).__name__}")
        if not text.strip():
            return Prediction(speaker, text)
        turn = Turn(0, 0, speaker, text)
        with self._lock:
            return next(predictions([turn], self._append(turn)))

    def _append(self, turn: Turn) -> Scores:
        language = self._languages.add(turn.speaker, turn.text)
        scorer = self._scorer.for_language(language)
        scores = Scores.empty((scorer or self._scorer).scheme, 1)
        scores.languages[0] = language
        if scorer:
            if id(scorer) not in self._contexts:
                self._contexts[id(scorer)] = Context(scorer, self._pasts)
            self._contexts[id(scorer)].append(turn, scores)
        return scores


class Context:
    """What one model keeps of a live chat."""

    def __init__(self, scorer: Scorer, pasts: ByteCache) -> None:
        self._scorer, self._pasts, self._key = scorer, pasts, object()
        weakref.finalize(self, pasts.discard, self._key)
        self._dialogue = Dialogue(scorer.tokenizer, scorer.tokenizer.model_max_length)
        self._past: list[Turn] = []  # for the other layouts
        self._spellings: dict[Hashable, Hashable] = {}

    def append(self, turn: Turn, scores: Scores) -> None:
        """Fills the one line of `scores`, unless the turn is only context."""
        scorer, tokenizer = self._scorer, self._scorer.tokenizer
        turn = turn._replace(speaker=tokenizer.identify(turn.speaker, self._spellings))
        if tokenizer.layout != "dialogue":
            del self._past[: -tokenizer.model_max_length if tokenizer.layout == "window" else None]
            if turn.row is not None:
                list(scorer.fill(scores, [*self._past, turn]))
            self._past.append(turn._replace(row=None))
            return
        passages = []
        for body in tokenizer.passages(turn.speaker, tokenizer.encode_long(turn.text), tokenizer.model_max_length):
            self._dialogue.add(turn.speaker, body, turn.row)
            if turn.row is not None:
                passages.append(self._extend())
        if passages:
            scores.probabilities[0] = scorer.scheme.strongest(passages)
            scores.cut[0] = self._dialogue.chunk.scored[-1].cut

    def _extend(self) -> np.ndarray:
        chunk, engine = self._dialogue.chunk, self._scorer.engine
        cached = self._pasts.take(self._key)  # so that an interrupted pass leaves no half of a cache
        _, seen, cache = cached if cached and cached[0] is chunk else (None, 0, None)
        logits, cache = engine.extend(chunk.ids[seen:], cache)
        self._pasts.put(self._key, (chunk, len(chunk.ids), cache), engine.cache_bytes(cache))
        return self._scorer.scheme.probabilities(logits[-1])
