"""Requests that the writer set aside: counting them, trying them again, and discarding them."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import msgspec
from django.utils import timezone

from ingest.buffers import get_buffer
from ingest.buffers.protocol import Aside
from ingest.hit import decode_head
from ingest.writer.crews import get_crew
from ingest.writer.loop import UNTOUCHED
from raah.days import unix_ms
from raah.jobs.models import Job
from raah.jobs.runner import handles

# Later the writer may have forgotten that day's visits, and would give their ids out again.
RETRY_WITHIN = timedelta(days=2)
AT_ONCE = 1000
REASONS_SHOWN = 10


@handles("preview_aside")
def preview(job: Job) -> dict[str, Any]:
    reasons: Counter[str] = Counter()
    retryable = 0
    for entries in _pages():
        reasons.update(" ".join(entry.reason.removeprefix(UNTOUCHED).split())[:200] for entry in entries)
        retryable += len(_retryable(entries))
    return {"all": reasons.total(), "retryable": retryable, "reasons": reasons.most_common(REASONS_SHOWN)}


@handles("retry_aside")
def retry(job: Job) -> dict[str, Any]:
    moved = 0
    # A writer that went on could set the same requests aside again, behind those that are still to be read.
    with get_crew().stopped():
        for entries in _pages():
            again = _retryable(entries)
            get_buffer().release_aside(list(again), list(again.values()))
            moved += len(again)
    with get_crew().stopped():
        return {"moved": moved, "left": get_buffer().set_aside_count()}


@handles("discard_aside")
def discard(job: Job) -> None:
    for entries in _pages():
        get_buffer().release_aside([entry.id for entry in entries], [])


def _pages() -> Iterator[list[Aside]]:
    after = "0"
    while entries := get_buffer().read_aside(after, AT_ONCE):
        yield entries
        after = entries[-1].id


def _retryable(entries: list[Aside]) -> dict[str, tuple[int, bytes]]:
    """By id, the project and hit of each that can be stored without counting anything twice."""
    found, earliest = {}, unix_ms(timezone.now() - RETRY_WITHIN)
    for entry in entries:
        try:
            head = decode_head(entry.hit)
        except msgspec.DecodeError:
            continue
        if entry.reason.startswith(UNTOUCHED) and head.time >= earliest:
            found[entry.id] = head.project, entry.hit
    return found
