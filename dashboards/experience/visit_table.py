from dataclasses import replace

from django.utils.html import format_html
from django.utils.safestring import SafeString

from dashboards.parts import Column, State, Table
from dashboards.parts.cells import clipped, unbroken
from dashboards.parts.tables import Window
from raah.stats import visits
from raah.stats.query import Match, Row
from raah.stats.values import value_name
from raah.stats.visits import Having

MAX_LISTED = 1000


class VisitTable(Table):
    """The latest visits that meet the page's filters and `having`, or else the given ones. Its search is by page."""

    def __init__(self, state: State, having: Having, ids: list[int] | None = None, brief: bool = False) -> None:
        self.having = having
        self.ids = ids
        began = Column(
            "began",
            "Began",
            link=lambda row: state.link("visit", visit_id=row["id"]),
            render=lambda row: unbroken(state.dates.moment(row["start"])),
        )
        columns = [
            Column.of("entry_page", link=began.link),
            began,
            _named("source"),
            _named("country"),
            Column.of("browser", render=_software),
            Column("pageviews", "Views", "count"),
            Column("events", "Events", "count"),
            Column("duration", "Duration", "seconds"),
            _worst("lcp"),
            _worst("inp"),
            Column("errors", "Errors", "count", render=_errors),
        ]
        columns = [replace(column, sortable=False) for column in columns]
        empty = "No such visit in this period."
        full = not brief and ids is None
        super().__init__(
            state, "visits", columns, full=full, limit=5 if brief else 50 if full else MAX_LISTED, empty=empty
        )

    def fetch(self, window: Window) -> list[Row]:
        state, ids = self.state, self.ids
        state.dimensions_shown.add("country")
        if ids is None:
            filters = state.filters + [Match("page", "contains", (window.search,))] * bool(window.search)
            count = min(MAX_LISTED, window.offset + window.limit)
            ids = visits.latest(state.project, state.period, filters, self.having, count)[window.offset :]
        rows = visits.describe(state.project, ids, state.period if self.ids is None else None)
        return [row | {"began": state.dates.local(row["start"]).isoformat(timespec="seconds")} for row in rows]


def _named(dimension: str) -> Column:
    return Column.of(dimension, render=lambda row: clipped(row[dimension] and value_name(dimension, row[dimension])))


def _worst(vital: str) -> Column:
    description = f"The visit’s worst {vital.upper()}."
    return Column.of(
        f"{vital}_p75", key=vital, label=vital.upper(), description=description, samples="", is_metric=False
    )


def _software(row: Row) -> SafeString:
    return clipped(", ".join(filter(None, (row["browser"], row["os"]))))


def _errors(row: Row) -> SafeString:
    return format_html('<span class="{}">{}</span>', "badge bad" if row["errors"] else "muted", f"{row['errors']:,}")
