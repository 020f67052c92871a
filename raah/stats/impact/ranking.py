"""Ranks what costs a goal its conversions."""

from collections.abc import Mapping, Sequence

from raah.projects.models import Project
from raah.stats.impact.estimate import Estimate, Presence, estimate, surely_costly, visits_struck
from raah.stats.impact.findings import Factor, Impact, Suspect
from raah.stats.impact.study import Study
from raah.stats.impact.tallies import EVERY_STEP, tally
from raah.stats.inference import NORMAL
from raah.stats.query import Did, Filter, Period
from raah.stats.sequences import sealed_days

_Z = NORMAL.inv_cdf(0.975)


def impact(project: Project, period: Period, goal: Filter, filters: Sequence[Filter] = ()) -> Impact:
    """The largest sure loss first; then the unsure, and last those with too little data."""
    study = Study(project, period, goal, filters)
    visits, conversions = study.totals()
    tallies = tally(study)
    met = [
        (number, suspect, struck / study.sampled)
        for number, suspect in enumerate(study.suspects, 1)
        if (struck := visits_struck(tallies[number]))
    ]
    steps = tallies[EVERY_STEP]
    pools = {"error": Presence(steps), "script": Presence(steps, steps.sees_blocking)}
    estimates = [estimate(tallies[number], pools.get(suspect.kind)) for number, suspect, _ in met]
    worth = _worth_of_conversion(study, conversions) if any(estimates) else {}
    factors = [
        _factor(suspect, struck, found, sure, worth)
        for (_, suspect, struck), found, sure in zip(met, estimates, surely_costly(estimates), strict=True)
    ]
    factors.sort(key=lambda one: (not one.significant, not one.enough_data, -(one.lost_conversions or 0), -one.visits))
    return Impact(factors, visits, conversions, 100 * study.sampled, sealed_days(study.scope))


def _factor(suspect: Suspect, visits: float, found: Estimate | None, sure: bool, worth: Mapping[str, float]) -> Factor:
    if found is None:
        return Factor(*suspect, round(visits))
    lost = max(0, round(-found.effect * visits))
    return Factor(
        *suspect,
        round(visits),
        effect=100 * found.effect,
        low=100 * (found.effect - _Z * found.error),
        high=100 * (found.effect + _Z * found.error),
        significant=sure,
        lost_conversions=lost,
        lost_revenue={currency: round(lost * amount, 2) for currency, amount in worth.items()},
        conversion_rate=100 * found.rate,
        enough_data=True,
    )


def _worth_of_conversion(study: Study, conversions: int) -> dict[str, float]:
    """By currency, the revenue of the visits that converted, over their number."""
    if not any(row["currency"] for row in study.query(["revenue"], ["currency"])):
        return {}
    rows = study.query(["revenue"], ["currency"], Did(study.goal))
    return {row["currency"]: row["revenue"] / conversions for row in rows if row["currency"] and conversions}
