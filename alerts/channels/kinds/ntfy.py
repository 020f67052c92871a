from typing import TYPE_CHECKING

import httpx

from alerts.channels.kinds.base import Kind, Setting
from alerts.channels.message import Message, cut

if TYPE_CHECKING:
    from alerts.models import Channel


class Ntfy(Kind):
    label = "ntfy"
    settings = {
        "url": Setting("Topic address", "Such as https://ntfy.sh/a-secret-topic", pattern=r"[^?#]+//[^?#]+/[\w-]+/?"),
        "token": Setting("Access token", "If the topic is protected.", required=False, pattern=r"[!-~]+"),
    }

    def send(self, channel: "Channel", message: Message) -> None:
        # JSON goes to the server's root, and spares the title from being squeezed into a header.
        address = httpx.URL(channel.url)
        root, _, topic = address.path.rstrip("/").rpartition("/")
        content = {
            "topic": topic,
            "title": cut(message.title, 250, "utf-8"),
            "message": cut(message.text, 3000, "utf-8"),
            "priority": 4 if message.is_problem else 3,
            "tags": ["rotating_light" if message.is_problem else "white_check_mark"],
            "click": message.link,
        }
        headers = {"Authorization": f"Bearer {channel.token}"} if channel.token else {}
        self.post(str(address.copy_with(path=f"{root}/")), content, headers)
