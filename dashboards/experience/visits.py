"""The list of visits, and one visit's timeline."""

import math
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render

from dashboards.experience.timeline import shown_views
from dashboards.experience.visit_table import MAX_LISTED, VisitTable
from dashboards.navigation import Link
from dashboards.parts import Column, State, format_value, render_report, report_view
from dashboards.parts.filters import applies
from raah.projects.access import View
from raah.stats import visits as stored
from raah.stats.metrics import METRICS
from raah.stats.rows import purged_days
from raah.stats.visit_steps import MAX_ROWS, timeline
from raah.stats.visits import Having

MAX_IDS = 200
KINDS = {
    "visits": "All",
    "errors": "With an error",
    "error_rate": "With a failed request",
    "lcp_p75": "Poor LCP",
    "inp_p75": "Poor INP",
    "cls_p75": "Poor CLS",
}
# One metric of each family, for an address whose filters alone tell what it is after
FAMILIES = ["visits", "errors", "requests", "blocking_time", "lcp_samples"]


def needs_timelines(view: View) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def guarded(state: State, **arguments: Any) -> HttpResponseBase:
        if state.project.privacy.visit_timelines:
            return view(state, **arguments)
        context = {"project": state.project, "privacy": state.link("project_privacy")}
        return render(state.request, "experience/visits_off.html", context, status=403)

    return guarded


@report_view()
@needs_timelines
def visits(state: State) -> HttpResponse:
    having, given = _having(state), state.request.GET.get("ids", "")
    ids = list(dict.fromkeys(stored.parse_id(text.strip()) for text in given.split(",")[:MAX_IDS])) if given else None
    state.metric = "visits" if having.family.group == "traffic" else having.metric
    state.filters = [one for one in state.chosen_filters if applies(one, state.metric)]
    state.omitted_days.update(purged_days(state.project, having.family.table, state.period))

    kinds = [
        Link(
            state.url({"having": metric, "over": None, "ids": None}),
            label,
            current=Having(metric) == having and not ids,
        )
        for metric, label in KINDS.items()
    ]
    if not any(link.current for link in kinds):
        kinds.append(Link(state.url({}), "Chosen visits" if ids else _words(having), current=True))
    context = {"kinds": kinds, "table": VisitTable(state, having, ids), "most": MAX_LISTED, "ids": ids}
    return render_report(state, "experience/visits.html", context)


@report_view()
@needs_timelines
def visit(state: State, visit_id: str) -> HttpResponse:
    if not (found := stored.describe(state.project, [stored.parse_id(visit_id)])):
        raise Http404
    facts = found[0]
    steps = timeline(state.project, facts["visit"], facts["day"])
    context = {
        "visit": facts,
        "began": state.dates.moment(facts["start"], seconds=True),
        "views": shown_views(state, steps.views),
        "cut_at": MAX_ROWS if steps.is_cut else None,
        "back": state.link("visits"),
    }
    return render_report(state, "experience/visit.html", context)


def _having(state: State) -> Having:
    fitting = sorted(FAMILIES, key=lambda metric: -sum(applies(one, metric) for one in state.chosen_filters))
    try:
        over = float(state.request.GET.get("over", ""))
    except ValueError:
        over = math.nan
    return Having(state.choice("having", [fitting[0], *METRICS]), over if 0 <= over < 1e9 else None)


def _words(having: Having) -> str:
    group, column = having.family.group, having.column
    if having.bound is None:
        outcomes = {"error_rate": "a failed request", "client_error_rate": "a status from 400 to 499"}
        kinds = {"requests": "a request", "blocking": "a blocking script", "errors": "an error"}
        return f"With {outcomes.get(having.metric) or kinds[group]}" if group in kinds else "All"
    bound = format_value(having.bound, "score" if column == "cls" else "ms")
    if group == "vitals":
        return f"Poor {column.upper()}" if having.over is None else f"{column.upper()} of {bound} or more"
    if column not in ("duration", "blocked"):
        return f"{Column.of(f'phase_{column}_samples').label.removesuffix(' samples')} of {bound} or more"
    return f"{'A request of' if column == 'duration' else 'Blocked for'} {bound} or more"
