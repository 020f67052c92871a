"""The properties in Umami's event_data.csv, kept on disk until their events are read."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress

import msgspec

from ingest import wire
from ingest.imports.blocks import Block
from ingest.imports.files.cells import text_in
from ingest.imports.files.sheets import Layout, Sheet
from ingest.imports.files.unpacking import Advance, Member
from ingest.imports.spool import work_file
from ingest.steps.events import MAX_NAME, MAX_PROP_VALUE, MAX_PROPS
from ingest.steps.labels import clean

_LAYOUT = Layout(["event_id", "string_value"], "Import it as Umami exported it, or leave it out.")
_NUMBER, _BOOLEAN = "2", "3"
_DECIMAL = re.compile(r"(-?\d+)[.,](\d*?)0*")


class EventData:
    def __init__(self) -> None:
        self._path = work_file(".properties")
        self._filled = False
        self._db: sqlite3.Connection | None = None

    def fill(self, member: Member, advance: Advance) -> Iterator[Block]:
        """The blocks hold only the rows that cannot be read."""
        with member.open() as file:
            if not file.read(100).strip():  # as Umami exports it for a site with no properties
                return
        sheet = Sheet(member, _LAYOUT)
        key = "event_key" if "event_key" in sheet.columns else "data_key"
        if key not in sheet.columns:
            raise sheet.fault(1, f"The header lacks {key}. {_LAYOUT.advice}")
        pick = sheet.picker("event_id", key, "string_value", "number_value", "date_value", "data_type")
        with closing(sqlite3.connect(self._path)) as db, db:
            db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; CREATE TABLE data (id, key, value)")
            for piece in sheet.pieces(advance):
                block = Block(sheet.name)
                rows = (_property(*map(text_in, pick(row))) for _, row in sheet.rows(piece, block.bad))
                db.executemany("INSERT INTO data VALUES (?, ?, ?)", (row for row in rows if all(row)))
                yield block
            db.execute("CREATE INDEX by_event ON data (id)")
        self._filled = True

    def custom(self, event_id: str, name: str) -> wire.Custom:
        if not self._filled:
            return wire.Custom(name=name)
        # Opened by the process that reads, since a connection must not cross a fork.
        self._db = self._db or sqlite3.connect(self._path)
        props = dict(self._db.execute("SELECT key, value FROM data WHERE id = ? LIMIT ?", (event_id, 2 * MAX_PROPS)))
        event = wire.Custom(name=name, props=props)
        if "revenue" in props:
            with suppress(msgspec.ValidationError):
                revenue = {"amount": props["revenue"], "currency": props.get("currency")}
                event.revenue = msgspec.convert(revenue, wire.Revenue)
        return event

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._path.unlink(missing_ok=True)


def _property(event_id: str, key: str, text: str, number: str, day: str, kind: str) -> tuple[str, str, str]:
    kind = kind[:1]  # A spreadsheet may have made 2.0 of it.
    if kind == _NUMBER:
        text = text or number
        # Umami writes 3 as 3.0000.
        if decimal := _DECIMAL.fullmatch(text[:MAX_PROP_VALUE]):
            text = f"{decimal[1]}.{decimal[2]}".removesuffix(".")
    elif kind == _BOOLEAN:
        text = text.lower()
    return event_id, clean(key, MAX_NAME), clean(text or day, MAX_PROP_VALUE)
