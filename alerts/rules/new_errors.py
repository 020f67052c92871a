"""The verdict of a rule on new and returning errors. It is bad for one window after each piece of news."""

from datetime import datetime, timedelta

from alerts.models import Rule
from alerts.rules.verdicts import Verdict
from raah.faults.groups import FRESH, news
from raah.faults.models import ErrorGroup
from raah.stats import engine
from raah.stats.parse import MAX_VALUES
from raah.stats.query import Match, Period, Query

MOST_NAMED = 10


def judge_errors(rule: Rule, now: datetime) -> Verdict:
    # News that came while nothing was evaluated is still news.
    since = max(rule.created_at, min(now - rule.window, rule.checked_at or now))
    groups = matching(rule, news(rule.project, since), now - FRESH, now + timedelta(minutes=1))
    return Verdict(bool(groups), len(groups), len(groups), threshold=0, extra=_about(groups) if groups else {})


def matching(rule: Rule, groups: list[ErrorGroup], start: datetime, end: datetime) -> list[ErrorGroup]:
    """Those that occurred often enough within the rule's filters."""
    groups = groups[-MAX_VALUES:]
    if not groups or not (rule.filters or rule.needed_samples > 1):
        return groups
    filters = [*rule.conditions, Match("error_group", "is", tuple(group.key for group in groups))]
    rows = engine.run(
        Query(rule.project, Period(start, end), ["errors"], ["error_group"], filters, limit=MAX_VALUES)
    ).rows
    frequent = {row["error_group"] for row in rows if row["errors"] >= rule.needed_samples}
    return [group for group in groups if group.key in frequent]


def has_more_news(rule: Rule, verdict: Verdict, now: datetime) -> bool:
    """Whether a firing rule should speak again. At most twice a window, since anyone can post new errors."""
    if not (verdict.bad and "error_groups" in verdict.extra and rule.failing_since):
        return False
    incident = rule.incidents.filter(ended_at=None).first()
    if not incident or now - incident.started_at < rule.window / 2:
        return False
    return bool(verdict.extra["news_at"] > incident.details.get("news_at", ""))


def _about(groups: list[ErrorGroup]) -> dict[str, object]:
    latest = groups[::-1][:MOST_NAMED]
    assert latest[0].raised_at
    return {
        "news_at": latest[0].raised_at.isoformat(timespec="microseconds"),
        "error_groups": [{"id": one.key, "title": one.title[:200], "returned": one.has_returned} for one in latest],
    }
