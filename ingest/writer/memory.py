"""A bounded cache of the writer's states, over the table that holds them all."""

from collections.abc import Iterable
from itertools import count
from operator import attrgetter

from rbloom import Bloom

from ingest.writer.states import State, decode_state, encode_state
from raah.store import memory as table

GENERATION_BYTES = 4 << 20
_ENTRY_OVERHEAD = 130
_LOOKUP_KEYS = 5000
# 10 MB, with four bits for a key, each of which costs a cache miss. At 8 million keys, one new key in a hundred is
# taken for a stored one, which costs a look-up and changes no figure.
_FILTER = (14_000_000, 1 / 16)
_project = attrgetter("project")


class Memory:
    def __init__(self, origin: int) -> None:
        self._origin = origin
        self._young: dict[int, bytes] = {}
        self._old: dict[int, bytes] = {}
        self._young_bytes = 0
        # Most keys are new, and this tells so without a look-up.
        self._known = Bloom(*_FILTER)

    def recall(self, keys: Iterable[int], batch: int) -> dict[int, bytes]:
        found, missing = {}, []
        for key in filter(self._known.__contains__, keys):
            if state := self._young.get(key) or self._old.get(key):
                found[key] = state
            else:
                missing.append(key)
        for start in range(0, len(missing), _LOOKUP_KEYS):
            found |= table.load(self._origin, batch, missing[start : start + _LOOKUP_KEYS])
        return found

    def _keep(self, states: dict[int, bytes]) -> dict[int, bytes]:
        """Caches states, and returns those that had to make room."""
        self._known.update(states)
        self._young |= states
        self._young_bytes += sum(map(len, states.values())) + _ENTRY_OVERHEAD * len(states)
        if self._young_bytes < GENERATION_BYTES:
            return {}
        evicted, self._old, self._young, self._young_bytes = self._old, self._young, {}, 0
        return evicted


class Draft:
    """The states as one batch finds and changes them. A batch that fails leaves no trace in the memory."""

    def __init__(self, memory: Memory, batch: int) -> None:
        self.batch = batch
        self.numbers = count(batch << 32)  # for new keys; a replay draws the same ones
        self.changed: dict[int, bytes] = {}
        self.projects: dict[int, int] = {}  # of those states
        self._memory = memory
        self._asked: set[int] = set()
        self._found: dict[int, bytes] = {}

    def fetch(self, keys: set[int]) -> None:
        """One look-up for many keys costs less than several for few."""
        if new := keys - self._asked:
            self._asked |= new
            self._found |= self._memory.recall(new, self.batch)

    def recall(self, keys: set[int]) -> dict[int, State]:
        self.fetch(keys)
        known = (self._found.keys() & keys) | (self.changed.keys() & keys)
        return {key: decode_state(self.changed.get(key) or self._found[key]) for key in known}

    def change(self, states: dict[int, State]) -> None:
        self.changed.update(zip(states, map(encode_state, states.values()), strict=True))
        self.projects.update(zip(states, map(_project, states.values()), strict=True))


class LiveMemory(Memory):
    """Stores every state with its batch, so that a restart or another writer goes on from there."""

    def __init__(self, shard: int, shards: int) -> None:
        super().__init__(origin=0)
        for keys in table.live_keys(shard, shards):
            self._known.update(keys)

    def save(self, draft: Draft, token: str) -> None:
        if draft.changed:
            table.save(0, draft.batch, draft.changed, draft.projects.values(), token)

    def commit(self, saved: dict[int, bytes]) -> None:
        """Call once the batch is finished: until then it may be replayed, and must find the states before it."""
        self._keep(saved)


class ImportMemory(Memory):
    """Stores only what does not fit, since an interrupted import starts again."""

    def __init__(self, origin: int, project: int) -> None:
        super().__init__(origin)
        self._project = project
        self._spilled = False

    def save(self, draft: Draft) -> None:
        if evicted := self._keep(draft.changed):
            self._spilled = True
            table.save(self._origin, draft.batch, evicted, [self._project] * len(evicted))

    def close(self) -> None:
        if self._spilled:
            table.forget(self._origin)
