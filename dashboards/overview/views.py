from functools import cache, partial

from django.http import HttpResponse

from dashboards.behaviour.goals import GoalTable
from dashboards.behaviour.realtime import visitors_now
from dashboards.parts import Breakdown, State, Tabs, Tiles, TimeChart, render_report, report_view
from raah.stats.rows import has_imported_totals
from raah.store.models import StoredDay

TRAFFIC = ["visitors", "visits", "pageviews", "views_per_visit", "bounce_rate", "visit_duration"]
EXPERIENCE = ["lcp_p75", "inp_p75", "cls_p75", "fcp_p75", "ttfb_p75", "error_visits"]
PANELS = {
    "Sources": {"Sources": "source", "Channels": "channel", "Campaigns": "utm_campaign"},
    "Pages": {"Top": "page", "Entry": "entry_page", "Exit": "exit_page"},
    "Places": {"Countries": "country", "Regions": "region", "Cities": "city"},
    "Devices": {"Browsers": "browser", "Systems": "os", "Types": "device"},
}
BESIDE = ["lcp_p75", "inp_p75"]


@report_view(shareable=True)
def overview(state: State) -> HttpResponse:
    charted = state.choice("metric", TRAFFIC + EXPERIENCE)
    panels = [
        Tabs(state, title.lower(), title, {label: _top(state, dimension) for label, dimension in tabs.items()})
        for title, tabs in PANELS.items()
    ]
    goals = list(state.project.goals.all())
    context = {
        "present": cache(partial(visitors_now, state)),
        "realtime_url": state.link("realtime"),
        "traffic": Tiles(state, "traffic", TRAFFIC, chooses="metric", chosen=charted),
        "experience": Tiles(state, "experience", EXPERIENCE, chooses="metric", chosen=charted),
        "chart": TimeChart(state, "chart", [charted]),
        "panels": panels,
        "goals": goals and GoalTable(state.of_visits(), goals, limit=5, more=state.link("goals")),
        "has_data": StoredDay.objects.filter(project=state.project.pk).exists(),
        "install_url": state.link("project_install"),
    }
    return render_report(state, "overview/overview.html", context)


def _top(state: State, dimension: str) -> Breakdown:
    # Imported totals know every source's visits, but not its visitors.
    by_visits = dimension in PANELS["Sources"].values() and has_imported_totals(state.project, state.period)
    return Breakdown(
        state,
        dimension,
        ["visits" if by_visits else "visitors"],
        beside=[] if dimension == "exit_page" else BESIDE,
        more=state.link("report", dimension=dimension),
    )
