"""Deleting what is no longer shown. Incidents are kept for good."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from alerts.models import Check, Delivery, Monitor, Span, Subscriber
from alerts.uptime.timings import KEPT, slot_of

DELIVERIES = timedelta(days=30)
SPANS = timedelta(days=400)
UNCONFIRMED = timedelta(days=2)
CHUNK = 2000


def prune() -> None:
    now = timezone.now()
    _delete(Check.objects.filter(monitor__in=Monitor.objects.values("pk"), slot__lt=slot_of(now - KEPT)))
    _delete(Span.objects.filter(end__lt=now - SPANS))
    _delete(Delivery.objects.filter(created_at__lt=now - DELIVERIES).exclude(status=Delivery.Status.PENDING))
    _delete(Subscriber.objects.filter(confirmed_at=None, asked_at__lt=now - UNCONFIRMED))


def _delete(rows: QuerySet) -> None:
    """In pieces, so that no other writer waits long."""
    while keys := list(rows.values_list("pk", flat=True)[:CHUNK]):
        rows.model.objects.filter(pk__in=keys).delete()
