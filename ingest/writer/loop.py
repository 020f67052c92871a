"""Moves hits from the buffer to ClickHouse, exactly once.

Every step can be repeated: the buffer gives an unfinished batch again, the same batch builds the same rows, and
ClickHouse ignores an insert whose token it has seen.
"""

import logging
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import TypeVar

import msgspec

from ingest.buffers import Batch, Buffer
from ingest.hit import Head, decode_head, decode_hit, encode_hit
from ingest.writer.memory import Draft, LiveMemory
from ingest.writer.rows import Rows
from ingest.writer.visits import MISTAKES, SLICE_HITS, Assignment, fetch_ahead
from raah.days import date_of, day_at
from raah.store import freshness, ledger
from raah.store.connection import release_memory
from raah.store.ledger import DayKey
from raah.store.table import RowsRefused

log = logging.getLogger(__name__)

H = TypeVar("H", bound=Head)

PAUSE_SECONDS = 0.5
# The memory is loaded anew this often, which clears its filter of expired keys.
MEMORY_SECONDS = 6 * 3600
PROGRESS_SECONDS = 2
LARGE_BATCH = 1000
# Begins the reason of a batch that was set aside before any of it was stored, and so can be tried again.
UNTOUCHED = "Not stored: "


class Writer:
    def __init__(self, buffer: Buffer, shard: int = 0) -> None:
        self._buffer, self._shard = buffer, shard
        self._memory: LiveMemory | None = None
        self._memory_expires = self._progress_due = 0.0
        self._open_days: set[DayKey] = set()

    def turn(self) -> float:
        """Stores one batch, if there is one, and returns the seconds to wait before the next."""
        started, now = time.monotonic(), datetime.now(UTC)
        batch = self._buffer.take(self._shard)
        if batch is None:
            self._note_progress(now)
            return PAUSE_SECONDS / 5
        hits = self._store(batch)
        if hits:
            self._note_progress(datetime.fromtimestamp(hits[-1].time / 1000, UTC) if batch.full else now)
        return 0 if batch.full else max(0, started + PAUSE_SECONDS - time.monotonic())

    def drain(self) -> None:
        """Stores all that was buffered when it was called."""
        while batch := self._buffer.take(self._shard):
            self._store(batch)
            if not batch.full:
                break

    def _store(self, batch: Batch) -> list[Head]:
        memory, (heads, _) = self._loaded_memory(), _decode(decode_head, batch.entries)
        saved = self._write(batch, heads, memory)
        try:
            self._buffer.finish(self._shard, batch)
        except BaseException:
            self._memory = None  # Whether it is finished is not known, so only the table can be trusted.
            raise
        memory.commit(saved)
        if len(batch.entries) > LARGE_BATCH:
            release_memory()
        return heads

    def _write(self, batch: Batch, heads: list[Head], memory: LiveMemory) -> dict[int, bytes]:
        """Stores the batch or sets it aside, and returns the states that it saved."""
        draft, mark = Draft(memory, batch.number), UNTOUCHED
        try:
            fetch_ahead(heads, draft)
            rows, unusable = _assign(batch.entries, draft)
            days = rows.days()
            ledger.open_days(days - self._open_days)
            self._open_days |= days
            try:
                for table, text in rows.by_table.items():
                    batch.once(table.name, partial(table.insert, text, batch.token))
                    mark = ""
                    text.clear()
            finally:
                ledger.outdate(_finished(days, heads))
            memory.save(draft, batch.token)
        except (RowsRefused, *MISTAKES) as error:
            log.exception("A batch of %d requests cannot be stored, and is set aside.", len(batch.entries))
            batch.once("aside", partial(self._buffer.set_aside, batch.entries, mark + repr(error)[:500]))
            return {}
        if unusable:
            log.error("%d buffered requests cannot be used, and are set aside.", len(unusable))
            self._buffer.set_aside(unusable, "unusable")
        return draft.changed

    def _loaded_memory(self) -> LiveMemory:
        if self._memory is None or time.monotonic() > self._memory_expires:
            self._memory = None
            self._open_days.clear()
            self._memory = LiveMemory(self._shard, self._buffer.shards)
            self._memory_expires = time.monotonic() + MEMORY_SECONDS
        return self._memory

    def _note_progress(self, until: datetime) -> None:
        if time.monotonic() >= self._progress_due:
            self._progress_due = time.monotonic() + PROGRESS_SECONDS
            freshness.note_complete(self._shard, until)


def _assign(entries: list[bytes], draft: Draft) -> tuple[Rows, list[bytes]]:
    """The entries' rows, and the entries that cannot be used."""
    rows, unusable = Rows(origin=0), []
    for start in range(0, len(entries), SLICE_HITS):
        hits, unreadable = _decode(decode_hit, entries[start : start + SLICE_HITS])
        assignment = Assignment(hits, draft, rows)
        draft.change(assignment.changed)
        unusable += [*unreadable, *map(encode_hit, assignment.failed)]
    return rows, unusable


def _decode(decode: Callable[[bytes], H], entries: list[bytes]) -> tuple[list[H], list[bytes]]:
    decoded, unreadable = [], []
    for entry in entries:
        try:
            decoded.append(decode(entry))
        except msgspec.DecodeError:
            unreadable.append(entry)
    return decoded, unreadable


def _finished(days: set[DayKey], hits: list[Head]) -> list[DayKey]:
    """The days that are over, and so may have a summary."""
    now = time.time_ns() // 1_000_000
    today = {project: date_of(day_at(zone, now).number) for project, zone in {(h.project, h.zone) for h in hits}}
    return [day for day in days if day[2] < today[day[0]]]
