"""Opening and closing incidents. Call these inside the transaction that changes the state of the rule or monitor."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from alerts.channels.message import payload_of
from alerts.delivery import outbox
from alerts.models import Channel, Incident, Rule, Watch

# The types of the messages that open and close each kind.
TYPES = {
    "alert": ("alert.firing", "alert.resolved"),
    "monitor": ("monitor.down", "monitor.up"),
    "certificate": ("certificate.expiring", "certificate.renewed"),
}
# The longest that an alert waits for its causes.
WAIT_FOR_CAUSES = timedelta(seconds=8)


def open_incident(watch: Watch, kind: str, at: datetime, details: dict[str, Any]) -> Incident:
    is_rule = isinstance(watch, Rule)
    incident = watch.incidents.create(
        project=watch.project,
        kind=kind,
        name=watch.name,
        details={"id": watch.pk, "key": f"{watch.project.public_id}/{kind}/{watch.pk}", **details},
        started_at=at,
        evidence_due_at=timezone.now() if kind != Incident.Kind.CERTIFICATE else None,
    )
    if not watch.is_muted:
        _announce(incident, watch, WAIT_FOR_CAUSES if is_rule else timedelta())
    return incident


def close_incident(watch: Watch, kind: str, at: datetime, details: dict[str, Any], quietly: bool = False) -> None:
    """Closing quietly, for a problem that was not seen to end, tells only the services that would keep it open."""
    for incident in watch.incidents.filter(kind=kind, ended_at=None):
        end(incident, at, details["summary"])
        told = incident.told.all() & Channel.of(watch.project)
        channels = [channel for channel in told if channel.service.tracks_incidents or not quietly]
        data = (
            message_data(incident) | details | {"duration_seconds": round((at - incident.started_at).total_seconds())}
        )
        outbox.to_channels(incident, channels, payload_of(TYPES[kind][1], at, data))


def end(incident: Incident, at: datetime, ending: str) -> None:
    incident.ended_at, incident.ending = max(at, incident.started_at), ending
    if incident.kind != Incident.Kind.CERTIFICATE:
        incident.evidence_due_at = timezone.now()
    incident.save(update_fields=["ended_at", "ending", "evidence_due_at"])


def announce_unmuted() -> None:
    """Tells of the problems that began while they were muted, and have outlasted that."""
    now = timezone.now()
    muted = Q(rule__muted_until__gt=now) | Q(monitor__muted_until__gt=now)
    waiting = Incident.objects.filter(ended_at=None, announced=False).exclude(muted)
    for incident in waiting.select_related("project", "rule", "monitor"):
        if incident.watch:
            with transaction.atomic():
                _announce(incident, incident.watch, timedelta())


def message_data(incident: Incident) -> dict[str, Any]:
    project = {"id": incident.project.public_id, "name": incident.project.name}
    data = {
        "name": incident.name,
        **incident.details,
        "project": project,
        "incident": incident.pk,
        "url": incident.link,
    }
    if incident.kind == Incident.Kind.ALERT:
        data |= {"causes": incident.evidence.get("causes", []), "explanation": incident.evidence.get("explanation")}
    return data


def _announce(incident: Incident, watch: Watch, hold: timedelta) -> None:
    if Incident.objects.filter(pk=incident.pk, announced=False, ended_at=None).update(announced=True):
        # A project that moved to another team keeps no channel of the old one.
        channels = list(watch.channels.filter(enabled=True) & Channel.of(watch.project))
        incident.told.add(*channels)
        payload = payload_of(TYPES[incident.kind][0], incident.started_at, message_data(incident))
        outbox.to_channels(incident, channels, payload, hold)
