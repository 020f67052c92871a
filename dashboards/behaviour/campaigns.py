from functools import partial

from django.http import HttpResponse

from dashboards.models import Goal
from dashboards.navigation import Link
from dashboards.parts import Breakdown, Column, State, render_report, report_view
from dashboards.parts.breakdowns import rows_beside
from dashboards.parts.filters import is_
from raah.stats.query import Match, Row

DIMENSIONS = ["utm_campaign", "utm_source", "utm_medium", "utm_content", "utm_term"]
ERRORS = Column("error_share", "With errors", "percent", "The share of visits that met a JavaScript error.")


@report_view(shareable=True)
def campaigns(page: State) -> HttpResponse:
    dimension = page.choice("by", DIMENSIONS)
    state = page.of_visits()
    goals = {str(goal.pk): goal for goal in state.project.goals.all()}
    goal = goals[state.choice("goal", list(goals))] if goals else None
    currencies = [row["currency"] for row in state.rows(["revenue"], ["currency"]) if row["currency"]]
    currency = state.choice("currency", currencies) if currencies else ""

    beside: list[str | Column] = ["bounce_rate", "engaged_time"]
    if goal:
        beside.append(Column("conversions", "Conversions", "count", f"Visits that met the goal “{goal.name}”."))
        beside.append(Column("converted", "Conversion rate", "percent", "Conversions, as a share of the row’s visits."))
    if currency:
        beside.append(Column("earned", f"Revenue ({currency})", "money", "From all custom events in this currency."))
    table = Breakdown(
        state.narrowed(Match(dimension, "is_not", (None,))),
        dimension,
        ["visitors", "visits"],
        beside=[*beside, "lcp_p75", ERRORS],
        extend=partial(_add_outcomes, dimension, goal, currency),
        id="campaigns",
        full=True,
        empty=f"No visit in this period came with a tag. Add ?{dimension}=… to the links that you share.",
    )
    chosen = next(filter(None, (page.pinned(name) for name in (dimension, *DIMENSIONS))), None)
    context = {
        "table": table,
        "chosen": chosen,
        "back": page.url_with_only(page.without(*DIMENSIONS)),
        "landings": Breakdown(state, "entry_page", ["visits", "bounce_rate"], beside=["lcp_p75"]),
        "exits": Breakdown(state, "exit_page", ["visits", "views_per_visit"]),
        "funnels": [Link(state.link("funnel", pk=one.pk) or "", one.name) for one in page.project.funnels.all()],
        "dimensions": [
            Link(state.url({"by": name}), Column.of(name).label, current=name == dimension) for name in DIMENSIONS
        ],
        "goal": goal,
        "goals": [Link(state.url({"goal": key}), each.name, current=each is goal) for key, each in goals.items()],
        "currency": currency,
        "currencies": [Link(state.url({"currency": code}), code, current=code == currency) for code in currencies],
        "goal_url": state.link("goal_create"),
    }
    return render_report(page, "behaviour/campaigns.html", context)


def _add_outcomes(dimension: str, goal: Goal | None, currency: str, state: State, rows: list[Row]) -> None:
    def figures(metric: str, *filters: Match) -> list[tuple[Row, float | None]]:
        found = rows_beside(state.narrowed(*filters), [dimension], rows, [metric])
        return [(row, other[metric]) for row, other in zip(rows, found, strict=True)]

    for row, visits in figures("error_visits"):
        # A visit can meet errors after the period in which it acted, which could take the share past all.
        share = state.rate(visits, row["visits"])
        row["error_share"] = share and min(100, share)
    for row, visits in figures("visits", goal.match) if goal else ():
        row |= {"conversions": visits, "converted": state.rate(visits, row["visits"])}
    for row, revenue in figures("revenue", is_("currency", currency)) if currency else ():
        row["earned"] = revenue
