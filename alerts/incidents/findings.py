"""The parts of an incident's evidence, each as JSON."""

from datetime import datetime, timedelta
from typing import Any

from alerts.charts import Point, thinned
from alerts.models import Incident, Rule
from alerts.rules.replay import series
from alerts.rules.verdicts import earlier_ends
from alerts.uptime.timings import slot_of
from raah.faults.groups import refresh
from raah.stats import engine
from raah.stats import visits as single_visits
from raah.stats.affected import count_visits
from raah.stats.explain import explain
from raah.stats.query import Match, Period, Query

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
# Of a longer incident, the evidence covers the beginning.
LONGEST = timedelta(days=3)
EXAMPLES = 5


def rule_of(incident: Incident) -> Rule:
    """The rule as it was when it fired."""
    terms = {name: incident.details[name] for name in ("kind", "metric", "filters", "window_minutes")}
    return Rule(project=incident.project, **terms)


def extent(incident: Incident, now: datetime) -> tuple[datetime, datetime]:
    """It begins with the data that made it fire."""
    lead = timedelta(minutes=incident.details.get("window_minutes", 1))
    end = min(incident.ended_at or now, incident.started_at + LONGEST)
    return incident.started_at - lead, max(end, incident.started_at)


def causes(incident: Incident, now: datetime) -> dict[str, Any]:
    rule, (start, end) = rule_of(incident), extent(incident, now)
    end = min(end, incident.started_at + max(HOUR, 4 * rule.window))
    if rule.kind == Rule.Kind.CHANGE:
        week_before = earlier_ends(rule, end)[0]
        baseline = Period(week_before - (end - start), week_before)
    else:
        # A longer baseline is steadier, and little changed if the trouble had begun by its end.
        baseline = Period(start - max(HOUR, 4 * rule.window), start)
    found = explain(incident.project, rule.metric, Period(start, end), rule.conditions, baseline)
    # With few samples a real breach can pass for noise, and saying so would only tell people to ignore it.
    is_telling = found.verdict not in ("no_data", "noise")
    lines = [found.summary, *(cause.sentence for cause in found.causes)] if is_telling else []
    bounds = {"from": start, "to": end, "baseline_from": baseline.start, "baseline_to": baseline.end}
    return {
        "causes": [cause.as_json() for cause in found.causes],
        "explanation": "\n".join(lines) or None,
        "explained": {name: at.isoformat() for name, at in bounds.items()},
    }


def chart(incident: Incident, now: datetime) -> dict[str, Any]:
    start, end = extent(incident, now)
    margin = max(HOUR, (end - start) / 2)
    start, end = start - margin, min(now, end + margin)
    points: list[Point]
    if incident.kind == Incident.Kind.ALERT:
        rule = rule_of(incident)
        points = [(at, found.value) for at, found in series(rule, start, end).items()]
        is_high = incident.details["value"] > incident.details["threshold"]
        return {"chart": _drawn(rule.measure.label, rule.measure.unit, thinned(points, max if is_high else min))}
    if not incident.monitor or ("chart" in incident.evidence and now - start > DAY):
        return {}  # the first checks are no longer kept
    checks = incident.monitor.checks.filter(slot__gte=slot_of(start), at__range=(start, end)).order_by("at")
    failed = checks.filter(at__lte=incident.ended_at or now).exclude(error="").reverse()[:10]
    return {
        "chart": _drawn("Response time", "ms", thinned(list(checks.values_list("at", "duration")))),
        "checks": [{"at": check.at.isoformat(), "error": check.error} for check in failed],
    }


def _drawn(label: str, unit: str, points: list[Point]) -> dict[str, Any]:
    return {"label": label, "unit": unit, "points": [[at.isoformat(), value] for at, value in points]}


def visits(incident: Incident, now: datetime) -> dict[str, Any]:
    """Those that met the fault. For an outage, those that had a request fail."""
    project, period, details = incident.project, Period(*extent(incident, now)), incident.details
    having, filters = single_visits.Having("error_rate"), []
    if incident.kind == Incident.Kind.ALERT:
        rule = rule_of(incident)
        over = details["threshold"] if rule.measure.unit in ("ms", "score") and not rule.adds_up else None
        having, filters = single_visits.Having(rule.metric, over), list(rule.conditions)
        if groups := details.get("error_groups"):
            filters.append(Match("error_group", "is", tuple(group["id"] for group in groups)))
    examples = []
    if project.privacy.visit_timelines:
        examples = single_visits.latest(project, period, filters, having, EXAMPLES)
    return {
        "visits": {
            "affected": count_visits(project, period, filters, having),
            "all": engine.run(Query(project, period, ["visits"])).rows[0]["visits"],
            "having": {"having": having.metric} | ({} if having.over is None else {"over": having.over}),
            "filters": [one.as_json() for one in filters],
            # Only their ids are kept, so that erasing a visit erases it here too.
            "examples": [single_visits.public_id(visit) for visit in examples],
        }
    }


def releases(incident: Incident, now: datetime) -> dict[str, Any]:
    """Those first seen in the day before it, or during it."""
    project, (start, end) = incident.project, extent(incident, now)

    def seen(period: Period, limit: int) -> list[str]:
        rows = engine.run(Query(project, period, ["pageviews"], ["release"], limit=limit)).rows
        return [row["release"] for row in rows if row["release"]]

    nearby, known = Period(start - DAY, end), set(seen(Period(start - 8 * DAY, start - DAY), 1000))
    found = []
    for name in [name for name in seen(nearby, 100) if name not in known][:EXAMPLES]:
        only = [Match("release", "is", (name,))]
        first = engine.run(Query(project, nearby, ["pageviews"], ["time:minute", "release"], only, limit=1)).rows[0]
        found.append({"name": name, "at": first["time:minute"]})
    return {"releases": sorted(found, key=lambda release: datetime.fromisoformat(release["at"]))}


def new_errors(incident: Incident, now: datetime) -> dict[str, Any]:
    start, end = extent(incident, now)
    refresh(incident.project)
    groups = incident.project.error_groups.filter(first_seen__range=(start - HOUR, end)).order_by("first_seen")[:10]
    return {"errors": [{"id": one.key, "title": one.title[:200], "at": one.first_seen.isoformat()} for one in groups]}
