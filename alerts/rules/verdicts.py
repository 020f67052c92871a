"""Whether a rule's figures are bad. Live evaluation and the replay both ask here."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from statistics import median
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from alerts.models import Rule
from alerts.rules.readings import Reading

WEEKS = 4


class Verdict(NamedTuple):
    bad: bool | None  # None: no data
    value: float | None = None
    samples: int = 0
    threshold: float | None = None
    usual: float | None = None
    note: str = ""  # why there is no data
    extra: dict[str, Any] = {}

    @property
    def is_high(self) -> bool:
        return self.value is not None and self.threshold is not None and self.value > self.threshold


def earlier_ends(rule: Rule, end: datetime) -> list[datetime]:
    """The ends of the windows that say what is usual: the same local time in earlier weeks."""
    if rule.kind not in (Rule.Kind.CHANGE, Rule.Kind.SILENCE):
        return []
    local = end.astimezone(ZoneInfo(rule.project.timezone))
    weeks = [(local - timedelta(weeks=count)).astimezone(UTC) for count in range(1, WEEKS + 1)]
    # Without history, the window before shows whether there was traffic to stop.
    return weeks + [end - rule.window] * (rule.kind == Rule.Kind.SILENCE)


def judge(rule: Rule, now: Reading, earlier: Sequence[Reading]) -> Verdict:
    if rule.kind == Rule.Kind.SILENCE:
        return _silence(rule, now, earlier)
    if now.value is None or (not rule.adds_up and now.samples < rule.needed_samples):
        return _too_few(rule, now)
    if rule.kind == Rule.Kind.CHANGE:
        return _change(rule, now, earlier)
    verdict = _against(now, rule.above, rule.below)
    # An amount that is low needs no samples: having none is the very news.
    return _too_few(rule, now) if verdict.is_high and verdict.bad and now.samples < rule.needed_samples else verdict


def despite_gap(rule: Rule, verdict: Verdict) -> Verdict:
    """Raah was away for a part of the window, so an amount is only a lower bound. Keeps what more would not change."""
    if not rule.adds_up or verdict.bad is None:
        return verdict
    would_fire = verdict.bad and not verdict.is_high
    would_clear = not verdict.bad and rule.failing_since and rule.above is not None
    if would_fire or would_clear:
        return verdict._replace(bad=None, note="Raah was not taking events for a part of the window.")
    return verdict


def _too_few(rule: Rule, now: Reading) -> Verdict:
    return Verdict(None, *now, note=f"It has {now.samples:,} of the {max(rule.needed_samples, 1):,} samples needed.")


def _against(now: Reading, above: float | None, below: float | None) -> Verdict:
    assert now.value is not None
    if below is not None and (now.value < below or above is None):
        return Verdict(now.value < below, *now, below)
    return Verdict(above is not None and now.value > above, *now, above)


def _change(rule: Rule, now: Reading, earlier: Sequence[Reading]) -> Verdict:
    known = [one.value for one in earlier if one.value is not None and one.samples >= max(rule.needed_samples, 1)]
    if not known:
        return Verdict(None, *now, note="No earlier week has enough samples for these hours.")
    if (usual := median(known)) <= 0:
        return Verdict(None, *now, note="The usual value is 0, of which there is no percentage.")
    above = None if rule.above is None else usual * (1 + rule.above / 100)
    below = None if rule.below is None else usual * (1 - rule.below / 100)
    return _against(now, above, below)._replace(usual=usual)


def _silence(rule: Rule, now: Reading, earlier: Sequence[Reading]) -> Verdict:
    *weeks, before = (one.value or 0 for one in earlier)
    usual = median([count for count in weeks if count] or [before])
    if now.value or rule.failing_since or usual >= max(rule.needed_samples, 1):
        return Verdict(not now.value, *now, threshold=0, usual=usual)
    return Verdict(None, *now, note="There is too little traffic at this hour for a silence to mean anything.")
