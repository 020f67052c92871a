"""The page that a chart's Explain action opens."""

from copy import copy
from datetime import timedelta
from typing import Any

from django.http import HttpResponse

from dashboards.navigation import Link
from dashboards.parts import Column, State, Table, TimeChart, render_report, report_view
from dashboards.parts.bars import Share, share_bar
from dashboards.parts.dates import Dates
from dashboards.parts.markers import Marker, note_markers, release_markers
from raah.faults import groups
from raah.stats import metrics
from raah.stats.explain import Cause, Explanation, explain, parse_baseline, segment_heading, segment_name
from raah.stats.query import Match, Period, Row

METRICS = (
    *("visitors", "pageviews", "bounce_rate", "lcp_p75", "inp_p75", "cls_p75"),
    *("duration_p95", "error_rate", "blocking_time", "errors"),
)
BASELINES = {"before": "Just before", "day": "A day earlier", "week": "A week earlier"}
_DAYS_BACK = {"day": 1, "week": 7}
_KINDS = {"mix": "Shift of traffic", "change": "Changed by itself", "volume": ""}
_PAGES = {"traffic": "overview", "vitals": "vitals", "requests": "network", "blocking": "third_parties"}
_MAX_NEW_ERRORS = 5


@report_view()
def explain_page(state: State) -> HttpResponse:
    metric = metrics.find(state.request.GET.get("metric") or METRICS[0])
    # Which filters apply depends on the metric, which only the address tells.
    state = State(state.request, state.project, metric.name)
    query = state.request.GET
    given = parse_baseline(query.get("baseline_from"), query.get("baseline_to"))
    length = state.dates.end - state.dates.start
    offered = [name for name in BASELINES if name not in _DAYS_BACK or length <= timedelta(_DAYS_BACK[name])]
    chosen = state.choice("baseline", offered)
    found = explain(state.project, metric.name, state.period, state.filters, given or _earlier(state.dates, chosen))
    state.omitted_days.update(found.omitted_days)
    state.dimensions_shown.update(name for cause in found.causes for name in cause.segment)
    baseline = Dates(found.baseline_from, found.baseline_to, state.dates.zone)
    both = _spanning(state, baseline)
    shares = [Share(segment_name(cause.segment), cause.share) for cause in found.causes]
    rest = Share("All else", 100 - sum(cause.share for cause in found.causes), "series-6")
    plain = {"baseline_from": None, "baseline_to": None}
    context = {
        "found": found,
        "metric": metric,
        "metrics": [
            Link(state.url({"metric": name}), metrics.find(name).label, current=name == metric.name) for name in METRICS
        ],
        "baseline": baseline,
        "baselines": [
            Link(state.url(plain | {"baseline": name}), BASELINES[name], current=name == chosen and not given)
            for name in offered
        ],
        "chart": _chart(both, state.dates, "chart"),
        "shares": len(shares) > 1 and share_bar([*shares, rest], legend=True),
        "causes": [_card(state, both, cause, place) for place, cause in enumerate(found.causes, 1)],
        "new_errors": _new_errors(state, baseline, found),
    }
    return render_report(state, "causes/explain.html", context)


def _earlier(dates: Dates, choice: str) -> Period | None:
    if choice not in _DAYS_BACK:
        return None
    back = timedelta(_DAYS_BACK[choice])
    return Period(dates.local(dates.start) - back, dates.local(dates.end) - back)


def _spanning(state: State, baseline: Dates) -> State:
    """For charts of the baseline, the period, and enough after it to show whether the change lasted."""
    dates, wide = state.dates, copy(state)
    after = min(dates.end + (dates.end - dates.start) / 2, max(state.now, dates.end))
    wide.dates = Dates(min(baseline.start, dates.start), max(baseline.end, after), dates.zone)
    if dates.whole_days:
        wide.dates = Dates.of(Period(wide.dates.first_day, wide.dates.last_day), dates.zone)
    wide.comparison = "off"
    return wide


def _chart(state: State, period: Dates, id: str, short: bool = False) -> TimeChart:
    chart = TimeChart(state, id, [state.metric], short=short, markers=[])
    bounds = [Marker(period.start, "The period begins", "note"), Marker(period.end, "The period ends", "note")]
    chart.markers = bounds if short else [*bounds, *note_markers(state), *release_markers(state, chart.time)]
    return chart


def _card(state: State, both: State, cause: Cause, place: int) -> dict[str, Any]:
    metric = metrics.find(state.metric)
    group = metric.family.group
    having = {"having": state.metric} if group != "traffic" and cause.kind != "mix" else {}
    if having and metric.shape == "percentile" and cause.baseline and cause.baseline < (cause.value or 0):
        having["over"] = f"{cause.baseline:g}"
    return {
        "cause": cause,
        "name": segment_heading(cause.segment),
        "kind": _KINDS[cause.kind],
        "aliases": [segment_name(alias) for alias in cause.aliases],
        "chart": _chart(both.narrowed(*cause.filters), state.dates, f"cause-{place}", short=True),
        "report_url": state.link(_PAGES.get(group, "errors"), *cause.filters),
        "visits_url": state.link("visits", *cause.filters, query=having),
    }


def _new_errors(state: State, baseline: Dates, found: Explanation) -> Table | None:
    """Those that the baseline did not have, which often name the fault behind a segment."""
    if found.verdict in ("noise", "no_data", "usual") or not state.answers("errors"):
        return None
    now = state.rows(["errors", "error_visits"], ["error_group"], limit=200)
    known = state.narrowed(Match("error_group", "is", tuple(row["error_group"] for row in now)))
    old = (
        {row["error_group"] for row in known.rows(["errors"], ["error_group"], limit=200, dates=baseline)}
        if now
        else ()
    )
    new = [row for row in now if row["error_group"] not in old][:_MAX_NEW_ERRORS]
    titles = groups.find(state.project, [row["error_group"] for row in new])

    def link(row: Row) -> str | None:
        return state.link("error_group", key=row["error_group"])

    rows = [row | {"title": str(titles.get(row["error_group"], row["error_group"]))} for row in new]
    return (
        Table(state, "errors", [Column("title", "Error", link=link), "errors", "error_visits"], rows) if new else None
    )
