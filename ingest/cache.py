from collections.abc import Callable
from sys import getsizeof
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")

_SLOT_BYTES = 100


class Cache(dict[K, V]):
    """Remembers a function's results within a budget of memory: `cache[key]` is `compute(key)`.

    A hit is one look-up in a dict. When half the budget is spent, the entries become the old generation, from which
    those still in use move back. Entries are weighed, since senders choose how long the keys are.
    """

    def __init__(self, compute: Callable[[K], V], megabytes: float) -> None:
        self._compute = compute
        self._budget = self._room = int(megabytes * 2**20 / 2)
        self._old: dict[K, V] = {}

    def __missing__(self, key: K) -> V:
        value = self._old.get(key)
        if value is None:
            value = self._compute(key)
        weight = _SLOT_BYTES + _weigh(key) + _weigh(value)
        if weight * 16 > self._budget:
            return value
        self._room -= weight
        if self._room < 0:
            self._old, self._room = self.copy(), self._budget - weight
            self.clear()
        self[key] = value
        return value


def _weigh(thing: object) -> int:
    if not isinstance(thing, tuple):
        return getsizeof(thing)
    weight = 40 + 8 * len(thing)
    for part in thing:
        if part:
            weight += part.__sizeof__() if type(part) is str else _weigh(part)
    return weight
