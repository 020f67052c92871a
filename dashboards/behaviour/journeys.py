from django.contrib import messages
from django.http import HttpResponse, HttpResponseRedirect

from dashboards.behaviour.actions import common_actions
from dashboards.behaviour.diagram import diagram
from dashboards.behaviour.paths import parameters_of, path_name, read_stop, visits_url
from dashboards.navigation import Link
from dashboards.parts import Column, State, Table, render_report, report_view
from raah.errors import RaahError
from raah.stats.journeys import END, MAX_DEPTH, JourneyQuery, Stop, follow, visits_along
from raah.stats.query import Row
from raah.stats.visits import public_id

DIRECTIONS = {"after": "After", "before": "Before"}
DEPTHS = [str(depth) for depth in range(1, MAX_DEPTH + 1)]
LISTED_VISITS = 100


class TimelinesOff(RaahError):
    code = "forbidden"
    status = 403


@report_view(shareable=True)
def journeys(page: State) -> HttpResponse:
    state = page.of_visits()
    actions = common_actions(state)
    start = state.request.GET.get("start") or next(iter(actions), "/")
    query = _query(state, start)
    found = follow(query)
    state.omitted_days.update(found.omitted_days)
    paths: list[Row] = [
        {
            "path": path_name(query, dict(enumerate(path))),
            "stops": path,
            "visits": visits,
            "share": 100 * visits / found.totals[0],
        }
        for path, visits in found.paths.items()
    ]
    columns = [
        Column("path", "Path", link=lambda row: visits_url(state, query, dict(enumerate(row["stops"])))),
        Column("visits", "Visits", "count"),
        Column("share", "Share", "percent", "Of the visits that came by the chosen page or event."),
    ]
    context = {
        "start": start,
        "actions": actions,
        "directions": [
            Link(state.url({"direction": key}), label, current=(key == "before") == query.backwards)
            for key, label in DIRECTIONS.items()
        ],
        "depths": [Link(state.url({"depth": depth}), depth, current=int(depth) == query.depth) for depth in DEPTHS],
        "flow": diagram(state, query, found) if found.totals else None,
        "table": Table(state, "paths", columns, paths, bar="visits", full=True, limit=15),
    }
    return render_report(page, "behaviour/journeys.html", context)


@report_view()
def journey_visits(page: State) -> HttpResponse:
    if not page.project.privacy.visit_timelines:
        raise TimelinesOff("Visit timelines are turned off in this site’s privacy settings.")
    state, asked = page.of_visits(), page.request.GET
    query = _query(state, asked.get("start", "/"))
    steps = {0: query.anchor} | {
        int(step): read_stop(text) for step in DEPTHS[: query.depth] if (text := asked.get(f"step{step}"))
    }
    visits = visits_along(query, steps, LISTED_VISITS)
    if not visits:
        messages.info(state.request, f"No visit in this period took the path {path_name(query, steps)}.")
        return HttpResponseRedirect(state.link("journeys", query=parameters_of(query)) or "")
    messages.info(state.request, f"The latest visits that took the path {path_name(query, steps)}")
    return HttpResponseRedirect(state.link("visits", query={"ids": ",".join(map(public_id, visits))}) or "")


def _query(state: State, start: str) -> JourneyQuery:
    backwards, depth = state.choice("direction", list(DIRECTIONS)) == "before", state.choice("depth", ["3", *DEPTHS])
    anchor = read_stop(start)
    return JourneyQuery(
        state.project,
        state.period,
        Stop("page", "/") if anchor == END else anchor,
        backwards,
        int(depth),
        state.filters,
    )
