"""What follows when a user saves or deletes a rule or a monitor, on a page or through the API."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from alerts.availability import note_health
from alerts.incidents.lifecycle import close_incident
from alerts.models import Incident, Monitor, Rule, StatusPage, Watch
from alerts.status.publishing import publish_soon
from alerts.uptime.heartbeats import deadline


@contextmanager
def saving(watch: Watch) -> Iterator[None]:
    """Wraps the statements that store the user's changes."""
    with transaction.atomic():
        rows = type(watch).objects.select_for_update()
        before = rows.filter(pk=watch.pk).first()
        yield
        watch.refresh_from_db()
        if watch.paused:
            _start_over(watch, "It was paused.")
        elif isinstance(watch, Rule) and isinstance(before, Rule) and watch.subject != before.subject:
            _start_over(watch, "The rule was changed.")
        if isinstance(watch, Monitor):
            _schedule(watch)
        publish_soon(_pages_of(watch))


def save(watch: Watch) -> None:
    with saving(watch):
        watch.save()


@transaction.atomic
def delete(watch: Watch) -> None:
    for stored in type(watch).objects.select_for_update().filter(pk=watch.pk):
        _start_over(stored, "It was deleted.")
        publish_soon(_pages_of(stored))
        stored.delete()


def _pages_of(watch: Watch) -> list[int]:
    return list(StatusPage.objects.filter(components__in=watch.components.all()).values_list("pk", flat=True))


def _start_over(watch: Watch, reason: str) -> None:
    now = timezone.now()
    for kind in Incident.Kind:
        close_incident(watch, kind, now, {"summary": reason}, quietly=True)
    note_health(watch, "", now, now - now)
    cleared = [
        *watch.PROGRESS,
        *(["certificate_warned", "last_error"] if isinstance(watch, Monitor) else ["value", "note"]),
    ]
    for name in cleared:
        setattr(watch, name, watch._meta.get_field(name).get_default())  # type: ignore[union-attr]
    watch.save(update_fields=cleared)


def _schedule(monitor: Monitor) -> None:
    """A changed check runs at once. A heartbeat is awaited from its first beat."""
    if not monitor.is_heartbeat:
        monitor.due_at = timezone.now()
    else:
        monitor.due_at = monitor.checked_at and deadline(monitor, monitor.checked_at)
    monitor.save(update_fields=["due_at"])
