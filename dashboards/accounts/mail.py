import logging
from typing import Any

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string

logger = logging.getLogger(__name__)


def try_to_mail(address: str, subject: str, template: str, context: dict[str, Any]) -> bool:
    """Whether the message went out. Every link that Raah mails can be handed over in another way too."""
    if not settings.RAAH_EMAIL_URL:
        return False
    try:
        send_mail(" ".join(subject.split()), render_to_string(template, context), None, [address])
    except OSError as error:
        logger.warning("An e-mail could not be sent: %s", error)
        return False
    return True
