"""Reads a file's pieces on every core."""

import multiprocessing
import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ingest.imports.spool import Entry
from raah.orphans import end_with_parent

WORKERS = min(os.cpu_count() or 1, 4)
NAMED_BAD_ROWS = 100
UNREADABLE = "unreadable"

P = TypeVar("P")


@dataclass
class Block:
    """What came of a run of rows. Each is either an entry or skipped."""

    file: str
    entries: list[Entry] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    dropped: Counter[str] = field(default_factory=Counter)  # events of rows that are kept
    faults: list[str] = field(default_factory=list)

    def bad(self, line: int, reason: object) -> None:
        self.skipped[UNREADABLE] += 1
        if len(self.faults) < NAMED_BAD_ROWS:
            self.faults.append(f"{self.file}, line {line}: {reason}")


def read_all(read: Callable[[P], Block], pieces: Iterable[P], workers: int) -> Iterator[Block]:
    """With one worker it stays in this process, as it must in a server, whose threads make a fork unsafe."""
    if workers == 1:
        yield from map(read, pieces)
        return
    # Forked, since each worker would otherwise spend seconds on starting Django.
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker, (read,)) as pool:
        under_way: deque[Future[Block]] = deque()
        for piece in pieces:
            under_way.append(pool.submit(_work, piece))
            if len(under_way) > 2 * workers:
                yield under_way.popleft().result()
        for future in under_way:
            yield future.result()


_read: Callable[[Any], Block]


def _start_worker(read: Callable[[Any], Block]) -> None:
    global _read
    _read = read
    end_with_parent()


def _work(piece: object) -> Block:
    return _read(piece)
