"""Holds an import's hits on disk, and gives them back in order of time."""

import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from django.conf import settings

from ingest.hit import Hit, encode_hit

# A hit's time, its seq, and the hit; or the same for a row of daily totals
Entry = tuple[int, int, bytes]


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

    def fill(self, chunks: Iterable[list[Entry]]) -> int:
        """Returns the number of hits."""
        self.path.unlink(missing_ok=True)
        with closing(sqlite3.connect(self.path)) as db, db:
            db.executescript("PRAGMA journal_mode = OFF; CREATE TABLE hits (time INTEGER, seq INTEGER, hit BLOB)")
            for chunk in chunks:
                db.executemany("INSERT INTO hits VALUES (?, ?, ?)", chunk)
            return db.total_changes

    def batches(self, size: int) -> Iterator[list[bytes]]:
        with closing(sqlite3.connect(f"{self.path.as_uri()}?mode=ro", uri=True)) as db:
            cursor = db.execute("SELECT hit FROM hits ORDER BY time, seq, rowid")
            while rows := cursor.fetchmany(size):
                yield [row[0] for row in rows]

    def remove(self) -> None:
        self.upload.unlink(missing_ok=True)
        self.path.unlink(missing_ok=True)
