"""One round over all rules."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from alerts.availability import health_of, note_health
from alerts.incidents.lifecycle import close_incident, end, open_incident
from alerts.models import Incident, Rule
from alerts.rules import sentences
from alerts.rules.new_errors import has_more_news, judge_errors
from alerts.rules.readings import Answers, Question, Unanswered, answer, questions, reading
from alerts.rules.verdicts import Verdict, despite_gap, earlier_ends, judge
from alerts.status.changes import mark_changed
from alerts.uptime.maintenance import in_maintenance
from raah.errors import RaahError
from raah.store import freshness

logger = logging.getLogger(__name__)

BATCH = 250
LONGEST_BACKLOG = timedelta(minutes=1)
PROGRESS = (*Rule.PROGRESS, "value", "note")

_running = threading.Lock()
# Earlier weeks do not change, so the last round's answers about them serve the next.
_history: dict[Question, float | str | None] = {}


def evaluate_all() -> None:
    if not _running.acquire(blocking=False):
        return
    try:
        rules = list(Rule.objects.filter(paused=False).prefetch_related("project").order_by("project", "pk"))
        began, history = timezone.now(), dict(_history)
        _history.clear()
        for start in range(0, len(rules), BATCH):
            batch = rules[start : start + BATCH]
            record(batch, _verdicts(batch, history), began)
    finally:
        _running.release()


def _verdicts(rules: Sequence[Rule], history: Answers) -> list[Verdict]:
    now = timezone.now()
    # Windows end where the data is complete, so a backlog does not look like a drop.
    until, listening_since = min(freshness.complete_until(), now), freshness.accepting_since()
    if now - until > LONGEST_BACKLOG:
        return [Verdict(None, note="Raah is behind on storing events.")] * len(rules)
    verdicts: dict[int, Verdict] = {}
    asked: dict[int, list[tuple[Question, Question]]] = {}
    for rule in rules:
        with _no_data_on_failure(rule, verdicts):
            if rule.kind == Rule.Kind.NEW_ERROR:
                verdicts[rule.pk] = judge_errors(rule, now)
            else:
                asked[rule.pk] = [questions(rule, end) for end in (until, *earlier_ends(rule, _settled(rule, until)))]
    past = [one for _, *pairs in asked.values() for pair in pairs for one in pair]
    answers = answer([*(one for pairs in asked.values() for one in pairs[0]), *(q for q in past if q not in history)])
    answers |= {one: history[one] for one in past if one in history}
    _history.update({one: answers[one] for one in past if not isinstance(answers[one], str)})
    for rule in (rule for rule in rules if rule.pk in asked):
        with _no_data_on_failure(rule, verdicts):
            present, *earlier = (reading(rule, answers[value], answers[samples]) for value, samples in asked[rule.pk])
            found = judge(rule, present, earlier)
            verdicts[rule.pk] = despite_gap(rule, found) if listening_since > until - rule.window else found
    return [verdicts[rule.pk] for rule in rules]


@contextmanager
def _no_data_on_failure(rule: Rule, verdicts: dict[int, Verdict]) -> Iterator[None]:
    """One rule that fails stops no other."""
    try:
        yield
    except (Unanswered, RaahError) as error:
        verdicts[rule.pk] = Verdict(None, note=str(error))
    except Exception:
        logger.exception("Rule %d could not be evaluated", rule.pk)
        verdicts[rule.pk] = Verdict(None, note="It could not be evaluated. The server's log has the cause.")


def _settled(rule: Rule, until: datetime) -> datetime:
    """Moves in steps of a fifth of the window, so that several rounds ask the same of earlier weeks."""
    step = rule.window.total_seconds() / 5
    return datetime.fromtimestamp(until.timestamp() // step * step, UTC)


@transaction.atomic
def record(evaluated: Sequence[Rule], verdicts: Sequence[Verdict], at: datetime) -> None:
    stored = Rule.objects.filter(pk__in=[rule.pk for rule in evaluated], paused=False)
    rules = {rule.pk: rule for rule in stored.select_for_update().order_by("pk")}
    resting, interval = in_maintenance("rules", at), timedelta(seconds=settings.RAAH_ALERT_INTERVAL)
    done, changed = [], []
    for old, verdict in zip(evaluated, verdicts, strict=True):
        rule = rules.get(old.pk)
        # Two workers that both ran a round must not make a run of two.
        if not rule or rule.checked_at != old.checked_at or _terms(rule) != _terms(old):
            continue
        if rule.checked_at and abs(at - rule.checked_at) < interval / 2:
            continue
        rule.project, before = old.project, (rule.state, rule.health)
        _apply(rule, verdict, at, rule.pk in resting, lasts=max(2 * interval, timedelta(minutes=1)))
        done.append(rule)
        if before != (rule.state, rule.health):
            changed.append(rule)
    Rule.save_many(done, PROGRESS)
    mark_changed(changed)


def _terms(rule: Rule) -> tuple[object, ...]:
    return *rule.subject, rule.above, rule.below, rule.window_minutes


def _apply(rule: Rule, verdict: Verdict, at: datetime, resting: bool, lasts: timedelta) -> None:
    if rule.advance(None if resting else verdict.bad, at):
        (open_incident if rule.failing_since else close_incident)(rule, Incident.Kind.ALERT, at, details(rule, verdict))
    elif not resting and has_more_news(rule, verdict, at):
        for incident in rule.incidents.filter(ended_at=None):
            end(incident, at, "Further errors appeared.")
        open_incident(rule, Incident.Kind.ALERT, at, details(rule, verdict))
    known = verdict.bad is not None
    rule.state = Rule.State.NO_DATA if not known else Rule.State.FIRING if rule.failing_since else Rule.State.OK
    rule.checked_at, rule.value, rule.note = at, verdict.value, verdict.note[:400]
    note_health(rule, health_of(bool(rule.failing_since), resting) if known or resting else "", at, lasts)


def details(rule: Rule, verdict: Verdict) -> dict[str, Any]:
    return {
        "summary": sentences.summary(rule, verdict),
        "kind": rule.kind,
        "metric": rule.metric,
        "filters": rule.filters,
        "window_minutes": rule.window_minutes,
        "value": verdict.value,
        "threshold": verdict.threshold,
        "usual": verdict.usual,
        "samples": verdict.samples,
        **verdict.extra,
    }
