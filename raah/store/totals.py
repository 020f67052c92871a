"""Another product's daily totals, stored as the summaries of sealed days. They count once `show` has named them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date
from typing import Any, NamedTuple

from raah.days import EPOCH
from raah.store.connection import select
from raah.store.deletion import delete_rows
from raah.store.groupings import SUMMARY_TABLES, Grouping, grouping_name, imported_layout_of
from raah.store.ledger import hidden_origins
from raah.store.models import StoredDay
from raah.store.replication import catch_up
from raah.store.tables import ACTIONS, TEXT

_SUMMARY = SUMMARY_TABLES[ACTIONS]
_BLANK: dict[str, Any] = {name: {TEXT: "", "Bool": False}.get(kind, 0) for name, kind in _SUMMARY.columns.items()}
_ROWS_AT_ONCE = 50_000
_LAST_DAY_NUMBER = 0xFFFF


class Totals(NamedTuple):
    held: Collection[str]  # the measures that the product knows
    rows: Mapping[Any, Mapping[str, int]]  # by the values of the grouping's columns, in the order of their names


class DayTotals(NamedTuple):
    day: date
    groupings: Mapping[Grouping, Totals]  # the smaller first


def days_with_actions(project: int) -> set[date]:
    catch_up(ACTIONS)
    found = select(
        f"SELECT DISTINCT day FROM {ACTIONS.name} "
        "WHERE project = {project:UInt32} AND origin NOT IN {hidden:Array(UInt32)}",
        {"project": project, "hidden": hidden_origins([project])},
    )
    return {day for (day,) in found}


def insert(project: int, build: int, days: Iterable[DayTotals]) -> dict[date, str]:
    """Takes days in order, and returns their layouts."""
    layouts: dict[date, str] = {}
    rows: list[list[Any]] = []
    year = 0
    for day, groupings in days:
        # An insert may span only so many months.
        if rows and (len(rows) > _ROWS_AT_ONCE or day.year != year):
            _SUMMARY.insert(rows)
            rows = []
        year = day.year
        rows += _rows(_BLANK | {"project": project, "day": day, "build": _build_of(build, day)}, groupings)
        layouts[day] = imported_layout_of({grouping: totals.held for grouping, totals in groupings.items()})
    if rows:
        _SUMMARY.insert(rows)
    return layouts


def show(project: int, build: int, layouts: Mapping[date, str]) -> None:
    sealed = {"project_id": project, "table": ACTIONS.name, "revision": 1, "summarised_revision": 1, "sealed": True}
    StoredDay.objects.bulk_create(
        [StoredDay(day=day, build=_build_of(build, day), layout=layout, **sealed) for day, layout in layouts.items()],
        # A day whose rows were erased may still have its record.
        update_conflicts=True,
        unique_fields=["project", "table", "day"],
        update_fields=["revision", "summarised_revision", "sealed", "build", "layout"],
    )


def hide(project: int, build: int) -> None:
    builds = (build, build + _LAST_DAY_NUMBER)
    StoredDay.objects.filter(project=project, table=ACTIONS.name, sealed=True, build__range=builds).delete()


def delete(project: int, build: int) -> None:
    condition = "project = {project:UInt32} AND build BETWEEN {first:UInt64} AND {last:UInt64}"
    delete_rows(_SUMMARY, condition, {"project": project, "first": build, "last": build + _LAST_DAY_NUMBER})


def _build_of(build: int, day: date) -> int:
    return build + (day - EPOCH).days


def _rows(blank: dict[str, Any], groupings: Mapping[Grouping, Totals]) -> Iterator[list[Any]]:
    for grouping, totals in groupings.items():
        columns, named = sorted(grouping), blank | {"grouped_by": grouping_name(grouping)}
        for key, measures in totals.rows.items():
            yield list({**named, **dict(zip(columns, key, strict=True)), **measures}.values())
