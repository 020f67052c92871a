from django.conf import settings

from alerts import cleanup, demo  # noqa: F401 - demo registers its job
from alerts.delivery import sender
from alerts.incidents import evidence, lifecycle
from alerts.rules import evaluation
from alerts.status import publishing
from alerts.uptime import heartbeats, schedule
from raah.celery import every
from raah.store import freshness


@every(1)
def start_due_work() -> None:
    for pool in (schedule.pool, sender.channel_pool, evidence.pool, sender.subscriber_pool):
        pool.fill()


@every(1)
def render_status_pages() -> None:
    publishing.publish_due()


@every(settings.RAAH_ALERT_INTERVAL)
def evaluate_rules() -> None:
    evaluation.evaluate_all()


@every(2)
def notice_lapses() -> None:
    heartbeats.find_missed(freshness.accepting_since())
    lifecycle.announce_unmuted()


@every(30)
def mind_the_clock() -> None:
    schedule.recover_from_clock_change()


@every(600)
def prune() -> None:
    cleanup.prune()
