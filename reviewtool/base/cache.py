"""A thread-safe least-recently-used (LRU) cache."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Cache(Generic[K, V]):
    """An LRU cache whose `capacity` limits the total weight of its values, not their number.

    `weigh` gives a value's weight. The `least` most recently used values are never evicted.
    """

    def __init__(
        self, capacity: int, weigh: Callable[[V], int] = lambda _: 1, least: int = 1
    ) -> None:
        self._least = least
        self._room = capacity
        self._weigh = weigh
        self._entries: OrderedDict[K, tuple[V, int]] = OrderedDict()
        self._lock = Lock()

    def get(self, key: K) -> V | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: K, value: V) -> None:
        weight = self._weigh(value)
        with self._lock:
            if key in self._entries:
                self._room += self._entries.pop(key)[1]
            self._entries[key] = value, weight
            self._room -= weight
            while self._room < 0 and len(self._entries) > self._least:
                self._room += self._entries.popitem(last=False)[1][1]

    def get_or_make(self, key: K, make: Callable[[], V]) -> V:
        value = self.get(key)
        if value is None:
            self.put(key, value := make())
        return value

    def get_or_load(self, key: K, load: Callable[[], V | None]) -> V | None:
        """Return the cached value, or call `load` and cache its result. None is never cached."""
        if (value := self.get(key)) is None and (value := load()) is not None:
            self.put(key, value)
        return value
