"""An error's texts as they may be stored, and its group."""

import re

from ingest.cache import Cache
from ingest.steps.emails import scrub_emails
from ingest.steps.grouping import group_of
from ingest.steps.labels import clean
from ingest.steps.tokens import redact_tokens, strip_urls
from raah.stacks import Frame, parse_stack

MAX_NAME = 120
MAX_MESSAGE = 1000
MAX_STACK = 8000

_UNCAUGHT = re.compile(r"(?:Uncaught (?:\(in promise\) )?)?(?:(\w{0,50}Error): )?")
_EXTENSION = re.compile(r"(?:chrome|moz|safari|safari-web|ms-browser)-extension:|webkit-masked-url:")


def _error(key: tuple[str | None, str, str | None]) -> tuple[str, str, str, str] | tuple[()]:
    """The group, name, message and stack. Empty for noise."""
    name, message, stack = key
    # Without an error object, a browser puts the name in the message.
    if (prefix := _UNCAUGHT.match(message)) and (not name or prefix[1] in (None, name)):
        name, message = name or prefix[1], message[prefix.end() :]
    name, message, stack = clean(name, MAX_NAME), _scrub(message)[:MAX_MESSAGE], _whole_lines(_scrub(stack or ""))
    frames = [frame for frame in parse_stack(stack) if frame.url]
    if _is_noise(message, frames):
        return ()
    return group_of(name, message, frames), name, message, stack


def _scrub(text: str) -> str:
    return redact_tokens(scrub_emails(strip_urls(text)))


def _whole_lines(stack: str) -> str:
    """Cuts between frames, since half a column's number is a wrong position."""
    if len(stack) <= MAX_STACK:
        return stack
    # Chromium begins with the message, which must not crowd the frames out.
    head, first_frame, rest = stack.partition("\n    at ")
    if first_frame:
        stack = head[:MAX_MESSAGE] + first_frame + rest
    return stack if len(stack) <= MAX_STACK else stack[:MAX_STACK].rsplit("\n", 1)[0]


def _is_noise(message: str, frames: list[Frame]) -> bool:
    if message.startswith("ResizeObserver loop"):
        return True
    if frames and _EXTENSION.match(frames[0].url):
        return True
    return message.strip().removesuffix(".") == "Script error" and not any(frame.line for frame in frames)


errors = Cache(_error, megabytes=3)
