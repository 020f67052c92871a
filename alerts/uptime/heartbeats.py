"""Heartbeats: a scheduled job calls Raah, and Raah speaks up when a call is missing."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from alerts.models import Monitor
from alerts.uptime.probe import Result
from alerts.uptime.results import record
from raah.stats.values import duration_text


def deadline(monitor: Monitor, last: datetime) -> datetime:
    return last + timedelta(seconds=monitor.interval_seconds + monitor.grace_seconds)


def beat_url(monitor: Monitor) -> str:
    return settings.RAAH_URL + reverse("alerts:heartbeat", args=[monitor.token])


@csrf_exempt
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def beat(request: HttpRequest, token: str, code: int = 0) -> HttpResponse:
    """`code` is the job's exit status."""
    monitor = Monitor.objects.filter(kind=Monitor.Kind.HEARTBEAT, token=token).first()
    if not monitor:
        raise Http404
    now, error = timezone.now(), f"The job ended with status {code}"[:400] if code else ""
    # A job in a tight loop says nothing new, and must not fill the database.
    said_already = monitor.checked_at and abs(now - monitor.checked_at) < timedelta(seconds=1)
    if not (monitor.paused or (said_already and error == monitor.last_error)):
        with transaction.atomic():
            Monitor.objects.filter(pk=monitor.pk).update(due_at=deadline(monitor, now))
            record([Result(monitor, now, error)])
    return HttpResponse("OK\n", content_type="text/plain")


def find_missed(listening_since: datetime) -> None:
    now = timezone.now()
    overdue = Monitor.objects.filter(kind=Monitor.Kind.HEARTBEAT, paused=False, due_at__lte=now)
    for monitor in overdue:
        assert monitor.due_at
        # A beat that was due while Raah itself was away proves nothing, so the job gets one more turn.
        earliest = monitor.due_at - timedelta(seconds=2 * monitor.grace_seconds)
        excused = listening_since > max(earliest, monitor.checked_at or earliest) and not monitor.failing_since
        interval = timedelta(seconds=monitor.interval_seconds)
        following = monitor.due_at + interval * ((now - monitor.due_at) // interval + 1)
        with transaction.atomic():
            if overdue.filter(pk=monitor.pk, due_at=monitor.due_at).update(due_at=following) and not excused:
                record(
                    [Result(monitor, now, f"No heartbeat came within {duration_text(deadline(monitor, now) - now)}")]
                )
