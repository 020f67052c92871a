"""What other parties' scripts and services cost, by vendor."""

from collections.abc import Iterator
from functools import cache, partial

from django.http import HttpResponse

from dashboards.experience.held_back import held_back
from dashboards.experience.links import endpoint_column, examples_url
from dashboards.parts import Breakdown, Column, State, Table, TimeChart, render_report, report_view
from dashboards.parts.filters import is_
from raah.stats.query import Match, Row
from raah.stats.values import capped_percent

MAX_PARTIES = 500
THIRD = is_("party", "third")

FIGURES = [
    Column(
        "blocking",
        "Blocking per view",
        "ms",
        "How long it holds the main thread in a view that has it, in the browsers that measure this.",
        samples="measured_views",
    ),
    Column("blocking_time", "Blocking in all", "ms", "The sum over all views."),
    Column("share", "Share of views", "percent", "Page views that loaded it, called it or were blocked by it."),
    Column("requests", "Requests", "count", "Its scripts, and the page’s calls to it."),
    Column("load", "Load time p75", "ms", "Of one of its scripts.", samples="scripts"),
    Column(
        "bytes",
        "Bytes per view",
        "bytes",
        "Its scripts’ transfer size in a view that has it. A dash where it sends no Timing-Allow-Origin header.",
        samples="sized",
    ),
]


@report_view("blocking_time", shareable=True)
def third_parties(page: State) -> HttpResponse:
    state = page.narrowed(THIRD)
    chosen = page.pinned("host") or page.pinned("vendor")
    name = Column("name", "Vendor or host", link=lambda row: page.filtered(is_(row["dimension"], row["name"])))
    empty = "No page loaded a script from another party, or called one, in this period."
    rows = cache(partial(party_rows, page))
    context = {
        "chosen": chosen,
        "back": page.url_with_only(page.without("vendor", "host", "script")),
        "parties": Table(page, "parties", [name, *FIGURES], rows, full=not chosen, bar="blocking_time", empty=empty),
        "chart": TimeChart(state, "chart", ["blocking_time"], short=not chosen),
        "examples": examples_url(state, "blocking_time"),
        "held_back": held_back(page, ["request"]),
        "settings": page.link("project_settings"),
        "details": _details(state) if chosen else None,
    }
    return render_report(page, "experience/third_parties.html", context)


def party_rows(state: State) -> list[Row]:
    """A row for each known vendor and each other host, the most blocking first."""
    views = state.for_metric("pageviews").rows(["pageviews"], ["browser", "os"], limit=10_000)
    pageviews = sum(row["pageviews"] for row in views)
    measuring = capped_percent(sum(row["pageviews"] for row in views if _measures_blocking(row)), pageviews) or 0
    rows = []
    for dimension, chosen in _parties(state):
        found = chosen.rows(
            ["requests", "request_views", "blocking_time", "blocking_views"], [dimension], limit=MAX_PARTIES
        )
        of_scripts = chosen.narrowed(is_("kind", "script"))
        loads = found and of_scripts.rows(
            ["requests", "duration_p75", "bytes", "bytes_samples"], [dimension], limit=10_000
        )
        scripts = {row[dimension]: row for row in loads}
        rows += [_figures(dimension, row, scripts.get(row[dimension], {}), pageviews, measuring) for row in found]
    return sorted(rows, key=lambda row: (-(row["blocking_time"] or 0), -(row["share"] or 0), row["name"]))


def _parties(state: State) -> Iterator[tuple[str, State]]:
    """Summaries count a vendor's views only as a whole, so those with a host that the owner claims go apart."""
    known = Match("vendor", "is_not", (None,))
    claimed = state.narrowed(known, is_("party", "first")).rows(
        ["requests", "blocking_time"], ["vendor"], limit=MAX_PARTIES
    )
    mixed = [row["vendor"] for row in claimed]
    yield "vendor", state.narrowed(Match("vendor", "is_not", (None, *mixed)))
    if mixed:
        yield "vendor", state.narrowed(is_("vendor", *mixed), THIRD)
    yield "host", state.narrowed(is_("vendor", None), THIRD)


def _measures_blocking(row: Row) -> bool:
    """Only Chromium does, and on iOS every browser is Safari inside."""
    return row["browser"] not in ("Safari", "Firefox") and row["os"] != "iOS"


def _figures(dimension: str, row: Row, scripts: Row, pageviews: int, measuring: float) -> Row:
    views = max(row["request_views"] or 0, row["blocking_views"] or 0)
    measured_views = max(views * measuring / 100, row["blocking_views"] or 0)
    blocked = row["blocking_time"]
    if blocked is None and scripts and measured_views >= 1:
        blocked = 0  # its scripts ran where they would have been caught
    sized = scripts.get("bytes_samples")
    return {
        "dimension": dimension,
        "name": row[dimension],
        "share": capped_percent(views or None, pageviews),
        "requests": row["requests"],
        "scripts": scripts.get("requests"),
        "load": scripts.get("duration_p75"),
        "sized": sized,
        "bytes": scripts["bytes"] / sized * scripts["requests"] / views if sized and views else None,
        "measured_views": round(measured_views),
        "blocking": blocked / measured_views if blocked is not None and measured_views else None,
        "blocking_time": blocked,
    }


def _details(state: State) -> dict[str, Breakdown]:
    blocking = [Column.of("blocking_time", label="Blocking"), Column.of("blocking_views", label="Views")]
    unblocked = "It blocked no view in this period."
    timing: list[str | Column] = ["requests", Column.of("duration_p75", label="p75"), "error_rate", "bytes"]
    return {
        "scripts": Breakdown(state, "script", blocking, empty=unblocked),
        "pages": Breakdown(state, "page", blocking, empty=unblocked),
        "endpoints": Breakdown(state, endpoint_column(state), timing),
    }
