from typing import TYPE_CHECKING, Any

from alerts.channels.kinds.base import Kind, Setting
from alerts.channels.message import Message, cut

if TYPE_CHECKING:
    from alerts.models import Channel


SERVER = "https://api.telegram.org"


class Telegram(Kind):
    label = "Telegram"
    settings = {
        "token": Setting("Bot token", "From @BotFather.", pattern=r"[0-9]+:[A-Za-z0-9_-]+"),
        "recipient": Setting("Chat id", "A number, or a public channel's @name.", pattern=r"-?[0-9]+|@\w+"),
        "url": Setting("Bot API server", "Only if you run your own.", required=False),
    }
    pause = 3  # a group takes 20 messages a minute

    def send(self, channel: "Channel", message: Message) -> None:
        # With no parse mode, nothing in the text is markup.
        text = cut(f"{message.title}\n{message.text}", 4095 - len(message.link)) + f"\n{message.link}"
        self.post(
            f"{(channel.url or SERVER).rstrip('/')}/bot{channel.token}/sendMessage",
            {"chat_id": channel.recipient, "text": text, "link_preview_options": {"is_disabled": True}},
        )

    def wait_in(self, answer: Any) -> Any:
        return answer["parameters"]["retry_after"]
