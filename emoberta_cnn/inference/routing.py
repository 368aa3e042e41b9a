"""The bundled English models hand turns in other languages to `multilingual`."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from emoberta_cnn.data.languages import ENGLISH, language_code
from emoberta_cnn.errors import InputError, log
from emoberta_cnn.inference.engines import open_scorer
from emoberta_cnn.inference.scoring import Scorer
from emoberta_cnn.inference.threads import limit_torch
from emoberta_cnn.models.store import MULTILINGUAL, ModelName, StoredModel, resolve

RETRY_SECONDS = 300  # so that a server outlives a lost connection, without waiting on it at every turn


class RoutingScorer(Scorer):
    """Opens the other model when a turn first needs it."""

    def __init__(self, english: Scorer, open_other: Callable[[], Scorer]) -> None:
        super().__init__(english.tokenizer, english.engine, english.scheme, english.language)
        self._open_other, self._lock = open_other, threading.Lock()
        self._other: Scorer | None = None
        self._next_try = time.monotonic()

    def for_language(self, language: str) -> Scorer | None:
        if language == ENGLISH:
            return self
        with self._lock:
            if self._other is None and time.monotonic() >= self._next_try:
                self._other = self._opened()
                self._next_try = time.monotonic() + RETRY_SECONDS
        return self._other

    def _opened(self) -> Scorer | None:
        try:
            other = self._open_other()
        except (OSError, InputError) as error:
            reason = str(error).partition("\n")[0]
            log.warning("Turns that are not English get no label: the %s model did not load. %s", MULTILINGUAL, reason)
            return None
        log.warning("Turns that are not English are labelled by the %s model.", MULTILINGUAL)
        return other


def open_routed(
    model: ModelName,
    engine: str = "auto",
    device: str | None = None,
    language: str | None = None,
    negative: Sequence[str] = (),
) -> Scorer:
    """A model as users get it. Only a bundled one is ever rerouted."""
    code = language_code(language) if language else None

    def opened(stored: StoredModel) -> Scorer:
        scorer = open_scorer(stored, engine, device)
        limit_torch()
        return replace(scorer, scheme=scorer.scheme.with_negative(negative), language=code)

    stored = resolve(model)
    if stored.bundled and stored.name != MULTILINGUAL:
        return RoutingScorer(opened(stored), lambda: opened(resolve(MULTILINGUAL)))
    return opened(stored)
