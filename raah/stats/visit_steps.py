"""Everything that is stored of one visit, by page view."""

from dataclasses import dataclass, field
from datetime import date, timedelta

from raah.projects.models import Project
from raah.stats.query import Period, Row
from raah.stats.scope import Scope
from raah.stats.visits import LATE
from raah.store.table import Table
from raah.store.tables import ACTIONS, BLOCKING, ERRORS, PHASES, REQUESTS, VIEWS, VITALS

MAX_ROWS = 500  # of each table

_STEPS = {
    "request": (REQUESTS, ["kind", "endpoint", "method", "operation", "status", "failed", "duration", "size", *PHASES]),
    "blocking": (BLOCKING, ["script", "host", "vendor", "blocked"]),
    "error": (ERRORS, ["error_group", "error_name", "error_message", "occurrences"]),
}
_MEASURED = ["engaged", "scroll", *(f"{vital}{part}" for vital in VITALS for part in ("", "_target", "_parts"))]


@dataclass
class View:
    time: int  # Unix ms
    hostname: str
    page: str
    release: str
    is_counted: bool = False  # false where only events tell of the page
    measured: Row = field(default_factory=dict)
    steps: list[Row] = field(default_factory=list)  # each has a `type` and a `time`


@dataclass(frozen=True)
class Timeline:
    views: list[View]
    is_cut: bool


def timeline(project: Project, visit: int, day: date) -> Timeline:
    # A request can start just before midnight, for a view that is counted just after.
    scope = Scope(project, Period(day - timedelta(1), day + LATE))
    read = {
        "action": _rows(scope, visit, ACTIONS, ["position", "custom", "event", "props", "amount", "currency"]),
        "view": _rows(scope, visit, VIEWS, _MEASURED),
        **{kind: _rows(scope, visit, table, columns) for kind, (table, columns) in _STEPS.items()},
    }
    views: dict[tuple[int, str], View] = {}
    for kind, rows in read.items():
        for row in rows[:MAX_ROWS]:
            new = View(row["time"], row["hostname"], row["page"], row["release"])
            view = views.setdefault((row["view"], "" if row["view"] else row["page"]), new)
            if kind == "view":
                view.measured = row
            elif kind == "action" and not row["custom"]:
                view.time, view.page, view.is_counted = row["time"], row["page"], True
            else:
                view.steps.append(row | {"type": "event" if kind == "action" else kind})
    for view in views.values():
        view.steps.sort(key=lambda step: (step["time"], step.get("kind") != "document"))
    ordered = sorted(views.values(), key=lambda view: view.time)
    return Timeline(ordered, any(len(rows) > MAX_ROWS for rows in read.values()))


def _rows(scope: Scope, visit: int, table: Table, columns: list[str]) -> list[Row]:
    names = ["time", "view", "hostname", "page", "release", *columns]
    found = scope.fetch(
        f"SELECT {', '.join(names)} FROM {table.readable} WHERE {scope.days()} "
        f"AND visit = {scope.bind(visit, 'UInt64')} ORDER BY time, view LIMIT {MAX_ROWS + 1}"
    )
    return [dict(zip(names, row, strict=True)) for row in found]
