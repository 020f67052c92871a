"""Sending stored messages: in order within a lane, one attempt at a time, until one works or a day has passed."""

import logging
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from django.db import transaction
from django.db.models import BigIntegerField, Exists, F, Min, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from alerts.channels.kinds import NotSent
from alerts.channels.kinds.email import send_mail
from alerts.channels.message import Message
from alerts.models import Channel, Delivery, Subscriber
from alerts.pool import Pool
from raah import meters

logger = logging.getLogger(__name__)

BACKOFF_SECONDS = (3, 10, 20, 30, 60, 120, 300)
PATIENCE = timedelta(days=1)
# Each outlasts an attempt. Mail has no deadline as a whole, only one for each step.
HTTP_CLAIM, MAIL_CLAIM = timedelta(seconds=30), timedelta(minutes=5)


class Attempt(NamedTuple):
    delivery: Delivery
    failure: NotSent | None


def claim(limit: int, subscribers: bool = False) -> list[Delivery]:
    now = timezone.now()
    pending = Delivery.objects.filter(status=Delivery.Status.PENDING, channel__isnull=subscribers)
    if not pending.exists():
        return []
    due = pending.filter(_in_turn(pending), due_at__lte=now).exclude(channel__ready_at__gt=now)
    # First tries come first, so that dead receivers cannot fill the pool ahead of them.
    found = list(due.select_related("channel", "subscriber__page").order_by("attempts", "pk")[:limit])
    with transaction.atomic():
        return [delivery for delivery in sorted(found, key=lambda one: one.pk) if _take(delivery, now)]


def _in_turn(pending: QuerySet[Delivery]) -> Q:
    """Each lane's oldest. A refused message steps out of its lane, and takes those about its rule or monitor along."""
    if pending.filter(refused=True).exists():
        watch = Coalesce(F("incident__monitor"), -F("incident__rule"), 0, output_field=BigIntegerField())
        pending = pending.annotate(watch=watch)
        pending = pending.exclude(Exists(pending.filter(refused=True, lane=OuterRef("lane"), watch=OuterRef("watch"))))
    return Q(pk__in=pending.values("lane").annotate(head=Min("pk")).values("head")) | Q(refused=True)


def _take(delivery: Delivery, now: datetime) -> bool:
    by_mail = not delivery.channel or delivery.channel.kind == "email"
    unchanged = _same_attempt(delivery).filter(due_at=delivery.due_at)
    delivery.attempts += 1
    return bool(
        unchanged.update(attempts=delivery.attempts, tried_at=now, due_at=now + (MAIL_CLAIM if by_mail else HTTP_CLAIM))
    )


def _same_attempt(delivery: Delivery) -> QuerySet[Delivery]:
    return Delivery.objects.filter(pk=delivery.pk, status=Delivery.Status.PENDING, attempts=delivery.attempts)


def perform(delivery: Delivery) -> Attempt:
    try:
        if delivery.subscriber:
            _mail(delivery, delivery.subscriber)
        elif delivery.channel:
            _send(delivery.channel, Message(delivery.message_id, delivery.payload))
    except NotSent as failure:
        return Attempt(delivery, failure)
    except Exception as error:
        # Only the type is logged: the text of an unforeseen error might quote a secret.
        logger.error("Message %s could not be built or sent: %s", delivery.message_id, type(error).__name__)
        return Attempt(delivery, NotSent(f"Raah failed to send it: {type(error).__name__}"))
    return Attempt(delivery, None)


def _send(channel: Channel, message: Message) -> None:
    if not (channel.enabled or message.is_test):
        raise NotSent("The channel is switched off", final=True)
    channel.service.send(channel, message)


def _mail(delivery: Delivery, subscriber: Subscriber) -> None:
    leave = f"{subscriber.page.url}unsubscribe?token={subscriber.token}"
    headers = {"List-Unsubscribe": f"<{leave}>", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click"}
    text = f"{delivery.payload['text']}\n\nUnsubscribe: {leave}\n"
    send_mail(delivery.message_id, [subscriber.email], delivery.payload["subject"], text, headers)


@transaction.atomic
def record(attempts: list[Attempt]) -> None:
    now = timezone.now()
    for delivery, failure in attempts:
        row, channel, outcome = _same_attempt(delivery), delivery.channel, "retried"
        if failure is None:
            row.update(status=(outcome := Delivery.Status.DELIVERED), result="")
        elif failure.final or delivery.lane.startswith("test:") or now - delivery.created_at >= PATIENCE:
            row.update(status=(outcome := Delivery.Status.FAILED), result=str(failure)[:400])
            logger.warning("Gave up on message %s: %s", delivery.message_id, failure)
        else:
            backoff = BACKOFF_SECONDS[min(delivery.attempts, len(BACKOFF_SECONDS)) - 1]
            wait = timedelta(seconds=min(max(backoff, failure.retry_after), PATIENCE.total_seconds()))
            due_at = min(now + wait, delivery.created_at + PATIENCE)
            row.update(due_at=due_at, result=str(failure)[:400], refused=failure.refused)
        meters.add({f"deliveries:{outcome}": 1})
        if channel and failure and failure.gone:
            Channel.objects.filter(pk=channel.pk, url=channel.url).update(enabled=False)
        elif channel and channel.service.pause:
            Channel.objects.filter(pk=channel.pk).update(ready_at=now + timedelta(seconds=channel.service.pause))


# Subscribers have a pool of their own, so that a mailing to thousands delays no alert.
channel_pool = Pool("deliveries", 128, claim, perform, record)
subscriber_pool = Pool("mailings", 8, partial(claim, subscribers=True), perform, record)
