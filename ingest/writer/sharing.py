"""Writer processes share the shards of the Redis buffer, each under a lease that must be renewed.

A writer whose lease has lapsed can neither take, insert nor finish a batch. Its successor replays the unfinished one.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from math import ceil
from threading import Event, Thread
from typing import NamedTuple

from django.conf import settings

from ingest.buffers import BufferUnavailable
from ingest.buffers.streams import LEASE_MS, SHARDS, LeaseLost, RedisBuffer
from ingest.writer.crews import Turn
from ingest.writer.loop import Writer
from raah.errors import RaahError

log = logging.getLogger(__name__)

RENEWAL_SECONDS = LEASE_MS / 10_000


class _Tenure(NamedTuple):
    """One unbroken hold on a shard. What its writer remembers is true only for as long as it lasts."""

    buffer: RedisBuffer
    writer: Writer


class SharedWriters:
    def __init__(self) -> None:
        self._buffer = RedisBuffer(settings.RAAH_BUFFER_MB << 20)
        self._tenures: dict[int, _Tenure] = {}

    def loops(self) -> dict[str, Turn]:
        writers = {f"writer of shard {shard}": partial(self._write, shard) for shard in range(SHARDS)}
        return {"lease keeper": self._keep_leases, **writers}

    @contextmanager
    def stopped(self) -> Iterator[None]:
        buffer, over = self._buffer.another(), Event()

        def renew() -> bool:
            held = [buffer.lease(shard, "own") for shard in range(SHARDS)]
            return all(held)

        def keep() -> None:
            while not over.wait(RENEWAL_SECONDS):
                with suppress(BufferUnavailable):
                    renew()

        try:
            for shard in range(SHARDS):
                buffer.lease(shard, "any")
            Thread(target=keep, name="seized-leases", daemon=True).start()
            for shard in range(SHARDS):
                Writer(buffer, shard).drain()
            yield
            if not renew():
                raise LeaseLost
        except LeaseLost:
            raise RaahError("The writers could not be kept waiting, since Redis was away. Try again.") from None
        finally:
            over.set()
            for shard in range(SHARDS):
                buffer.release(shard)

    def leave(self) -> None:
        self._buffer.enrol(0)
        for shard in list(self._tenures):
            self._tenures.pop(shard).buffer.release(shard)

    def _keep_leases(self) -> float:
        """Renews what this process holds, and gives up or takes shards until it has its share."""
        share = ceil(SHARDS / self._buffer.enrol())
        for shard, tenure in list(self._tenures.items()):
            if len(self._tenures) > share:
                self._tenures.pop(shard).buffer.release(shard)
                log.info("Shard %d is left to another writer.", shard)
            elif not tenure.buffer.lease(shard, "own"):
                del self._tenures[shard]
                log.info("The lease on shard %d has ended.", shard)
        for shard in range(SHARDS):
            if len(self._tenures) < share and shard not in self._tenures:
                buffer = self._buffer.another()
                if buffer.lease(shard, "free"):
                    self._tenures[shard] = _Tenure(buffer, Writer(buffer, shard))
                    log.info("This process now writes shard %d.", shard)
        return RENEWAL_SECONDS

    def _write(self, shard: int) -> float:
        if tenure := self._tenures.get(shard):
            with suppress(LeaseLost):
                return tenure.writer.turn()
        return 0.1
