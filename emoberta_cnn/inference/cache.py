"""A cache with a bound in bytes."""

import threading
from collections.abc import Hashable
from operator import itemgetter
from typing import Any

from cachetools import LRUCache

from emoberta_cnn.errors import InputError

ENTRY_BYTES = 512  # a key, and the objects around a value


class ByteCache:
    """Drops what was used longest ago. Threads may share one."""

    def __init__(self, megabytes: float) -> None:
        if megabytes < 0:
            raise InputError(f"the cache's size must be 0 or more megabytes, not {megabytes}")
        self._entries: LRUCache = LRUCache(megabytes * 1e6, getsizeof=itemgetter(1))
        self._lock = threading.Lock()

    @property
    def size(self) -> float:
        return self._entries.currsize

    def put(self, key: Hashable, value: Any, size: int) -> None:
        if size + ENTRY_BYTES <= self._entries.maxsize:
            with self._lock:
                self._entries[key] = (value, size + ENTRY_BYTES)

    def get(self, key: Hashable) -> Any:
        with self._lock:
            return self._entries.get(key, [None])[0]

    def take(self, key: Hashable) -> Any:
        """Removes the value, so that the caller may change it."""
        with self._lock:
            return self._entries.pop(key, [None])[0]

    def discard(self, key: Hashable) -> None:
        """Never waits, so a finalizer may call it. If the cache is busy, the value goes in its turn."""
        if self._lock.acquire(blocking=False):
            try:
                self._entries.pop(key, None)
            finally:
                self._lock.release()
