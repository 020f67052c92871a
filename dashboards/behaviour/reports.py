"""A full table for each dimension of traffic."""

from django.http import Http404, HttpResponse

from dashboards.behaviour.world import WorldMap
from dashboards.navigation import Link
from dashboards.parts import Breakdown, Column, State, render_report, report_view

GROUPS = {
    "Pages": ["page", "entry_page", "exit_page", "route", "hostname"],
    "Sources": ["source", "channel", "referrer", "utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content"],
    "Places": ["country", "region", "city", "isp", "asn"],
    "Devices": ["device", "browser", "browser_version", "os", "language"],
}
WITHIN = {"region": "country", "city": "country", "browser_version": "browser"}
VITALS = ["lcp_p75", "inp_p75", "cls_p75"]


@report_view(shareable=True)
def report(state: State, dimension: str = "page") -> HttpResponse:
    group = next((names for names in GROUPS.values() if dimension in names), None)
    if group is None:
        raise Http404
    metrics, beside = _figures(dimension)
    table = Breakdown(
        state, dimension, metrics, beside=beside, within=WITHIN.get(dimension, ""), compare=True, full=True
    )

    def link(name: str, label: str, current: bool) -> Link:
        return Link(state.link("report", dimension=name) or "", label, current=current)

    context = {
        "column": Column.of(dimension),
        "groups": [link(names[0], label, names is group) for label, names in GROUPS.items()],
        "dimensions": [link(name, Column.of(name).label, name == dimension) for name in group],
        "map": WorldMap(state, "map") if dimension == "country" else None,
        "table": table,
        "subscriptions_url": state.link("subscriptions"),
    }
    return render_report(state, "behaviour/report.html", context)


def _figures(dimension: str) -> tuple[list[str], list[str]]:
    """The metrics that choose the rows, and those beside them."""
    if dimension == "exit_page":
        return ["visitors", "visits", "views_per_visit", "visit_duration"], []
    if dimension in ("page", "route", "hostname"):
        return ["visitors", "pageviews"], ["bounce_rate", "engaged_time", "scroll_depth", *VITALS]
    return ["visitors", "visits"], ["bounce_rate", "visit_duration", *VITALS]
