"""When a rule would have fired in the past week."""

import copy
import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings

from alerts.charts import Chart, thinned
from alerts.models import Rule
from alerts.rules.new_errors import matching
from alerts.rules.readings import Reading, questions, reading
from alerts.rules.verdicts import earlier_ends, judge
from raah.faults.groups import refresh
from raah.faults.models import Status
from raah.stats.query import Period, Query
from raah.stats.sliding import sliding

WEEK = timedelta(weeks=1)
# How many times the window is looked at while it moves by its own length.
MOST_LOOKS = 4


@dataclass(frozen=True)
class Replay:
    firings: list[tuple[datetime, datetime]]
    chart: Chart | None = None
    step: timedelta | None = None
    no_data_share: float = 0  # in percent

    @property
    def total(self) -> timedelta:
        return sum((end - start for start, end in self.firings), timedelta())


def series(rule: Rule, start: datetime, end: datetime) -> dict[datetime, Reading]:
    """What the rule would have read, by the end of each window."""
    looks, period = min(MOST_LOOKS, rule.window_minutes), Period(start, end)
    value, samples = questions(rule, end)
    names = dict.fromkeys(one.metric for one in (value, samples) if one.filters == value.filters)
    rows = counts = sliding(Query(rule.project, period, list(names), (), value.filters), rule.window, looks)
    if samples.filters != value.filters:
        counts = sliding(Query(rule.project, period, [samples.metric], (), samples.filters), rule.window, looks)
    return {at: reading(rule, row[value.metric], counts[at][samples.metric]) for at, row in rows.items()}


def replay(rule: Rule, now: datetime) -> Replay:
    if rule.kind == Rule.Kind.NEW_ERROR:
        return _replay_errors(rule, now)
    readings = series(rule, now - WEEK, now)
    earlier = [series(rule, end - WEEK, end).values() for end in earlier_ends(rule, now)]
    step = rule.window / min(MOST_LOOKS, rule.window_minutes)
    trial, each_step = copy.copy(rule), step.total_seconds() / settings.RAAH_ALERT_INTERVAL
    trial.evaluations_to_fire, trial.evaluations_to_clear = (math.ceil(run / each_step) for run in rule.runs)
    trial.failing_since, trial.streak = None, 0
    changes, points = [], []
    for (at, present), *before in zip(readings.items(), *earlier, strict=True):
        verdict = judge(trial, present, before)
        points.append((at, None if verdict.bad is None else verdict.value))
        if trial.advance(verdict.bad, at):
            changes.append(at)
    firings = list(zip(changes[::2], [*changes[1::2], now], strict=False))
    limits = [limit for limit in (rule.above, rule.below) if limit is not None and rule.kind == Rule.Kind.THRESHOLD]
    chart = Chart(
        rule.measure.label, rule.measure.unit, thinned(points, max if rule.above is not None else min), limits, firings
    )
    return Replay(firings, chart, step, 100 * sum(value is None for _, value in points) / len(points))


def _replay_errors(rule: Rule, now: datetime) -> Replay:
    refresh(rule.project)
    recent = rule.project.error_groups.filter(first_seen__gt=now - WEEK).exclude(status=Status.IGNORED)
    firings: list[tuple[datetime, datetime]] = []
    for group in matching(rule, list(recent.order_by("first_seen")), now - WEEK, now):
        start = firings.pop()[0] if firings and group.first_seen <= firings[-1][1] else group.first_seen
        firings.append((start, min(group.first_seen + rule.window, now)))
    return Replay(firings)
