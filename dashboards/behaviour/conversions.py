"""One goal, or one custom event, in detail."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from dashboards.behaviour.goals import revenue_table
from dashboards.behaviour.rates import CONVERSIONS, RATE, RateChart
from dashboards.parts import Breakdown, Column, State, Tabs, Tiles, TimeChart, render_report, report_view
from dashboards.parts.breakdowns import rows_beside
from dashboards.parts.dates import Dates
from dashboards.parts.filters import is_
from raah.stats import dimensions
from raah.stats.conversions import property_names
from raah.stats.query import Match, Row

PANELS = {
    "Where they came from": {"Sources": "source", "Campaigns": "utm_campaign", "Entry pages": "entry_page"},
    "Who they are": {"Countries": "country", "Devices": "device", "Browsers": "browser"},
}


@report_view(shareable=True)
def goal(state: State, pk: int) -> HttpResponse:
    found = get_object_or_404(state.project.goals, pk=pk)
    links = {"edit_url": state.link("goal_edit", pk=pk), "impact_url": state.link("impact", query={"goal": str(pk)})}
    return _detail(state, found.match, {"name": found.name, "goal": found, **links})


@report_view(shareable=True)
def event(state: State) -> HttpResponse:
    name = state.request.GET.get("name", "")
    create_url = state.link("goal_create", query={"event": name})
    return _detail(state, is_("event", name), {"name": name, "create_url": create_url})


def _detail(page: State, match: Match, context: dict[str, Any]) -> HttpResponse:
    is_event = match.dimension == "event"
    # A filter for a property picks among these events. It must not shrink the visits that they are a share of.
    own = [
        one
        for one in page.filters
        if is_event and isinstance(one, Match) and dimensions.find(one.dimension).of_custom_events
    ]
    everyone = page.narrowed()
    everyone.filters = [one for one in page.filters if one not in own]
    everyone = everyone.of_visits()
    state = everyone.narrowed(match, *own)
    times = "events" if is_event else "pageviews"

    def totals(dates: Dates) -> Row:
        (row,), (all_visits,) = (
            state.rows(["visits", "visitors", times], dates=dates),
            everyone.rows(["visits"], dates=dates),
        )
        return row | {"rate": state.rate(row["visits"], all_visits["visits"], dates)}

    def split(dimension: str) -> Breakdown:
        def add_rates(_: State, rows: list[Row]) -> None:
            for row, all_visits in zip(rows, rows_beside(everyone, [dimension], rows, ["visits"]), strict=True):
                row["rate"] = state.rate(row["visits"], all_visits["visits"])

        return Breakdown(state, dimension, [CONVERSIONS], beside=[RATE], extend=add_rates)

    panels = [
        Tabs(state, f"panel{place}", title, {label: split(dimension) for label, dimension in tabs.items()})
        for place, (title, tabs) in enumerate(PANELS.items())
    ]
    before = totals(state.earlier) if state.earlier else None
    figures: list[str | Column] = [CONVERSIONS, RATE, "visitors", times]
    tiles = Tiles(state, "tiles", figures, row=totals(state.dates), before=before, chooses="metric")
    charted = next(column for column in tiles.columns if column.key == tiles.chosen)
    context |= {
        "tiles": tiles,
        "chart": RateChart(everyone, [match, *own], context.get("impact_url"))
        if charted is RATE
        else TimeChart(state, "chart", [charted]),
        "panels": [*panels, *(_properties(state) if is_event else ())],
        "revenue": revenue_table(state) if is_event else None,
        "goals_url": state.link("goals"),
    }
    return render_report(page, "behaviour/conversion.html", context)


def _properties(state: State) -> list[Tabs]:
    names = property_names(state.project, state.period, state.filters)
    # A name is a visitor's text, which should not become an element's id.
    tables = {
        name: Breakdown(
            state, f"prop:{name}", ["events", "visitors"], id=f"property-{name.encode().hex()}", full=True, limit=9
        )
        for name in names
    }
    return [Tabs(state, "properties", "Properties", tables)] if tables else []
