"""Reads the stack traces of Chromium, Firefox and Safari."""

import re
from typing import NamedTuple

MAX_FRAMES = 100
MAX_LINE = 2000

_POSITION = re.compile(r":(\d{1,9})(?::(\d{1,9}))?\Z")
_CHROMIUM_FRAME = re.compile(r"\s+at (?:async )?(?:new )?(.+)")
_CHROMIUM_EVAL = re.compile(r"\(([^()\s]+:\d+:\d+)\)")
_FIREFOX_EVAL = re.compile(r" line (\d{1,9}) > .*")
_URL = re.compile(r"[a-z][a-z0-9+.-]{0,31}:\S|/|[^\s:]+\.[cm]?js\b")


class Frame(NamedTuple):
    function: str  # as the engine gave it; empty if it has no name
    url: str  # empty for the engine's own code
    line: int | None  # from 1
    column: int | None  # from 1


def parse_stack(stack: str) -> list[Frame]:
    """The frames, the innermost first. A line that is no frame, such as Chromium's message, is passed over."""
    lines = [line.rstrip() for line in stack.splitlines() if len(line) <= MAX_LINE]
    frames = [_chromium_frame(match[1]) for line in lines if (match := _CHROMIUM_FRAME.fullmatch(line))]
    if not frames:
        frames = [frame for line in lines if (frame := _other_frame(line.strip()))]
    return frames[:MAX_FRAMES]


def _chromium_frame(text: str) -> Frame:
    """`fn (url:1:2)`, or `url:1:2`."""
    function, bracket, location = text.partition(" (")
    if not bracket or not text.endswith(")"):
        return _frame("", text)
    if location.startswith("eval at ") and (caller := _CHROMIUM_EVAL.search(location)):
        return _frame(function, caller[1])
    return _frame(function, location[:-1])


def _other_frame(text: str) -> Frame | None:
    """`fn@url:1:2`, `@url:1:2`, `url:1:2` or `fn@[native code]`."""
    function, at, location = text.partition("@")
    if not at or "://" in function:
        function, location = "", text
    # Firefox puts the cause of an asynchronous call first: `async*load`, `setTimeout handler*tick`.
    frame = _frame(function.rpartition("*")[2], _FIREFOX_EVAL.sub(r":\1", location))
    is_frame = (frame.url and frame.line is not None) or location == "[native code]" or (at and not location)
    return frame if is_frame else None


def _frame(function: str, location: str) -> Frame:
    position = _POSITION.search(location)
    url = location[: position.start()] if position else location
    if not _URL.match(url):
        return Frame(function, "", None, None)
    if not position:
        return Frame(function, url, None, None)
    return Frame(function, url, int(position[1]), int(position[2]) if position[2] else None)
