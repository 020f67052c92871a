"""The shared buffer: a Redis stream for each shard. streams.lua holds what runs inside Redis."""

import secrets
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from threading import Lock
from typing import Any, Literal

from redis import RedisError
from redis.commands.core import Script

from ingest.buffers.protocol import Aside, Batch, BufferUnavailable
from ingest.buffers.sqlite import BATCH_BYTES, BATCH_ENTRIES
from raah import redis_server

# Part of the stored format: a project's hits must all pass through one shard.
SHARDS = 4
LEASE_MS = 5000


class LeaseLost(Exception):
    """Another writer has the shard now, or may have had it meanwhile."""


class _Group:
    """Hits that go to Redis together."""

    __slots__ = ("arguments", "fault", "sent")

    def __init__(self) -> None:
        self.arguments: list[int | bytes] = []
        self.sent = False
        self.fault = "The buffer cannot be written."


class RedisBuffer:
    """Anyone may append. To take batches, an instance must hold the shard's lease."""

    shards = SHARDS

    def __init__(self, limit_bytes: int) -> None:
        self._limit = limit_bytes
        self._holder = secrets.token_hex(8)
        self._prefix = redis_server.prefix()
        self._group = _Group()
        self._joining, self._sending = Lock(), Lock()

    def append(self, hits: Sequence[tuple[int, bytes]]) -> None:
        # Hits that come while others are on their way share the next round trip, and the next sync of Redis's log.
        with self._joining:
            group = self._group
            for project, hit in hits:
                group.arguments += (project % SHARDS, hit)
        with self._sending:
            if not group.sent:
                with self._joining:
                    group.sent, self._group = True, _Group()
                try:
                    self._append(group.arguments)
                    group.fault = ""
                except BufferUnavailable as error:
                    group.fault = str(error)
        if group.fault:
            raise BufferUnavailable(group.fault)

    def check(self) -> int:
        self._append([])
        return self.waiting()

    def waiting(self) -> int:
        return int(self._call("count", SHARDS))

    def sync(self) -> None:
        """Redis syncs its own log."""

    def take(self, shard: int) -> Batch | None:
        reply = self._call("take", shard, self._holder, secrets.token_hex(16), BATCH_ENTRIES, BATCH_BYTES)
        if not reply:
            return None
        number, token, full, *entries = reply
        return Batch(int(number), token.decode(), entries, bool(full), partial(self._once, shard, token))

    def finish(self, shard: int, batch: Batch) -> None:
        self._call("finish", shard, self._holder, batch.token)

    def set_aside(self, entries: list[bytes], reason: str) -> None:
        self._call("set_aside", self._limit, reason, *entries)

    def set_aside_count(self) -> int:
        try:
            return redis_server.client().xlen(f"{self._prefix}aside")
        except RedisError as error:
            raise BufferUnavailable(f"Redis cannot be used: {error}") from error

    def read_aside(self, after: str, count: int) -> list[Aside]:
        entries = self._call("read_aside", after, count)
        return [Aside(id.decode(), hit, reason.decode()) for id, (_, reason, _, hit) in entries]

    def release_aside(self, ids: Sequence[str], again: Sequence[tuple[int, bytes]]) -> None:
        hits = (part for project, hit in again for part in (project % SHARDS, hit))
        self._call("release_aside", " ".join(ids), *hits)

    def close(self) -> None:
        """The process's other buffers share its connections."""

    def lease(self, shard: int, how: Literal["free", "own", "any"]) -> bool:
        """Takes the shard if it is free, keeps it if it is this instance's own, or seizes it from anyone."""
        return bool(self._call("lease", shard, self._holder, LEASE_MS, how))

    def release(self, shard: int) -> None:
        self._call("release", shard, self._holder)

    def enrol(self, ms: int = LEASE_MS) -> int:
        """Counts this instance among the writers for a while, and returns their number."""
        return int(self._call("enrol", self._holder, ms))

    def another(self) -> "RedisBuffer":
        """The same buffer, for a holder that has never had a lease."""
        return RedisBuffer(self._limit)

    def _once(self, shard: int, token: bytes, step: str, action: Callable[[], None]) -> None:
        # ClickHouse remembers only the latest tokens, and other shards go on using new ones while this batch waits.
        if not self._call("is_done", shard, self._holder, step):
            action()
            self._call("mark_done", shard, token, step)

    def _append(self, arguments: list[int | bytes]) -> None:
        if not self._call("append", self._limit, *arguments, even_if_full=False):
            raise BufferUnavailable(f"The buffer is full: it holds {self._limit >> 20} MB (RAAH_BUFFER_MB).")

    def _call(self, operation: str, *arguments: int | str | bytes, even_if_full: bool = True) -> Any:
        try:
            return _script(even_if_full)(args=(self._prefix, operation, *arguments))
        except RedisError as error:
            if "LOST" in str(error).split():
                raise LeaseLost from None
            raise BufferUnavailable(f"Redis cannot be used: {error}") from error


@cache
def _script(even_if_full: bool) -> Script:
    """Writers must go on when Redis is out of memory, since only they can free it."""
    source = Path(__file__).with_suffix(".lua").read_text()
    return redis_server.client().register_script(f"#!lua{' flags=allow-oom' * even_if_full}\n{source}")
