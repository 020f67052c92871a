import re
from typing import TYPE_CHECKING, Any

import httpx

from alerts.channels.kinds.base import Kind, Setting
from alerts.channels.message import Message, cut

if TYPE_CHECKING:
    from alerts.models import Channel


RED, GREEN = 0xE05252, 0x34A866


class Discord(Kind):
    label = "Discord"
    settings = {"url": Setting("Webhook URL", "From the Integrations settings of a Discord channel.")}
    pause = 0.5

    def send(self, channel: "Channel", message: Message) -> None:
        embed = {
            "title": cut(_literal(message.title), 256),
            "description": cut(_literal(message.text), 4096),
            "url": message.link,
            "color": RED if message.is_problem else GREEN,
        }
        # Without `wait`, Discord answers before it knows whether the message was saved.
        url = httpx.URL(channel.url).copy_set_param("wait", "true")
        self.post(str(url), {"embeds": [embed], "allowed_mentions": {"parse": []}})

    def wait_in(self, answer: Any) -> Any:
        return answer["retry_after"]


def _literal(text: str) -> str:
    return re.sub(r"[\\*_~`|<>\[\]#]", r"\\\g<0>", text)
