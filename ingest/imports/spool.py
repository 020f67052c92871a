"""Holds an import's hits on disk, and gives them back in groups that have nothing to do with each other.

A group is a visitor's hits, in order of time, so its visits can be forgotten once it is stored. The few visitors that
share a view with another, as across midnight, are one group together.
"""

import secrets
import sqlite3
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

from django.conf import settings

from ingest.hit import Hit, decode_head, encode_hit
from raah.days import day_at

# A hit's time, its seq, and the hit; or the same for a row of daily totals
Entry = tuple[int, int, bytes]

_SCHEMA = """
PRAGMA page_size = 32768;
PRAGMA journal_mode = OFF;
PRAGMA threads = 2;
CREATE TABLE hits (time INTEGER, seq INTEGER, hit BLOB, grp INTEGER, view INTEGER);
"""
_ROW = "(?, ?, ?, ?, ?)"
_STATEMENT_ROWS = 100  # One statement for each would take twice as long.
_TANGLE = """
WITH shared AS MATERIALIZED (SELECT view FROM hits WHERE view GROUP BY view HAVING min(grp) < max(grp))
UPDATE hits SET grp = 0 WHERE grp IN (SELECT grp FROM hits WHERE view IN shared)
"""


def entry_of(hit: Hit) -> Entry:
    return hit.time, hit.seq or 0, encode_hit(hit)


def work_folder() -> Path:
    folder: Path = settings.RAAH_DATA_DIR / "imports"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def work_file(suffix: str, name: str = "") -> Path:
    return work_folder() / f"{name or secrets.token_hex(8)}{suffix}"


class Spool:
    def __init__(self, name: str = "") -> None:
        self.path = work_file(".sqlite3", name)
        self.name = self.path.stem
        self.upload = self.path.with_suffix(".upload")  # the file to fill it from, if a job is to do that

    def fill(self, chunks: Iterable[list[Entry]], of_hits: bool) -> int:
        """Returns the number of entries."""
        self.path.unlink(missing_ok=True)
        with closing(sqlite3.connect(self.path)) as db, db:
            db.executescript(_SCHEMA)
            for chunk in chunks:
                rows = list(map(_with_keys, chunk)) if of_hits else [(*entry, 0, 0) for entry in chunk]
                for start in range(0, len(rows), _STATEMENT_ROWS):
                    some = rows[start : start + _STATEMENT_ROWS]
                    db.execute(f"INSERT INTO hits VALUES {', '.join([_ROW] * len(some))}", list(chain(*some)))
            count = db.total_changes
            db.execute(_TANGLE)
            return count

    def slices(self, size: int) -> Iterator[tuple[list[bytes], bool]]:
        """Runs of about `size` entries, each with whether its groups end in it."""
        with closing(sqlite3.connect(f"{self.path.as_uri()}?mode=ro", uri=True)) as db:
            # In a spool that an earlier release left, all is one group.
            has_groups = db.execute("SELECT 1 FROM pragma_table_info('hits') WHERE name = 'grp'").fetchone()
            group = "grp" if has_groups else "0"
            cursor = db.execute(f"SELECT {group}, hit FROM hits ORDER BY 1, time, seq, rowid")
            rows: list[tuple[int, bytes]] = []
            while more := cursor.fetchmany(size):
                rows += more
                # The last group may go on, and waits for the next run unless it fills this one.
                ended = bisect_left(rows, (rows[-1][0],))
                yield [row[1] for row in rows[: ended or len(rows)]], ended > 0
                del rows[: ended or len(rows)]
            if rows:
                yield [row[1] for row in rows], True

    def remove(self) -> None:
        self.upload.unlink(missing_ok=True)
        self.path.unlink(missing_ok=True)


def _with_keys(entry: Entry) -> tuple[int, int, bytes, int, int]:
    """The day comes first, so that an insert covers few. Where the cut keys are equal by chance, groups only merge."""
    head = decode_head(entry[2])
    return *entry, day_at(head.zone, head.time).number << 40 | head.visitor >> 24, head.view and head.view >> 1 | 1
