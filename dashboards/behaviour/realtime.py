from datetime import timedelta

from django.http import HttpResponse

from dashboards.parts import Breakdown, Column, State, Table, Tiles, TimeChart, render_report, report_view
from dashboards.parts.columns import columns_of, needed_by
from dashboards.parts.dates import Dates
from dashboards.parts.filters import is_
from raah.stats.realtime import current_pages, present

NOW = Column("now", "On the site now", "count", "Visitors with a page view or an event in the last 5 minutes.")


@report_view(shareable=True)
def realtime(state: State) -> HttpResponse:
    end = state.now.replace(second=0, microsecond=0) + timedelta(minutes=1)
    state.dates, state.comparison = Dates(end - timedelta(minutes=30), end, state.project.timezone), "off"
    figures = columns_of(["visitors", "pageviews", "events", "lcp_p75", "errors"])
    (recent,) = state.rows(needed_by(figures))
    page = Column.of("page", link=lambda row: state.filtered(is_("page", row["page"])))
    pages = current_pages(state.project, state.now, state.filters, limit=100)
    quiet = "Nobody in the last 30 minutes."
    context = {
        "tiles": Tiles(
            state,
            "tiles",
            [NOW, *figures],
            row=recent | {"now": visitors_now(state)},
            note=lambda column, _: "last 5 minutes" if column is NOW else "last 30 minutes",
        ),
        "chart": TimeChart(state, "chart", ["pageviews"], markers=[], short=True),
        "pause_url": state.url({"paused": "1"}),
        "resume_url": state.url({"paused": None}),
        "panels": {
            "Where they are now": Table(
                state, "page", [page, "visitors"], pages, bar="visitors", limit=9, empty="Nobody is on the site now."
            ),
            "Sources": Breakdown(state, "source", ["visitors"], empty=quiet),
            "Countries": Breakdown(state, "country", ["visitors"], empty=quiet),
            "Events": Breakdown(state, "event", ["events"], empty="No event in the last 30 minutes."),
        },
    }
    return render_report(state, "behaviour/realtime.html", context)


def visitors_now(state: State) -> int | None:
    (row,) = state.rows(["visitors"], dates=Dates.of(present(state.now), state.project.timezone))
    visitors: int | None = row["visitors"]
    return visitors
