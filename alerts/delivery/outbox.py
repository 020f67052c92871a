"""Storing messages. Call these inside the transaction that makes the change that a message tells of."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.urls import reverse
from django.utils import timezone

from alerts.channels.message import payload_of
from alerts.models import Channel, Delivery, Incident, Subscriber
from raah.projects.models import Project


def to_channels(
    incident: Incident, channels: Iterable[Channel], payload: dict[str, Any], hold: timedelta = timedelta()
) -> None:
    now = timezone.now()
    Delivery.objects.bulk_create(
        Delivery(
            project=incident.project,
            incident=incident,
            channel=channel,
            lane=f"channel:{channel.pk}",
            payload=payload,
            created_at=now,
            due_at=now + hold,
        )
        for channel in channels
        if channel.enabled
    )


def test_message(project: Project, channel: Channel) -> Delivery:
    """It has a lane of its own, so that it does not wait behind the very messages that are failing."""
    now = timezone.now()
    data = {
        "name": channel.name,
        "summary": "This is a test. Raah can reach this channel.",
        "project": {"id": project.public_id, "name": project.name},
        "url": settings.RAAH_URL + reverse("alerts:channel", args=[project.public_id, channel.pk]),
    }
    return Delivery.objects.create(
        project=project,
        channel=channel,
        lane=f"test:{channel.pk}",
        payload=payload_of("channel.test", now, data),
        created_at=now,
        due_at=now,
    )


def to_subscribers(project: Project, subscribers: Iterable[Subscriber], subject: str, text: str) -> None:
    now = timezone.now()
    Delivery.objects.bulk_create(
        Delivery(
            project=project,
            subscriber=subscriber,
            lane=f"subscriber:{subscriber.pk}",
            payload={"subject": subject, "text": text},
            created_at=now,
            due_at=now,
        )
        for subscriber in subscribers
    )
