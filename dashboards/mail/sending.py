import logging
from datetime import UTC, datetime, timedelta
from smtplib import SMTPRecipientsRefused

from django.conf import settings

from dashboards.mail.message import report_message
from dashboards.mail.schedule import next_due
from dashboards.models import Subscription
from raah.errors import RaahError

logger = logging.getLogger(__name__)

RETRY_AFTER = timedelta(minutes=30)
# A run ends after this long, so that a slow mail server cannot keep a worker from its other jobs.
RUN_FOR = timedelta(seconds=30)


def send_due_reports() -> None:
    if not settings.RAAH_EMAIL_URL:
        return
    began = datetime.now(UTC)
    for subscription in Subscription.objects.filter(due_at__lte=began).select_related("project").order_by("due_at"):
        now = datetime.now(UTC)
        if now - began > RUN_FOR:
            return
        # Moving the time claims the report, and is also its retry if this process dies.
        row = Subscription.objects.filter(pk=subscription.pk)
        if not row.filter(due_at=subscription.due_at).update(due_at=now + RETRY_AFTER):
            continue
        if not _worth_retrying(send(subscription, now)):
            row.update(due_at=next_due(subscription.frequency, subscription.project.timezone, now))


def send(subscription: Subscription, now: datetime) -> Exception | None:
    """Sends the latest report, and records and returns what went wrong."""
    failure = None
    try:
        report_message(subscription, now).send()
    except (OSError, RaahError, ValueError) as error:
        logger.warning("A report of %s was not sent: %s", subscription.project.public_id, type(error).__name__)
        failure = error
    Subscription.objects.filter(pk=subscription.pk).update(failure=describe_failure(failure) if failure else "")
    return failure


def describe_failure(error: Exception) -> str:
    if isinstance(error, SMTPRecipientsRefused):
        return "The mail server refused this address."
    return (str(error) or type(error).__name__)[:300]


def _worth_retrying(error: Exception | None) -> bool:
    if isinstance(error, SMTPRecipientsRefused):
        return any(code < 500 for code, _ in error.recipients.values())
    return error is not None
