"""A stack trace as its authors wrote it. Maps apply when a trace is read, so one that is uploaded late still helps."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from raah.faults import maps
from raah.faults.mapfile import Original
from raah.faults.models import SourceMap
from raah.projects.models import Project
from raah.stacks import Frame, parse_stack

CONTEXT_LINES = 5
MAX_LINE_WIDTH = 240
# A stack is a visitor's text, and each map that it names is read whole.
MAX_MAP_BYTES = 2 * maps.MAX_BYTES

# Unlike str.splitlines, these are the breaks that JavaScript counts.
_LINE_BREAK = re.compile("\r\n|[\n\r\u2028\u2029]")
_PREFIX = re.compile(r"(?:(?:webpack|turbopack)://[^/]*/)?(?:\.{1,2}/)*")


class SourceLine(NamedTuple):
    number: int
    text: str


@dataclass(frozen=True)
class TraceFrame:
    minified: Frame
    function: str
    file: str
    line: int | None  # from 1
    column: int | None
    has_map: bool = False
    is_mapped: bool = False
    is_library: bool = False
    context: list[SourceLine] = field(default_factory=list)


def trace(project: Project, release: str, stack: str) -> list[TraceFrame]:
    """The frames, the innermost first."""
    frames = parse_stack(stack)
    found = maps.for_scripts(project, release, dict.fromkeys(frame.url for frame in frames if frame.line))
    originals = _originals(frames, found)
    callers = [originals.get(frame) for frame in frames[1:]] + [None]
    return [
        _restored(frame, originals[frame], caller)
        if frame in originals
        else TraceFrame(frame, frame.function, frame.url, frame.line, frame.column, has_map=frame.url in found)
        for frame, caller in zip(frames, callers, strict=False)
    ]


def _originals(frames: Sequence[Frame], found: dict[str, SourceMap]) -> dict[Frame, Original]:
    originals: dict[Frame, Original] = {}
    budget = MAX_MAP_BYTES
    for stored in dict.fromkeys(found.values()):
        if (budget := budget - stored.size) < 0:
            break
        positions = {
            frame: (frame.line - 1, frame.column - 1)
            for frame in frames
            if frame.line and frame.column and found.get(frame.url) == stored
        }
        mapped = maps.read(stored).originals(positions.values())
        originals |= {frame: mapped[position] for frame, position in positions.items() if position in mapped}
    return originals


def _restored(frame: Frame, original: Original, caller: Original | None) -> TraceFrame:
    source = original.source or "(unnamed source)"
    return TraceFrame(
        frame,
        # A map names what stands at a position. At the caller's, that is the function that it called.
        function=(caller and caller.name) or frame.function,
        file=_PREFIX.sub("", source, count=1),
        line=original.line + 1,
        column=original.column + 1,
        has_map=True,
        is_mapped=True,
        is_library=original.ignored or "node_modules/" in source,
        context=_context(original),
    )


def _context(original: Original) -> list[SourceLine]:
    if not original.content:
        return []
    first, after = max(0, original.line - CONTEXT_LINES), original.line + CONTEXT_LINES + 1
    lines = _LINE_BREAK.split(original.content.rstrip(), maxsplit=after)[first:after]
    # A source may itself be minified.
    left = original.column - MAX_LINE_WIDTH // 2 if original.column > MAX_LINE_WIDTH else 0
    return [SourceLine(first + place + 1, _cut(line, left)) for place, line in enumerate(lines)]


def _cut(line: str, left: int) -> str:
    if len(line) <= MAX_LINE_WIDTH:
        return line
    return "…" * bool(left) + line[left : left + MAX_LINE_WIDTH] + "…" * (len(line) > left + MAX_LINE_WIDTH)
