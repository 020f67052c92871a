"""What a check's result changes: the monitor's state, its uptime, its incidents and its status pages."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from alerts.addresses import without_secrets
from alerts.availability import health_of, note_health
from alerts.incidents.lifecycle import close_incident, open_incident
from alerts.models import Check, Incident, Monitor
from alerts.status.changes import mark_changed
from alerts.uptime.maintenance import in_maintenance
from alerts.uptime.probe import Result
from alerts.uptime.timings import slot_of
from raah.outbound import Certificate
from raah.stats.values import duration_text

PROGRESS = (*Monitor.PROGRESS, "last_error", "last_duration", "certificate_expires_at", "certificate_warned")


@transaction.atomic
def record(results: list[Result]) -> None:
    active = Monitor.objects.filter(pk__in=[result.monitor.pk for result in results], paused=False)
    monitors = {monitor.pk: monitor for monitor in active.select_for_update().order_by("pk")}
    resting = in_maintenance("monitors", timezone.now())
    checks, changed = [], []
    for result in sorted(results, key=lambda one: one.at):
        monitor = monitors.get(result.monitor.pk)
        if not monitor or monitor.url != result.monitor.url or _is_repeat(monitor, result):
            continue
        before = monitor.state, monitor.health
        _apply(monitor, result, monitor.pk in resting)
        facts = {"error": result.error, "status": result.status, "duration": result.duration, **result.phases}
        checks.append(Check(monitor=monitor, at=result.at, slot=slot_of(result.at), **facts))
        if before != (monitor.state, monitor.health):
            changed.append(monitor)
    Check.objects.bulk_create(checks)
    Monitor.save_many(list(monitors.values()), PROGRESS)
    mark_changed(changed)


def _is_repeat(monitor: Monitor, result: Result) -> bool:
    return monitor.checked_at is not None and result.at <= monitor.checked_at <= timezone.now()


def _apply(monitor: Monitor, result: Result, resting: bool) -> None:
    bad, since = bool(result.error), monitor.failing_since
    lasts = timedelta(seconds=monitor.interval_seconds + (monitor.grace_seconds if monitor.is_heartbeat else 0))
    if monitor.checked_at is None and not monitor.is_heartbeat:
        lasts *= 1.5  # the second check moves to the monitor's own place in the interval
    note_health(monitor, health_of(bad, resting), result.at, lasts)
    monitor.checked_at, monitor.last_error, monitor.last_duration = result.at, result.error, result.duration

    if monitor.advance(None if resting else bad, result.at):
        details = {"target": without_secrets(monitor.url) or None, "status": result.status}
        if since:
            summary = f"It is up again after {duration_text(result.at - since)}."
            close_incident(monitor, Incident.Kind.MONITOR, result.at, {**details, "summary": summary, "error": None})
        else:
            details |= {"summary": f"{result.error}.", "error": result.error}
            open_incident(monitor, Incident.Kind.MONITOR, result.at, details)
    if monitor.failing_since:
        monitor.state = Monitor.State.DOWN
    elif not bad:
        monitor.state = Monitor.State.UP
    if result.certificate:
        _watch_certificate(monitor, result, result.certificate)


def _watch_certificate(monitor: Monitor, result: Result, certificate: Certificate) -> None:
    expires, left = certificate.expires, certificate.expires - result.at
    # A certificate that only lasts for days is renewed well before its last quarter.
    margin = min(timedelta(days=monitor.certificate_days), (expires - certificate.issued) / 4)
    renewed = monitor.certificate_expires_at != expires
    monitor.certificate_expires_at = expires
    if (left < margin) == monitor.certificate_warned:
        return
    monitor.certificate_warned = left < margin
    details = {"target": without_secrets(monitor.url), "expires_at": expires.isoformat()}
    if monitor.certificate_warned:
        summary = f"The certificate expires in {duration_text(left)}, on {expires:%Y-%m-%d}."
        open_incident(monitor, Incident.Kind.CERTIFICATE, result.at, {**details, "summary": summary})
    else:
        details["summary"] = f"The certificate is valid until {expires:%Y-%m-%d}."
        close_incident(monitor, Incident.Kind.CERTIFICATE, result.at, details, quietly=not renewed)
