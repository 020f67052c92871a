"""A bounded cache of the writer's states, over the table that holds them all."""

from collections.abc import Iterable

from rbloom import Bloom

from ingest.writer.states import State, decode_state, encode_state
from raah.store import memory as table

GENERATION_BYTES = 12 << 20
_ENTRY_OVERHEAD = 130
_LOOKUP_KEYS = 5000
# 10 MB. Past this many keys the filter answers "maybe" more often, which costs look-ups and changes no figure.
FILTER_KEYS = 8_000_000


class Memory:
    """States stay encoded here, so a batch that fails leaves no trace of what it did to them."""

    def __init__(self, origin: int) -> None:
        self._origin = origin
        self._young: dict[int, bytes] = {}
        self._old: dict[int, bytes] = {}
        self._young_bytes = 0
        # Most keys are new, and this tells so without a look-up.
        self._stored = Bloom(FILTER_KEYS, 0.01)

    def recall(self, keys: Iterable[int], batch: int) -> dict[int, State]:
        found, missing = {}, []
        young, old, stored = self._young, self._old, self._stored
        for key in keys:
            if state := young.get(key) or old.get(key):
                found[key] = state
            elif key in stored:
                missing.append(key)
        for start in range(0, len(missing), _LOOKUP_KEYS):
            found |= table.load(self._origin, batch, missing[start : start + _LOOKUP_KEYS])
        return {key: decode_state(state) for key, state in found.items()}

    def _keep(self, states: dict[int, bytes]) -> dict[int, bytes]:
        """Caches states, and returns those that had to make room."""
        self._young |= states
        self._young_bytes += sum(map(len, states.values())) + _ENTRY_OVERHEAD * len(states)
        if self._young_bytes < GENERATION_BYTES:
            return {}
        evicted, self._old, self._young, self._young_bytes = self._old, self._young, {}, 0
        return evicted


class LiveMemory(Memory):
    """Stores every state with its batch, so that a restart or another writer goes on from there."""

    def __init__(self, shard: int, shards: int) -> None:
        super().__init__(origin=0)
        for keys in table.live_keys(shard, shards):
            self._stored.update(keys)

    def save(self, states: dict[int, State], batch: int, token: str) -> dict[int, bytes]:
        encoded = dict(zip(states, map(encode_state, states.values()), strict=True))
        if encoded:
            self._stored.update(encoded)
            table.save(0, batch, encoded, [state.project for state in states.values()], token)
        return encoded

    def commit(self, saved: dict[int, bytes]) -> None:
        """Call once the batch is finished: until then it may be replayed, and must find the states before it."""
        self._keep(saved)


class ImportMemory(Memory):
    """Stores only what does not fit, since an interrupted import starts again."""

    def __init__(self, origin: int, project: int) -> None:
        super().__init__(origin)
        self._project = project
        self._spilled = False

    def save(self, states: dict[int, State], batch: int) -> None:
        if evicted := self._keep(dict(zip(states, map(encode_state, states.values()), strict=True))):
            self._spilled = True
            self._stored.update(evicted)
            table.save(self._origin, batch, evicted, [self._project] * len(evicted))

    def close(self) -> None:
        if self._spilled:
            table.forget(self._origin)
