"""The buffer holds accepted hits until the writer has stored them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from raah.errors import RaahError


class BufferUnavailable(RaahError):
    code = "buffer_unavailable"
    status = 503


def _always(step: str, action: Callable[[], None]) -> None:
    action()


class Batch(NamedTuple):
    number: int  # above that of every earlier batch of its shard
    token: str  # random, since a token that ClickHouse has seen makes it store nothing
    entries: list[bytes]
    full: bool  # more entries were waiting
    # Runs a named step of storing the batch, unless another writer has done it or has taken the batch over.
    once: Callable[[str, Callable[[], None]], None] = _always


class Aside(NamedTuple):
    id: str
    hit: bytes
    reason: str


class Buffer(Protocol):
    shards: int

    def append(self, hits: Sequence[tuple[int, bytes]]) -> None:
        """Takes hits, each with its project. Returns once all would survive a kill, or raises BufferUnavailable."""

    def check(self) -> int:
        """The number of hits that cannot be queried yet. Raises BufferUnavailable if `append` would."""

    def sync(self) -> None:
        """Makes what was appended survive a power cut."""

    def take(self, shard: int) -> Batch | None:
        """The shard's unfinished batch, exactly as it was first taken, or else a new one."""

    def finish(self, shard: int, batch: Batch) -> None:
        """Forgets a batch, all of which is stored or set aside."""

    def set_aside(self, entries: list[bytes], reason: str) -> None:
        """Keeps entries that can never be stored, for an operator to look at."""

    def set_aside_count(self) -> int: ...

    def read_aside(self, after: str, count: int) -> list[Aside]:
        """The oldest entries that were set aside, after an id or else after "0"."""

    def release_aside(self, ids: Sequence[str], again: Sequence[tuple[int, bytes]]) -> None:
        """Forgets entries that were set aside and, in the same step, appends hits."""

    def close(self) -> None: ...
