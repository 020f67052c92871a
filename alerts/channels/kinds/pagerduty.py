from typing import TYPE_CHECKING

from alerts.channels.kinds.base import Kind, Setting
from alerts.channels.message import Message, cut

if TYPE_CHECKING:
    from alerts.models import Channel


ENDPOINT = "https://events.pagerduty.com/v2/enqueue"


class PagerDuty(Kind):
    label = "PagerDuty"
    settings = {
        "token": Setting("Integration key", "Of a service's Events API v2 integration.", pattern=r"[!-~]+"),
        "url": Setting("Events address", "Only for the EU region: https://events.eu.pagerduty.com/v2/enqueue", False),
    }
    pause = 0.5
    tracks_incidents = True

    def send(self, channel: "Channel", message: Message) -> None:
        url = channel.url or ENDPOINT
        event = {"routing_key": channel.token, "dedup_key": message.data.get("key", message.id)}
        if message.is_problem or message.is_test:
            payload = {
                "summary": cut(f"{message.title}. {message.data['summary']}", 1024),
                "source": message.data["project"]["name"],
                "severity": {"certificate.expiring": "warning", "channel.test": "info"}.get(message.type, "critical"),
                "timestamp": message.payload["timestamp"],
                "custom_details": message.data,
            }
            links = [{"href": message.link, "text": "Open in Raah"}]
            self.post(url, {**event, "event_action": "trigger", "payload": payload, "links": links})
        if not message.is_problem:
            self.post(url, {**event, "event_action": "resolve"})
