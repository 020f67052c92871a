"""Finds single visits. Callers must first check `project.privacy.visit_timelines`, and that no share link asks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from raah.projects.models import Project
from raah.stats import catalog, metrics
from raah.stats.families import FAULTS, NETWORK, TRAFFIC, VITAL_FAMILIES, Family
from raah.stats.query import Filter, Period, Query, Row
from raah.stats.rows import instant, newest_first, raw_days
from raah.stats.scope import Scope, shown
from raah.store.measures import FAILED, REFUSED
from raah.store.tables import ACTIONS, ERRORS, VIEWS, VISIT_COLUMNS, VISIT_FACTS, VITALS

# A page reports for up to a day after its view, so that a visit's last rows can be dated this much later.
LATE = timedelta(days=2)

_VITALS_BY_FAMILY = {family: name for name, family in VITAL_FAMILIES.items()}
_OUTCOMES = {"error_rate": FAILED, "client_error_rate": REFUSED}


@dataclass(frozen=True)
class Having:
    """Visits that count against a metric: with a poor vital, a failed request, an error, and so on.

    `over` sets the bound for a vital, a request's duration or phase, or a script's blocking time.
    """

    metric: str = "visits"
    over: float | None = None

    @property
    def family(self) -> Family:
        family = metrics.find(self.metric).family
        return TRAFFIC if family.group == "traffic" else family

    @property
    def column(self) -> str:
        """What `over` applies to, if anything."""
        if self.family is NETWORK:
            phase = re.match(r"phase_([a-z]+)", self.metric)
            return phase[1] if phase else "duration" if self.metric.startswith("duration") else ""
        return "blocked" if self.family.group == "blocking" else _VITALS_BY_FAMILY.get(self.family, "")

    @property
    def bound(self) -> float | None:
        if self.over is None and self.column in VITALS and self.family is not NETWORK:
            return VITALS[self.column][1]
        return self.over if self.column else None

    def condition(self, scope: Scope) -> str:
        if self.bound is None:
            return _OUTCOMES.get(self.metric, "true")
        return f"{self.column} {'>' if self.over is None else '>='} {scope.bind(self.bound, 'Float32')}"


def public_id(visit: int) -> str:
    return f"{visit:016x}"


def parse_id(text: str) -> int:
    """0, which no visit has, for a text that is no id."""
    return int(text, 16) if re.fullmatch(r"[0-9a-fA-F]{1,16}", text) else 0


def latest(project: Project, period: Period, filters: Sequence[Filter], having: Having, limit: int) -> list[int]:
    """The visits with one row that meets the filters and `having`, the latest first."""
    catalog.check(Query(project, period, [having.metric if having.family is not TRAFFIC else "visits"], (), filters))
    found: dict[int, None] = {}
    for scope in newest_first(project, period, having.family.table):
        rows = scope.fetch(
            f"SELECT visit FROM {scope.rows(having.family, filters)} AND visit != 0 AND {having.condition(scope)} "
            f"GROUP BY visit ORDER BY min(time) DESC, visit LIMIT {scope.bind(limit, 'UInt32')}"
        )
        found |= dict.fromkeys(visit for (visit,) in rows)
        if len(found) >= limit:
            break
    return list(found)[:limit]


def describe(project: Project, visits: Sequence[int], period: Period | None = None) -> list[Row]:
    """Each stored visit's facts, in the given order. `period` is when the visits are known to have had rows."""
    days = raw_days(project, ACTIONS)
    if period:
        span = Scope(project, period).span
        days = [day for day in days if span.first_day - LATE <= day <= span.last_day]
    if not (days and visits):
        return []
    rows = _entries(Scope(project, Period(days[0], days[-1])), visits)
    if rows:
        days = [row["day"] for row in rows.values()]
        _add_figures(Scope(project, Period(min(days), max(days) + LATE)), rows)
    return [rows[visit] for visit in visits if visit in rows]


def _entries(scope: Scope, visits: Sequence[int]) -> dict[int, Row]:
    found = scope.fetch(
        f"SELECT visit, day, time, {', '.join(VISIT_COLUMNS)} FROM {scope.rows(TRAFFIC)} "
        f"AND entry AND visit IN {scope.bind(list(visits), 'Array(UInt64)')}"
    )
    return {
        visit: {"visit": visit, "id": public_id(visit), "day": day, "start": instant(time), "errors": 0}
        | {name: shown(name, value) for name, value in zip(VISIT_COLUMNS, traits, strict=True)}
        | dict.fromkeys(VITALS)
        for visit, day, time, *traits in found
    }


def _add_figures(scope: Scope, rows: dict[int, Row]) -> None:
    chosen = f"visit IN {scope.bind(list(rows), 'Array(UInt64)')}"
    figures = {
        ACTIONS: {
            "pageviews": "countIf(NOT custom)",
            "events": "countIf(custom)",
            "duration": "sum(prolongs) / 1000",
            "exit_page": VISIT_FACTS["exit_page"],
        },
        VIEWS: {vital: f"max({vital})" for vital in VITALS},
        ERRORS: {"errors": "sum(occurrences)"},
    }
    own_days = sorted({row["day"] for row in rows.values()})
    for table, columns in figures.items():
        days = scope.days(() if table is FAULTS.table else own_days)
        source = f"{table.readable} WHERE {days} AND {chosen}"
        for visit, *values in scope.fetch(f"SELECT visit, {', '.join(columns.values())} FROM {source} GROUP BY visit"):
            rows[visit] |= zip(columns, values, strict=True)
