import json
import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from django.core.exceptions import ValidationError
from django.utils import timezone

from alerts.channels.message import Message
from raah import outbound

if TYPE_CHECKING:
    from alerts.models import Channel

SECONDS = 10


class Setting(NamedTuple):
    """What one of a channel's fields (`url`, `token`, `recipient`) means to a kind."""

    label: str
    help: str = ""
    required: bool = True
    pattern: str = ".*"


class NotSent(Exception):
    """Its text goes to the delivery log, so it must hold no secret."""

    def __init__(
        self, reason: str, retry_after: float = 0, final: bool = False, gone: bool = False, refused: bool = False
    ) -> None:
        super().__init__(reason)
        self.retry_after, self.final, self.gone, self.refused = retry_after, final or gone, gone, refused


class Kind:
    """One service that Raah can send to."""

    label: ClassVar[str]
    settings: ClassVar[Mapping[str, Setting]]
    # The least time between two messages to one channel, in seconds.
    pause: ClassVar[float] = 0
    # Whether the service holds an alert open until it is told otherwise.
    tracks_incidents: ClassVar[bool] = False
    # Answers that say that this message will never be taken.
    hopeless: ClassVar[tuple[int, ...]] = (400, 413, 422)
    # Answers that may be about this one message, so that the next is worth a try.
    refusals: ClassVar[tuple[int, ...]] = ()

    def send(self, channel: "Channel", message: Message) -> None:
        """Returns once the service has taken the message, and raises NotSent otherwise."""
        raise NotImplementedError

    def clean(self, channel: "Channel", validate_target: Callable[[str], None]) -> None:
        for name in ("url", "token", "recipient"):
            setting, value = self.settings.get(name), getattr(channel, name)
            try:
                if not setting:
                    setattr(channel, name, "")
                elif not value and setting.required:
                    raise ValidationError(f"{self.label} needs this: {setting.label}.")
                elif value and not re.fullmatch(setting.pattern, value):
                    raise ValidationError(f"This is not a valid {setting.label.lower()}.")
                elif value and name == "url":
                    validate_target(value)
            except ValidationError as error:
                raise ValidationError({name: error}) from None

    def post(self, url: str, content: Any, headers: Mapping[str, str] | None = None) -> None:
        body = content if isinstance(content, bytes) else as_json(content)
        sent = {"Content-Type": "application/json", **(headers or {})}
        try:
            reply = outbound.call(url, method="POST", headers=sent, body=body, seconds=SECONDS, max_bytes=4096)
        except outbound.CallFailed as error:
            raise NotSent(str(error)) from None
        if not 200 <= reply.status < 300:
            wait = max(_header_wait(reply), self._body_wait(reply))
            status = reply.status
            raise NotSent(f"HTTP {status}", wait, status in self.hopeless, status == 410, status in self.refusals)

    def wait_in(self, answer: Any) -> Any:
        """The seconds to wait, for a service that puts them in its JSON answer."""
        return 0

    def _body_wait(self, reply: outbound.Reply) -> float:
        with suppress(ValueError, TypeError, LookupError, OverflowError, RecursionError):
            return _finite(self.wait_in(json.loads(reply.body)))
        return 0


def as_json(content: Any) -> bytes:
    return json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode()


def _header_wait(reply: outbound.Reply) -> float:
    text = reply.headers.get("retry-after", "0")
    with suppress(ValueError):
        return _finite(text)
    with suppress(ValueError, TypeError, OverflowError):
        return (parsedate_to_datetime(text) - timezone.now()).total_seconds()
    return 0


def _finite(value: Any) -> float:
    return seconds if math.isfinite(seconds := float(value)) else 0
