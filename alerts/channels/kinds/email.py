import re
import smtplib
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage
from django.core.validators import validate_email

from alerts.channels.kinds.base import Kind, NotSent, Setting
from alerts.channels.message import Message, one_line

if TYPE_CHECKING:
    from alerts.models import Channel


MAX_RECIPIENTS = 20


class Email(Kind):
    label = "E-mail"
    settings = {"recipient": Setting("Addresses", "Separate them with commas.")}

    def clean(self, channel: "Channel", validate_target: Callable[[str], None]) -> None:
        addresses = re.findall(r"[^\s,;]+", channel.url.removeprefix("mailto:") or channel.recipient)
        if len(addresses) > MAX_RECIPIENTS:
            raise ValidationError({"recipient": f"Give at most {MAX_RECIPIENTS} addresses."})
        for address in addresses:
            try:
                validate_email(address)
            except ValidationError:
                raise ValidationError({"recipient": f"“{address[:80]}” is not an e-mail address."}) from None
        channel.recipient = ", ".join(addresses)
        super().clean(channel, validate_target)

    def send(self, channel: "Channel", message: Message) -> None:
        send_mail(message.id, channel.recipient.split(", "), message.title, f"{message.text}\n\n{message.link}\n")


def send_mail(id: str, to: list[str], subject: str, text: str, headers: Mapping[str, str] | None = None) -> None:
    if not settings.RAAH_EMAIL_URL:
        raise NotSent("No mail server is set. Name one in RAAH_EMAIL_URL")
    # Mail programs drop a second copy that has the same id.
    own = {"Message-ID": f"<{id}@{urlsplit(settings.RAAH_URL).hostname}>", "Auto-Submitted": "auto-generated"}
    try:
        EmailMessage(one_line(subject), text, to=to, headers={**own, **(headers or {})}).send()
    except smtplib.SMTPRecipientsRefused as error:
        final = all(code >= 500 for code, _ in error.recipients.values())
        raise NotSent("The mail server refused the address", final=final) from None
    except smtplib.SMTPResponseException as error:
        raise NotSent(f"The mail server answered {error.smtp_code}") from None
    except OSError as error:
        raise NotSent(f"The mail server could not be reached: {error.strerror or type(error).__name__}") from None
