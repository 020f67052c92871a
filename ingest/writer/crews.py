"""Who runs the writers: this process alone for the embedded buffer, or all writer processes together for Redis."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from threading import Lock
from typing import Protocol

from django.conf import settings

from ingest.buffers import Buffer, embedded_path, get_buffer, open_embedded
from ingest.writer.loop import Writer

Turn = Callable[[], float]


class Crew(Protocol):
    def loops(self) -> dict[str, Turn]:
        """What a process that writes must keep running, each on its own thread."""

    def stopped(self) -> AbstractContextManager[None]:
        """Stores all that has been accepted so far, and then lets no writer anywhere write. Ingest goes on.

        Afterwards the writers load their memory anew.
        """

    def leave(self) -> None:
        """Call once the loops have ended."""


class SoleWriter:
    def __init__(self, buffer: Buffer) -> None:
        self._buffer = buffer
        self._writer = Writer(buffer)
        self._turn, self._queue = Lock(), Lock()

    def loops(self) -> dict[str, Turn]:
        return {"writer": self._write}

    @contextmanager
    def stopped(self) -> Iterator[None]:
        with self._queue, self._turn:
            try:
                self._writer.drain()
                yield
            finally:
                self._writer = Writer(self._buffer)

    def leave(self) -> None:
        if not self._queue.locked():
            self._write()

    def _write(self) -> float:
        if self._queue.locked():
            return 0.05
        with self._turn:
            return self._writer.turn()


@cache
def get_crew() -> Crew:
    if settings.RAAH_REDIS_URL:
        from ingest.writer.sharing import SharedWriters

        return SharedWriters()
    return SoleWriter(get_buffer())


def store_leftovers() -> None:
    """Stores what the embedded buffer still held when the installation moved to Redis."""
    if settings.RAAH_REDIS_URL and embedded_path().exists():
        buffer = open_embedded()
        Writer(buffer).drain()
        is_empty = not buffer.check() and not buffer.set_aside_count()
        buffer.close()
        if is_empty:
            embedded_path().unlink()
