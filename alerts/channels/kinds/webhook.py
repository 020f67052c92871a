import base64
import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING

from django.utils import timezone
from standardwebhooks import Webhook as Signer

from alerts.channels.kinds.base import Kind, Setting, as_json
from alerts.channels.message import Message

if TYPE_CHECKING:
    from alerts.models import Channel


class Webhook(Kind):
    """JSON, signed by the Standard Webhooks rules."""

    label = "Webhook"
    settings = {"url": Setting("Address", "Raah posts signed JSON to it.")}
    # A receiver's 400 may be a bug that its owner is about to fix.
    hopeless = ()
    refusals = (400, 409, 413, 422, 500)

    def clean(self, channel: "Channel", validate_target: Callable[[str], None]) -> None:
        super().clean(channel, validate_target)
        channel.secret = channel.secret or "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()

    def send(self, channel: "Channel", message: Message) -> None:
        body, now = as_json(message.payload), timezone.now()
        headers = {
            "webhook-id": message.id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Signer(channel.secret).sign(message.id, now, body.decode()),
        }
        self.post(channel.url, body, headers)
