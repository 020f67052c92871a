from html import escape
from typing import TYPE_CHECKING

from alerts.channels.kinds.base import Kind, Setting
from alerts.channels.message import Message, cut

if TYPE_CHECKING:
    from alerts.models import Channel


class Slack(Kind):
    label = "Slack"
    settings = {"url": Setting("Webhook URL", "From the Incoming Webhooks page of a Slack app.")}
    pause = 1

    def send(self, channel: "Channel", message: Message) -> None:
        title = f"{'🔴' if message.is_problem else '🟢'} {message.title}"
        link = {"type": "mrkdwn", "text": f"<{message.link}|Open in Raah>", "verbatim": True}
        blocks = [
            {"type": "header", "text": _plain(title, 150)},
            {"type": "section", "text": _plain(message.text, 3000)},
            {"type": "context", "elements": [link]},
        ]
        # The text of the notification is markup, in which <!channel> would ping everyone.
        self.post(channel.url, {"text": escape(title, quote=False), "blocks": blocks, "unfurl_links": False})


def _plain(text: str, limit: int) -> dict[str, object]:
    return {"type": "plain_text", "text": cut(text, limit), "emoji": False}
