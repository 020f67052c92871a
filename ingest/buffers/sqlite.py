"""The embedded buffer: one SQLite file, open in one process."""

import os
import secrets
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from ingest.buffers.protocol import Aside, Batch, BufferUnavailable

BATCH_ENTRIES = 10_000
BATCH_BYTES = 8 << 20
_READ_ENTRIES = 1000
# Each commit writes a whole page to the log, and most hits are a quarter of this.
PAGE_BYTES = 1024

_SCHEMA = f"""
PRAGMA page_size = {PAGE_BYTES};
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = FAST;
PRAGMA wal_autocheckpoint = 16384;
PRAGMA journal_size_limit = {32 << 20};
CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, hit BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS set_aside (hit BLOB NOT NULL, reason TEXT NOT NULL, at TEXT DEFAULT CURRENT_TIMESTAMP);
-- The latest batch. It is unfinished while last_id is above 0.
CREATE TABLE IF NOT EXISTS batch (one INTEGER PRIMARY KEY, number INTEGER, token TEXT, last_id INTEGER);
INSERT OR IGNORE INTO batch VALUES (1, 0, '', 0);
"""


class SqliteBuffer:
    shards = 1

    def __init__(self, path: Path, limit_bytes: int) -> None:
        self._db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._db.executescript(_SCHEMA)
        self._pages = limit_bytes // PAGE_BYTES
        self._limit_pages(self._pages)
        self._log = os.open(f"{path}-wal", os.O_RDONLY)
        self._lock = Lock()
        self._fault = ""
        self._unsynced = False

    def append(self, hits: Sequence[tuple[int, bytes]]) -> None:
        # One statement, since each one hands over the interpreter's lock.
        statement = "INSERT INTO entries (hit) VALUES (?)" + ",(?)" * (len(hits) - 1)
        try:
            with self._lock:
                self._db.execute(statement, [hit for _, hit in hits])
        except sqlite3.Error as error:
            self._fault = f"The buffer cannot be written: {error}."
            raise BufferUnavailable(self._fault) from error
        self._unsynced = True

    def check(self) -> int:
        if self._fault:
            self._probe()
        with self._lock:
            first, last = self._db.execute("SELECT (SELECT min(id) FROM entries), max(id) FROM entries").fetchone()
        return 0 if first is None else int(last - first + 1)

    def sync(self) -> None:
        if self._unsynced:
            self._unsynced = False
            os.fsync(self._log)

    def take(self, shard: int) -> Batch | None:
        with self._lock:
            number, token, last_id = self._db.execute("SELECT number, token, last_id FROM batch").fetchone()
            if not last_id:
                last_id = self._end_of_next_batch()
                if not last_id:
                    return None
                # From the clock, so that the numbers go on rising in a buffer that was started anew.
                number, token = max(number + 1, time.time_ns() // 1000), secrets.token_hex(16)
                self._db.execute("UPDATE batch SET number = ?, token = ?, last_id = ?", (number, token, last_id))
            first_id, full = self._db.execute(
                "SELECT (SELECT min(id) FROM entries), max(id) > ? FROM entries", (last_id,)
            ).fetchone()
        # ClickHouse must never hold a batch whose token a power cut could make us forget.
        os.fsync(self._log)
        entries: list[bytes] = []
        for start in range(first_id, last_id + 1, _READ_ENTRIES):
            entries += self._read(start, min(start + _READ_ENTRIES - 1, last_id))
        return Batch(number, token, entries, bool(full))

    def finish(self, shard: int, batch: Batch) -> None:
        with self._transaction():
            self._db.execute("DELETE FROM entries WHERE id <= (SELECT last_id FROM batch)")
            self._db.execute("UPDATE batch SET last_id = 0")
        with self._lock:
            if self._db.execute("PRAGMA freelist_count").fetchone()[0] * PAGE_BYTES > 4 * BATCH_BYTES:
                self._db.executescript(f"PRAGMA incremental_vacuum({2 * BATCH_BYTES // PAGE_BYTES})")

    def set_aside(self, entries: list[bytes], reason: str) -> None:
        rows = [(entry, reason) for entry in entries]
        with self._transaction():
            if self._db.execute("SELECT hit, reason FROM set_aside ORDER BY rowid DESC LIMIT 1").fetchone() == rows[-1]:
                return  # The batch is replayed after a kill, and a retry must not find it twice.
            # Even in a full buffer, or the batch that would make room could never be finished.
            self._limit_pages(2**31)
            try:
                self._db.executemany("INSERT INTO set_aside (hit, reason) VALUES (?, ?)", rows)
            finally:
                self._limit_pages(self._pages)

    def set_aside_count(self) -> int:
        with self._lock:
            return int(self._db.execute("SELECT count(*) FROM set_aside").fetchone()[0])

    def read_aside(self, after: str, count: int) -> list[Aside]:
        with self._lock:
            select = "SELECT rowid, hit, reason FROM set_aside WHERE rowid > ? ORDER BY rowid LIMIT ?"
            return [Aside(str(id), hit, reason) for id, hit, reason in self._db.execute(select, (int(after), count))]

    def release_aside(self, ids: Sequence[str], again: Sequence[tuple[int, bytes]]) -> None:
        with self._transaction():
            self._db.executemany("DELETE FROM set_aside WHERE rowid = ?", [(int(id),) for id in ids])
            self._db.executemany("INSERT INTO entries (hit) VALUES (?)", [(hit,) for _, hit in again])
        self._unsynced = True

    def close(self) -> None:
        with self._lock:
            self._db.close()
        os.close(self._log)

    def _read(self, first_id: int, last_id: int) -> Iterator[bytes]:
        # As one value: fetching row by row would hand over the interpreter's lock for each.
        with self._lock:
            (joined,) = self._db.execute(
                "SELECT group_concat(hex(hit)) FROM (SELECT hit FROM entries WHERE id BETWEEN ? AND ? ORDER BY id)",
                (first_id, last_id),
            ).fetchone()
        return map(bytes.fromhex, joined.split(","))

    def _limit_pages(self, pages: int) -> None:
        self._db.execute(f"PRAGMA max_page_count = {pages}")

    def _end_of_next_batch(self) -> int:
        for count in (BATCH_ENTRIES, BATCH_ENTRIES // 8, BATCH_ENTRIES // 64, 16):
            last_id, size = self._db.execute(
                "SELECT max(id), total(size) FROM (SELECT id, length(hit) AS size FROM entries ORDER BY id LIMIT ?)",
                (count,),
            ).fetchone()
            if size <= BATCH_BYTES:
                break
        return last_id or 0

    def _probe(self) -> None:
        """Finds out whether a fault is over, by a write that leaves nothing behind."""
        try:
            with self._transaction():
                row = self._db.execute("INSERT INTO set_aside VALUES (zeroblob(65536), '', '')").lastrowid
                self._db.execute("DELETE FROM set_aside WHERE rowid = ?", (row,))
        except sqlite3.Error as error:
            raise BufferUnavailable(self._fault) from error
        self._fault = ""

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._lock, self._db:
            self._db.execute("BEGIN")
            yield
