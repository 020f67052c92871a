"""Holds what a parser let through against the real writer and the real store."""

from collections import defaultdict
from unittest.mock import patch

from ingest.writer.memory import Draft
from ingest.writer.rows import Rows
from ingest.writer.visits import Assignment
from raah.store import totals
from raah.store.groupings import SUMMARY_TABLES
from raah.store.table import RowsRefused, Table
from raah.store.tables import ACTIONS

PROJECT = 999  # below every test's


class _NoMemory:
    def recall(self, keys, batch):
        return {}


class Store:
    """An insert costs as much as a hundred runs, so rows wait for `flush`."""

    def __init__(self):
        self.input, self._waiting = b"", []

    @property
    def is_full(self):
        return len(self._waiting) >= 2000

    def add(self, hits):
        draft, rows = Draft(_NoMemory(), 0), Rows(origin=1)
        draft.change(Assignment(hits, draft, rows).changed)
        self._waiting.append((self.input, {day.year for *_, day in rows.days()}, rows.by_table))

    def add_totals(self, days):
        rows = []
        with patch.object(Table, "insert", lambda _, more: rows.extend(more)):
            stored = totals.insert(PROJECT, 1, days)
        self._waiting.append((self.input, {day.year for day in stored}, {SUMMARY_TABLES[ACTIONS]: rows}))

    def flush(self):
        """Returns an input whose rows were refused, with the reason, in a list; or none."""
        waiting, self._waiting = self._waiting, []
        return _refused(waiting)


def _refused(waiting):
    together = defaultdict(list)
    for _, years, tables in waiting:
        for table, rows in tables.items():
            together[table, frozenset(years)] += rows  # An insert may span only so many months.
    try:
        for (table, _), rows in together.items():
            if rows:
                table.insert(rows)
    except RowsRefused as error:
        half = len(waiting) // 2
        return _refused(waiting[:half]) or _refused(waiting[half:]) if half else [(waiting[0][0], error)]
    return []
