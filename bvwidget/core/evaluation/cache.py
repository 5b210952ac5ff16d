"""A cache bounded in bytes, safe to share between threads."""

import copy
import threading
from collections.abc import Callable, Hashable
from dataclasses import is_dataclass
from typing import Any

import numpy as np
from cachetools import LRUCache

#: Bytes counted for each object and key, besides the arrays that they hold.
OVERHEAD = 300


def size_of(value: Any) -> int:
    """The bytes held by arrays, and by tuples, lists and dataclasses of them."""
    if isinstance(value, np.ndarray):
        return value.nbytes + OVERHEAD
    if isinstance(value, tuple | list):
        return OVERHEAD + sum(map(size_of, value))
    if is_dataclass(value):
        return OVERHEAD + sum(map(size_of, vars(value).values()))
    return 40


class Cache:
    """An LRU cache. Keys are immutable, so nothing is ever invalidated."""

    def __init__(self, max_bytes: int) -> None:
        self._entries: LRUCache = LRUCache(max_bytes, getsizeof=lambda entry: entry[1])
        self._lock = threading.Lock()
        self._scope: Hashable = None

    def scoped(self, scope: Hashable) -> Cache:
        """Return a view of the same store whose keys cannot collide with another scope's."""
        scoped = copy.copy(self)
        scoped._scope = scope
        return scoped

    @property
    def bytes(self) -> int:
        return int(self._entries.currsize)

    def get(self, key: Hashable) -> Any:
        """The entry, or None."""
        with self._lock:
            entry = self._entries.get((self._scope, key))
        return None if entry is None else entry[0]

    def put[T](self, key: Hashable, value: T, size: int | None = None) -> T:
        """Store a value, unless it is over a quarter of the cache's size, and return it."""
        size = size_of(value) if size is None else size
        if size <= self._entries.maxsize / 4:
            with self._lock:
                self._entries[self._scope, key] = value, size
        return value

    def remember[T](self, key: Hashable, compute: Callable[[], T], size: int | None = None) -> T:
        """Return the entry, computing and storing it if it is missing. None is not stored."""
        value = self.get(key)
        if value is None and (value := compute()) is not None:
            self.put(key, value, size)
        return value

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
