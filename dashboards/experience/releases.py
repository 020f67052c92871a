"""Each release's figures, and one release beside another."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from typing import Any

from django.http import HttpResponse
from django.utils.dateformat import format as format_date

from dashboards.errors.names import add_groups, group_column
from dashboards.experience.held_back import held_back
from dashboards.experience.links import endpoint_column
from dashboards.navigation import Link
from dashboards.parts import Column, State, Table, TimeChart, render_report, report_view
from dashboards.parts.cells import drawn, unbroken
from dashboards.parts.columns import FEW_SAMPLES, needed_by
from dashboards.parts.dates import Dates
from dashboards.parts.filters import is_
from raah.faults import groups
from raah.stats.query import Period, Row
from raah.stats.releases import Release, history
from raah.stats.values import capped_percent

# How much of the earlier release's time a comparison reaches back for
REACH = timedelta(days=14)
CHOICES = 20

AFFECTED = Column(
    "affected", "Visits with errors", "percent", "The share of visits that met an error.", "lower", samples="visits"
)
LISTED = [Column.of("visits"), Column.of("lcp_p75"), Column.of("inp_p75"), Column.of("cls_p75"), AFFECTED]
PAGE_FIGURES = [
    *map(Column.of, ["bounce_rate", "lcp_p75", "inp_p75", "cls_p75", "fcp_p75", "ttfb_p75"]),
    AFFECTED,
]
API_FIGURES = [Column.of("duration_p95", label="API calls p95"), Column.of("error_rate", label="API error rate")]


@report_view("pageviews", shareable=True)
def releases(state: State) -> HttpResponse:
    known = history(state.project, state.period)
    current = [release for release in known if release.last_day >= state.dates.first_day]
    context: dict[str, Any] = {"has_releases": bool(known), "install": state.link("project_install")}
    name = Column.of("release", link=lambda row: state.url({"release": row["release"], "against": None}))
    first_seen = Column("first_day", "First seen", render=lambda row: _day(row["first_day"]))
    columns = [name, first_seen, *LISTED]
    context["table"] = Table(
        state, "releases", columns, lambda: _listed(state, current), full=True, limit=10, bar="visits"
    )
    context["chart"] = TimeChart(
        state, "chart", ["pageviews"], by="release", values=[one.name for one in current[:5]], short=True
    )
    if len(known) > 1:
        context["comparison"] = Comparison(state, known)
        context["held_back"] = held_back(state, ["request", "error"])
    return render_report(state, "experience/releases.html", context)


def _day(day: Any) -> str:
    return unbroken(format_date(day, "j M Y"))


def _by_release(state: State, names: list[str], columns: list[Column]) -> dict[str, Row]:
    metrics = [*needed_by(columns), *(["visits", "error_visits"] if AFFECTED in columns else [])]
    rows = state.narrowed(is_("release", *names)).rows(metrics, ["release"], limit=len(names)) if names else []
    return {
        row["release"]: row | {"affected": capped_percent(row.get("error_visits"), row.get("visits"))} for row in rows
    }


def _listed(state: State, current: list[Release]) -> list[Row]:
    found = _by_release(state, [release.name for release in current], LISTED)
    return [found[one.name] | {"first_day": one.first_day} for one in current if one.name in found]


class Comparison:
    def __init__(self, page: State, known: list[Release]) -> None:
        self.page = page
        self.known = {release.name: release for release in known}
        names = list(self.known)
        self.new = page.choice("release", names)
        place = names.index(self.new)
        self.old = page.choice("against", names[place + 1 :] + names[:place][::-1])
        self.names = [self.new, self.old]

        self.state = state = copy(page)
        newer, older = sorted((self.known[name].first_day for name in self.names), reverse=True)
        if (since := max(older, newer - REACH)) < page.dates.first_day:
            state.dates = Dates.of(Period(since, page.period.end), page.dates.zone)
        self.is_widened = state.dates != page.dates
        self.figures = self._figures_table()
        self.errors = self._errors_table()
        self.endpoints = self._endpoints_table()

    def menus(self) -> list[dict[str, Any]]:
        def links(changes: Callable[[str], dict], chosen: str, other: str) -> list[Link]:
            names = [name for name in self.known if name != other][:CHOICES]
            return [Link(self.page.url(changes(name)), name, current=name == chosen) for name in names]

        return [
            {
                "label": "Release",
                "chosen": self.new,
                "links": links(lambda name: {"release": name, "against": None}, self.new, ""),
            },
            {
                "label": "Beside",
                "chosen": self.old,
                "links": links(lambda name: {"release": self.new, "against": name}, self.old, self.new),
            },
        ]

    @cached_property
    def totals(self) -> dict[str, Row]:
        pages = _by_release(self.state, self.names, PAGE_FIGURES)
        calls = _by_release(self.state.narrowed(is_("kind", "api")), self.names, API_FIGURES)
        return {name: calls.get(name, {}) | pages.get(name, {}) for name in self.names}

    def _table(self, id: str, name: Column, rows: Callable[[], list[Row]], **options: Any) -> Table:
        """Each row has a `column`, and the two releases' rows for it as `then` and `now`."""

        def side(key: str, label: str) -> Column:
            return Column(f"{key}_value", label, "number", render=lambda row: row["column"].html(row[key]))

        def valued() -> list[Row]:
            return [
                row | {f"{key}_value": row[key].get(row["column"].key) for key in ("then", "now")} for row in rows()
            ]

        change = replace(drawn("change", "Change", _change), unit="number")
        return Table(self.state, id, [name, side("then", self.old), side("now", self.new), change], valued, **options)

    def _figures_table(self) -> Table:
        def rows() -> list[Row]:
            now, then = (self.totals[name] for name in self.names)
            columns = [Column.of("visits", better=""), *PAGE_FIGURES, *API_FIGURES]
            return [{"figure": column.label, "column": column, "then": then, "now": now} for column in columns]

        return self._table("figures", Column("figure", "Figure"), rows)

    def _errors_table(self) -> Table:
        def rows() -> list[Row]:
            groups.refresh(self.state.project)
            sides = self._sides(self.state, "error_group", ["error_visits"])
            for row in sides:
                for key, name in zip(("now", "then"), self.names, strict=True):
                    visits = self.totals[name].get("visits")
                    row[key] = {"affected": capped_percent(row[key].get("error_visits", 0), visits), "visits": visits}
                row["column"] = AFFECTED
            sides.sort(key=lambda row: -abs((row["now"]["affected"] or 0) - (row["then"]["affected"] or 0)))
            add_groups(self.state, sides[:CHOICES])
            return sides[:CHOICES]

        return self._table(
            "errors", group_column(self.state, brief=True), rows, limit=6, empty="Neither release has errors."
        )

    def _endpoints_table(self) -> Table:
        p95 = Column.of("duration_p95")

        def rows() -> list[Row]:
            sides = self._sides(self.state.narrowed(is_("kind", "api")), "endpoint", ["requests", p95.key])
            both = [row for row in sides if min(row[key].get("requests", 0) for key in ("now", "then")) >= FEW_SAMPLES]
            both.sort(key=lambda row: -abs(row["now"][p95.key] - row["then"][p95.key]))
            return [row | {"column": p95} for row in both]

        name = endpoint_column(self.page)
        return self._table("endpoints", name, rows, limit=6, empty="No endpoint has enough calls in both releases.")

    def _sides(self, state: State, dimension: str, metrics: list[str]) -> list[Row]:
        sides: dict[str, Row] = {}
        for row in state.narrowed(is_("release", *self.names)).rows(metrics, [dimension, "release"], limit=2000):
            pair = sides.setdefault(row[dimension], {dimension: row[dimension], "now": {}, "then": {}})
            pair["now" if row["release"] == self.new else "then"] = row
        return list(sides.values())


def _change(row: Row) -> str:
    column: Column = row["column"]
    # A release's number of visits tells only for how long it was out.
    return column.change(row["now"], row["then"]) if column.better else ""
