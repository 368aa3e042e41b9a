"""A chat that is labelled as it happens."""

import threading
from collections.abc import Hashable, Iterable
from typing import Any

from emoberta_cnn.inference.prediction import Prediction, read_turns
from emoberta_cnn.inference.scoring import Scorer, softmax
from tokenization_emoberta_cnn import Dialogue, Turn


class LiveChat:
    """Gives each turn the scores that `predict` would, and keeps no more than one chunk of the past.

    In the `dialogue` layout only the new turn is encoded. Chats may share one model across threads.
    """

    def __init__(self, scorer: Scorer, history: Iterable[Any] = ()) -> None:
        self._scorer, self._lock = scorer, threading.Lock()
        self._dialogue = Dialogue(scorer.tokenizer, scorer.tokenizer.model_max_length)
        self._cached: tuple[Any, int, Any] = (None, 0, None)  # a chunk, how many of its tokens are cached, the cache
        self._past: list[Turn] = []  # for the other layouts
        for turn in read_turns(history):
            if turn.text.strip():
                self._remember(turn.speaker, turn.text)

    def add(self, text: str, speaker: Hashable = None) -> Prediction:
        if not isinstance(text, str):
            raise TypeError(f"text must be a string, not {type(text).__name__}")
        if not text.strip():
            return Prediction(speaker, text)
        with self._lock:
            self._remember(speaker, text)
            if self._scorer.tokenizer.layout == "dialogue":
                probabilities, cut = self._extend()
            else:
                scores = self._scorer.score([*self._past[:-1], self._past[-1]._replace(row=0)], 1)
                probabilities, cut = scores.probabilities[0], scores.cut[0]
        return Prediction.of(speaker, text, self._scorer.labels, probabilities, cut)

    def _remember(self, speaker: Hashable, text: str) -> None:
        tokenizer = self._scorer.tokenizer
        if tokenizer.layout == "dialogue":
            self._dialogue.add(speaker, tokenizer.encode_texts([text])[0], 0)
        else:
            self._past.append(Turn(None, 0, speaker, text))
            del self._past[: -tokenizer.model_max_length if tokenizer.layout == "window" else -1]

    def _extend(self) -> tuple[Any, bool]:
        chunk = self._dialogue.chunk
        _, seen, cache = self._cached if self._cached[0] is chunk else (None, 0, None)
        self._cached = (None, 0, None)  # an interrupted pass must not leave half a cache
        logits, cache = self._scorer.engine.extend(chunk.ids[seen:], cache)
        self._cached = (chunk, len(chunk.ids), cache)
        return softmax(logits), chunk.scored[-1].cut
