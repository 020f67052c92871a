"""Lays events out as the rows of raah.store.tables."""

# Adding tuples takes half the time of unpacking them.
# ruff: noqa: RUF005

from collections import defaultdict
from functools import lru_cache
from typing import Any

from msgspec import Raw, json
from msgspec.structs import astuple

from ingest.hit import Blocking, Custom, Error, Page, Request
from ingest.writer.states import Anchor, Traits, View, Visit
from raah.days import date_of
from raah.store.ledger import DayKey
from raah.store.table import Table
from raah.store.tables import ACTIONS, BLOCKING, ERRORS, REQUESTS, VIEWS, VITALS

Row = tuple[Any, ...]

# After `age`, these events' fields are their tables' own columns, in order.
_TABLES = {Request: REQUESTS, Blocking: BLOCKING, Error: ERRORS}
_PAGE_VIEW: Row = ("", {}, 0, "")
_NOT_MEASURED: Row = (None, "", {})
_encode_rows = json.Encoder().encode_lines


@lru_cache(maxsize=1024)
def _day_text(number: int) -> str:
    return date_of(number).isoformat()


class Rows:
    """One batch's rows."""

    def __init__(self, origin: int) -> None:
        self.origin = origin
        self.by_table: dict[Table, list[Any]] = defaultdict(list)  # runs of rows, as Table.insert would encode them
        self.size = 0  # of those runs, in bytes
        self._loose: dict[Table, list[Row]] = defaultdict(list)
        self._days: set[tuple[int, Table, int]] = set()

    def pack(self) -> None:
        """Call after adding rows. As text they take a fraction of the memory."""
        for table, rows in self._loose.items():
            text = _encode_rows(rows)
            self.by_table[table].append(Raw(text[:-1]))
            self.size += len(text)
        self._loose.clear()

    def insert(self) -> None:
        for table, rows in self.by_table.items():
            table.insert(rows)

    def days(self) -> set[DayKey]:
        return {(project, table.name, date_of(day)) for project, table, day in self._days}

    def add_action(
        self, project: int, at: Anchor, visit: Visit, prolongs: int, bounce: int, event: Custom | None
    ) -> None:
        self._days.add((project, ACTIONS, at.day))
        position = visit.actions
        self._loose[ACTIONS].append(
            (project, self.origin, _day_text(at.day), at.time, at.visit, at.number)
            + at.page
            + (at.release,)
            + visit.traits
            + (position, position == 1, event is not None, at.time - visit.start, prolongs, bounce)
            + visit.entry
            + ((event.name, event.props, round(event.amount, 4), event.currency) if event else _PAGE_VIEW)
        )

    def add_view(self, view: View, at: Anchor, traits: Traits) -> None:
        values: list[Any] = [view.version, view.engaged, view.scroll]
        for name in VITALS:
            reading = view.vitals and view.vitals.get(name)
            values += (reading.value, reading.target, reading.parts) if reading else _NOT_MEASURED
        self._add(VIEWS, view.project, at.day, at.time, at, at.page, at.release, (*traits, *values))

    def add_event(
        self,
        project: int,
        day: int,
        time: int,
        at: Anchor,
        page: Page,
        release: str,
        traits: Traits,
        event: Request | Blocking | Error,
    ) -> None:
        self._add(_TABLES[type(event)], project, day, time, at, page, release, traits + astuple(event)[1:])

    def _add(
        self, table: Table, project: int, day: int, time: int, at: Anchor, page: Page, release: str, rest: Row
    ) -> None:
        self._days.add((project, table, day))
        self._loose[table].append(
            (project, self.origin, _day_text(day), time, at.visit, at.number) + page + (release,) + rest
        )
