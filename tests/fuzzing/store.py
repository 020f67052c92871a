"""Holds what a parser let through against the real writer and the real store."""

from collections import defaultdict
from unittest.mock import patch

from ingest.writer.states import decode_state, encode_state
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
        assignment = Assignment(hits, _NoMemory(), 0, origin=1)
        for state in assignment.changed.values():
            decode_state(encode_state(state))
        self._waiting.append((self.input, assignment.rows.by_table))

    def add_totals(self, days):
        rows = []
        with patch.object(Table, "insert", lambda _, more: rows.extend(more)):
            totals.insert(PROJECT, 1, days)
        self._waiting.append((self.input, {SUMMARY_TABLES[ACTIONS]: rows}))

    def flush(self):
        """Returns an input whose rows were refused, with the reason, in a list; or none."""
        waiting, self._waiting = self._waiting, []
        return _refused(waiting)


def _refused(waiting):
    by_year = defaultdict(list)  # An insert may span only so many months.
    for _, tables in waiting:
        for table, rows in tables.items():
            for row in rows:
                by_year[table, str(row[list(table.columns).index("day")])[:4]].append(row)
    try:
        for (table, _), rows in by_year.items():
            table.insert(rows)
    except RowsRefused as error:
        half = len(waiting) // 2
        return _refused(waiting[:half]) or _refused(waiting[half:]) if half else [(waiting[0][0], error)]
    return []
