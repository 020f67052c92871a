"""The figures of many projects at once, for the page that lists them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from raah.projects.models import Project
from raah.stats.statement import percentile
from raah.store.connection import report
from raah.store.groupings import SUMMARY_TABLES, TOTAL, grouping_name
from raah.store.ledger import hidden_origins
from raah.store.measures import MEASURES
from raah.store.models import StoredDay
from raah.store.tables import ACTIONS, ERRORS, VIEWS

_VITALS = ("lcp", "inp", "cls")
_MEASURES = {
    ACTIONS: ("visitors", "pageviews"),
    VIEWS: tuple(f"{vital}_sketch" for vital in _VITALS),
    ERRORS: ("errors",),
}
# A project's key and a day's number, as one number
_PROJECT_DAY = "bitShiftLeft(toUInt64(project), 16) + toUInt16(day)"


@dataclass
class SiteSummary:
    daily_visitors: list[int]  # for each of the project's last local days, today last
    visitors: int = 0
    pageviews: int = 0
    errors: int = 0
    lcp_p75: float | None = None
    inp_p75: float | None = None
    cls_p75: float | None = None


def site_summaries(projects: Sequence[Project], days: int) -> dict[int, SiteSummary]:
    """By each project's key, from one statement."""
    summaries = {project.pk: SiteSummary([0] * days) for project in projects}
    first_days = {project.pk: project.today() - timedelta(days - 1) for project in projects}
    if not projects:
        return summaries
    parameters: dict[str, Any] = {
        "projects": list(first_days),
        "first": min(first_days.values()),
        "hidden": hidden_origins(list(first_days)),
        "total": grouping_name(TOTAL),
    }
    lists = {name: _bind(name, values, parameters) for name, values in _stored(first_days, days).items()}
    for project, dates, visitors, *figures in report(_statement(lists), parameters):
        daily = [0] * days
        for day, count in zip(dates, visitors, strict=True):
            daily[(day - first_days[project]).days] = count
        summaries[project] = SiteSummary(daily, sum(daily), *figures)
    return summaries


def _stored(first_days: dict[int, date], days: int) -> dict[str, list[int]]:
    """For each table, the builds to read from its summary and the days to read raw."""
    lists: dict[str, list[int]] = {f"{table.name}_{way}": [] for table in _MEASURES for way in ("builds", "raw")}
    stored = StoredDay.objects.filter(
        project__in=first_days, table__in=[table.name for table in _MEASURES], day__gte=min(first_days.values())
    )
    columns = ("project", "table", "day", "revision", "summarised_revision", "build")
    for project, table, day, revision, summarised, build in stored.values_list(*columns):
        if not 0 <= (day - first_days[project]).days < days:
            continue
        if revision == summarised:
            # Another project's build may have the same number.
            lists[f"{table}_builds"].append(build ^ project << 40)
        else:
            lists[f"{table}_raw"].append((project << 16) + (day - date(1970, 1, 1)).days)
    return lists


def _bind(name: str, values: list[int], parameters: dict[str, Any]) -> str:
    """In pieces, since a ClickHouse server takes at most 128 KiB in one parameter."""
    pieces = {f"{name}{at}": values[at : at + 5000] for at in range(0, len(values) or 1, 5000)}
    parameters |= pieces
    return f"arrayConcat({', '.join(f'{{{piece}:Array(UInt64)}}' for piece in pieces)})"


def _statement(lists: dict[str, str]) -> str:
    measures = {name: MEASURES[table][name] for table, names in _MEASURES.items() for name in names}
    scope = "project IN {projects:Array(UInt32)} AND day >= {first:Date}"
    reads = []
    for table, names in _MEASURES.items():
        summarised = ", ".join(
            f"{name if name in names else one.nothing} AS m_{name}" for name, one in measures.items()
        )
        raw = ", ".join(f"{one.sql if name in names else one.nothing} AS m_{name}" for name, one in measures.items())
        builds, raw_days = lists[f"{table.name}_builds"], lists[f"{table.name}_raw"]
        reads += [
            f"SELECT project, day, {summarised} FROM {SUMMARY_TABLES[table].name} "
            f"WHERE {scope} AND grouped_by = {{total:String}} "
            f"AND bitXor(build, bitShiftLeft(toUInt64(project), 40)) IN {builds}",
            f"SELECT project, day, {raw} FROM {table.readable} "
            f"WHERE {scope} AND day IN (SELECT toDate(toUInt16(arrayJoin({raw_days})))) "
            f"AND {_PROJECT_DAY} IN {raw_days} AND origin NOT IN {{hidden:Array(UInt32)}} "
            "GROUP BY project, day",
        ]
    vitals = ", ".join(percentile(f"m_{vital}_sketch", 0.75) for vital in _VITALS)
    return (
        "SELECT project, groupArrayIf(day, m_visitors > 0), groupArrayIf(m_visitors, m_visitors > 0), "
        f"sum(m_pageviews), sum(m_errors), {vitals} FROM ({' UNION ALL '.join(reads)}) GROUP BY project"
    )
