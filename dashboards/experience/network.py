"""API calls, documents and scripts: which are slow or failing, for whom, and in which phase."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpResponse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from dashboards.experience.held_back import held_back
from dashboards.experience.links import examples_column, examples_url
from dashboards.experience.timings import PHASES, Phases, parts_column
from dashboards.navigation import Link
from dashboards.parts import Breakdown, Column, State, Tabs, Tiles, TimeChart, format_value, render_report, report_view
from dashboards.parts.columns import columns_of
from dashboards.parts.filters import encode_filter, is_
from raah.stats.query import Match, Row

KINDS = {"api": "API calls", "document": "Documents", "script": "Scripts"}
DURATIONS = ["duration_p50", "duration_p95", "duration_p99"]
TILES = ["requests", *DURATIONS, "error_rate", "client_error_rate"]
PANELS = {
    "audience": (
        "Slowest for",
        {"Countries": "country", "ISPs": "isp", "Devices": "device", "Browsers": "browser"},
    ),
    "outcome": ("With what", {"Statuses": "status", "Releases": "release", "Pages": "page"}),
}
# What one row of the table of endpoints stands for
CALL = ["endpoint", "method", "operation"]


class Endpoints(Breakdown):
    def __init__(self, state: State, kind: str) -> None:
        label = "Endpoint" if kind == "api" else KINDS[kind].removesuffix("s")
        name = Column.of("endpoint", label=label, render=_call_name)
        figures = [*map(_percentile, DURATIONS), Column.of("error_rate"), parts_column(PHASES)]
        beside = [*figures, *examples_column(state, self._examples)]
        super().__init__(state, name, ["requests"], beside=beside, full=True, limit=20)
        self.beside += columns_of(PHASES)
        if kind == "api":
            self.dimensions = CALL

    def csv_rows(self) -> Iterator[list[Any]]:
        self.columns[1:1] = map(Column.of, self.dimensions[1:])
        return super().csv_rows()

    def filters_of(self, row: Row) -> list[Match]:
        # A filter for no operation would only clutter the page.
        return [one for one in super().filters_of(row) if one != is_("operation", None)]

    def _examples(self, row: Row) -> dict[str, str | None]:
        state, filters = self.state, self.filters_of(row)
        return {
            "Slow": examples_url(state, "duration_p95", *filters, over=row["duration_p95"]),
            "Failed": examples_url(state, "error_rate", *filters) if row["error_rate"] else None,
        }


@report_view("requests", shareable=True)
def network(page: State) -> HttpResponse:
    counts = {row["kind"]: row["requests"] for row in page.rows(["requests"], ["kind"])}
    kind = page.choice("kind", sorted(KINDS, key=lambda kind: kind not in counts))
    state, endpoint = page.narrowed(is_("kind", kind)), page.pinned("endpoint")
    charted = page.choice("metric", ["duration_p95", *TILES])
    lines = DURATIONS if charted in DURATIONS else []
    elsewhere = [encode_filter(one) for one in page.without(*CALL, "kind")]
    context = {
        "endpoint": endpoint,
        "back": page.url({"filter": elsewhere, "kind": kind}),
        "kind": KINDS[kind],
        "kinds": [
            Link(
                page.url({"kind": name}),
                f"{label} ({format_value(counts.get(name, 0), 'count')})",
                current=name == kind,
            )
            for name, label in KINDS.items()
            if not endpoint or name in counts
        ],
        "tiles": Tiles(state, "tiles", TILES, chooses="metric", chosen=charted),
        "chart": TimeChart(state, "chart", [charted, *(one for one in lines if one != charted)]),
        "endpoints": Endpoints(state, kind),
        "phases": Phases(state, "phases"),
        "panels": [
            Tabs(
                state,
                id,
                title,
                {label: _breakdown(state, dimension, id == "audience") for label, dimension in tabs.items()},
            )
            for id, (title, tabs) in PANELS.items()
        ],
        "held_back": held_back(page, ["request"]),
        "settings": page.link("project_settings"),
    }
    return render_report(page, "experience/network.html", context)


def _percentile(metric: str) -> Column:
    return Column.of(metric, label=metric.removeprefix("duration_"))


def _breakdown(state: State, dimension: str, slowest_first: bool) -> Breakdown:
    name = Column.of(dimension, render=_status_name if dimension == "status" else None)
    figures: list[str | Column] = ["requests", *map(_percentile, DURATIONS[1:]), "error_rate"]
    return Breakdown(state, name, figures, sorted_by="duration_p95" * slowest_first, full=True, limit=8)


def _status_name(row: Row) -> str:
    return "0 (network failure)" if row["status"] == 0 else Column.of("status").html(row)


def _call_name(row: Row) -> SafeString:
    operation = format_html(" <b>{}</b>", row["operation"]) if row.get("operation") else ""
    method = format_html('<span class="method">{}</span>', row["method"]) if row.get("method") else ""
    return format_html('<span class="wrapped">{} {}{}</span>', method, row["endpoint"], operation)
