from typing import TYPE_CHECKING, Any

from alerts.channels.kinds.base import Kind, Setting
from alerts.channels.message import Message, cut

if TYPE_CHECKING:
    from alerts.models import Channel


class Teams(Kind):
    label = "Microsoft Teams"
    settings = {"url": Setting("Workflow URL", "From a workflow that posts to a channel when it gets a webhook.")}
    pause = 0.25

    def send(self, channel: "Channel", message: Message) -> None:
        colour = "Attention" if message.is_problem else "Good"
        # Even with every character escaped, this stays under the 28 KB of a card.
        lines = cut(message.text, 3000).splitlines()[:20]
        card = {
            "type": "AdaptiveCard",
            "version": "1.4",
            "body": [_literal(message.title, weight="Bolder", size="Medium", color=colour), *map(_literal, lines)],
            "actions": [{"type": "Action.OpenUrl", "title": "Open in Raah", "url": message.link}],
        }
        attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
        self.post(channel.url, {"type": "message", "attachments": [attachment]})


def _literal(text: str, **style: str) -> dict[str, Any]:
    """A TextRun, unlike a TextBlock, is not read as Markdown."""
    return {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": text, **style}]}
