"""What an incident keeps: its causes first, since its messages wait for them, and then the rest.

Evidence is gathered again while the incident lasts and once at its end. It outlives the raw rows that it came from.
"""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db import close_old_connections, transaction
from django.utils import timezone

from alerts.incidents import findings
from alerts.incidents.lifecycle import message_data
from alerts.models import Delivery, Incident
from alerts.pool import Pool
from raah.errors import RaahError

logger = logging.getLogger(__name__)

CLAIM = timedelta(minutes=3)
SOONEST_AGAIN = timedelta(minutes=2)
Finder = Callable[[Incident, datetime], dict[str, Any]]


class Found(NamedTuple):
    incident: Incident
    evidence: dict[str, Any]
    only_causes: bool


def claim(limit: int) -> list[Incident]:
    now = timezone.now()
    due = Incident.objects.filter(evidence_due_at__lte=now)
    claimed = []
    # The newest come first, as only their messages are still waiting.
    for incident in due.select_related("project__team", "monitor").order_by("-pk")[:limit]:
        if due.filter(pk=incident.pk, evidence_due_at=incident.evidence_due_at).update(evidence_due_at=now + CLAIM):
            incident.evidence_due_at = now + CLAIM
            claimed.append(incident)
    return claimed


def perform(incident: Incident) -> Found:
    close_old_connections()
    return gather(incident, timezone.now())


def gather(incident: Incident, now: datetime) -> Found:
    is_alert = incident.kind == Incident.Kind.ALERT
    if is_alert and "causes" not in incident.evidence:
        return Found(incident, {"causes": [], **_attempt(findings.causes, incident, incident.started_at)}, True)
    finders: list[Finder] = [findings.chart, findings.visits, findings.releases, findings.new_errors]
    if is_alert and not incident.evidence["causes"]:
        finders.append(findings.causes)  # more data may show what the first minutes did not
    return Found(
        incident, {key: value for one in finders for key, value in _attempt(one, incident, now).items()}, False
    )


def _attempt(finder: Finder, incident: Incident, now: datetime) -> dict[str, Any]:
    """One part that fails loses no other, nor what an earlier try found."""
    try:
        return finder(incident, now)
    except RaahError as error:
        logger.warning("Incident %d lacks some evidence: %s", incident.pk, error)
    except Exception:
        logger.exception("Incident %d lacks some evidence", incident.pk)
    return {}


@transaction.atomic
def record(batch: list[Found]) -> None:
    now = timezone.now()
    for incident, evidence, only_causes in batch:
        incident.evidence |= evidence
        again = now + max(SOONEST_AGAIN, (now - incident.started_at) / 4)
        # If it ended or lost rows to an erasure meanwhile, these findings are out of date, and it is due again already.
        is_current = Incident.objects.filter(pk=incident.pk, evidence_due_at=incident.evidence_due_at).update(
            evidence=incident.evidence,
            evidence_due_at=now + timedelta(seconds=1) if only_causes else None if incident.ended_at else again,
        )
        if is_current and only_causes:
            _release_messages(incident, now)


def _release_messages(incident: Incident, now: datetime) -> None:
    """A message that has been tried keeps its body, so that every retry is the same message."""
    untried = incident.deliveries.filter(status=Delivery.Status.PENDING, attempts=0)
    found = {key: message_data(incident)[key] for key in ("causes", "explanation")}
    for delivery in untried:
        delivery.payload["data"] |= found
        untried.filter(pk=delivery.pk).update(payload=delivery.payload, due_at=now)


pool = Pool("evidence", 2, claim, perform, record)
