"""The page that ranks what costs a goal its conversions."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.http import HttpResponse

from dashboards.behaviour.rates import RateChart
from dashboards.navigation import Link
from dashboards.parts import Column, State, Table, render_report, report_view
from dashboards.parts.bars import Share, share_bar
from dashboards.parts.columns import FEW_SAMPLES
from dashboards.parts.filters import is_
from raah.faults import groups
from raah.stats.impact import Band, Factor, fall, impact, lcp_bands
from raah.stats.impact.study import BLOCKING_MS, SLOW_CALL_MS
from raah.stats.query import Row
from raah.stats.values import percent
from raah.store.tables import VITALS

_TITLES = {"lcp": "Poor LCP", "inp": "Poor INP", "cls": "Poor CLS"}
_KINDS = {"error": "Error", "endpoint": "Slow or failing endpoint", "script": "Blocking script"}
_MET = {
    "lcp": f"waited over {VITALS['lcp'][1] / 1000:g} s for a page’s main content",
    "inp": f"waited over {VITALS['inp'][1]} ms for a page to react",
    "cls": f"saw a page shift by more than {VITALS['cls'][1]}",
    "error": "met this error",
    "endpoint": f"had a call to it fail or take over {SLOW_CALL_MS / 1000:g} s",
    "script": f"had the page held up by it for {BLOCKING_MS} ms or more",
}


@report_view("visits")
def impact_page(state: State) -> HttpResponse:
    goals = {str(goal.pk): goal for goal in state.project.goals.all()}
    if not goals:
        return render_report(state, "causes/impact.html", {"create_url": state.link("goal_create")})
    goal = goals[state.choice("goal", list(goals))]
    question = (state.project, state.period, goal.match, state.filters)
    found = impact(*question)
    state.omitted_days.update(found.omitted_days)
    errors = groups.find(state.project, [one.value or "" for one in found.factors if one.factor == "error"])
    rows = [_row(state, factor, errors) for factor in found.factors]
    costly = [row for row in rows if row["significant"]]
    for row in costly:
        lost = Share("Lost conversions", row["lost_conversions"], "bad")
        row["bar"] = share_bar([lost], "count", costly[0]["lost_conversions"])
    others = [row for row in rows if not row["significant"]]
    fallen = state.earlier and fall(state.project, state.period, state.earlier.period, goal.match, state.filters, found)
    context = {
        "fall": fallen,
        "grown": [(_row(state, one.factor, errors), one) for one in fallen.causes] if fallen else [],
        "chart": RateChart(state.of_visits(), [goal.match], None, short=True),
        "rate": percent(found.conversions, found.visits),
        "goal": goal,
        "goals": [Link(state.url({"goal": key}), one.name, current=one == goal) for key, one in goals.items()],
        "found": found,
        "costly": costly,
        "judged": any(factor.enough_data for factor in found.factors),
        "others": others and Table(state, "factors", _factor_columns(), others, limit=len(others)),
        "bands": _band_table(state, lcp_bands(*question)),
    }
    return render_report(state, "causes/impact.html", context)


def _row(state: State, factor: Factor, errors: Mapping[str, Any]) -> Row:
    value = factor.value or ""
    title = str(errors.get(value, value)) if factor.factor == "error" else value or _TITLES[factor.factor]
    row = vars(factor) | {"title": title, "kind": _KINDS.get(factor.factor, "Web Vital"), "met": _MET[factor.factor]}
    row["url"] = _link(state, factor)
    if factor.effect is None or factor.low is None or factor.high is None or factor.conversion_rate is None:
        return row | {"finding": "Not enough data", "interval": None}
    return row | {
        "finding": "Possible cost" if factor.high < 0 else "No cost found",
        "interval": f"{factor.low:+.1f} to {factor.high:+.1f}".replace("-", "−"),
        "otherwise": min(100, factor.conversion_rate - factor.effect),
        "points": [-factor.effect, -factor.high, -factor.low],
        "lost_range": [-bound * factor.visits / 100 for bound in (factor.high, factor.low)],
        "revenue": [f"{amount:,.0f} {currency}" for currency, amount in factor.lost_revenue.items() if amount >= 0.5],
    }


def _link(state: State, factor: Factor) -> str | None:
    if factor.value is None:
        return state.link("vitals", query={"vital": f"{factor.factor}_p75"})
    if factor.factor == "error":
        return state.link("error_group", key=factor.value)
    page, dimension = ("network", "endpoint") if factor.factor == "endpoint" else ("third_parties", "host")
    return state.link(page, is_(dimension, factor.value))


def _factor_columns() -> list[Column]:
    meaning = "The likely change in these visits’ conversion rate, in percentage points, at 95 %."
    return [
        Column("title", "Factor", link=lambda row: row["url"]),
        Column("finding", "Finding", description="A possible cost may be chance, given how many factors were tried."),
        Column("visits", "Visits", "count", "Those that met it before they converted or left."),
        Column("interval", "Effect (points)", description=meaning),
        Column("kind", "Kind"),
    ]


def _band_table(state: State, bands: Sequence[Band]) -> Table:
    rows: list[Row] = [vars(band) | {"band": _band_name(band)} for band in bands if band.visits]

    def rate(key: str, label: str, colour: str) -> list[Column]:
        top = max((row[key] for row in rows if row["visits"] >= FEW_SAMPLES), default=100)

        def bar(row: Row) -> str:
            return share_bar([Share(label, row[key], colour)], total=top) if row["visits"] >= FEW_SAMPLES else ""

        drawn = Column(f"{key}_bar", f"{label}, to scale", render=bar, in_csv=False)
        return [Column(key, label, "percent", samples="visits"), drawn]

    columns = [Column("band", "First page’s LCP"), Column("visits", "Visits", "count")]
    columns += [
        *rate("conversion_rate", "Conversion rate", "series-1"),
        *rate("bounce_rate", "Bounce rate", "series-3"),
    ]
    return Table(state, "bands", columns, rows, empty="No visit’s first page reported an LCP in this period.")


def _band_name(band: Band) -> str:
    above, up_to = (f"{(ms or 0) / 1000:g}" for ms in (band.above, band.up_to))
    return f"Up to {up_to} s" if not band.above else f"{above}–{up_to} s" if band.up_to else f"Over {above} s"
