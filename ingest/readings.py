from collections.abc import Iterator

from django.conf import settings
from django.utils import timezone

from ingest.buffers import get_buffer
from raah.operations.readings import Reading, reads
from raah.store import freshness


@reads("Buffer")
def buffer() -> Iterator[Reading]:
    waiting = get_buffer().check()
    yield Reading("buffered_requests", "Requests that wait", {"": waiting})
    yield Reading("set_aside_requests", "Requests set aside", {"": get_buffer().set_aside_count()})
    yield Reading("buffer_limit_bytes", "Size limit", {"": settings.RAAH_BUFFER_MB << 20})
    until = freshness.complete_until()
    if until.timestamp():
        lag = max(0, (timezone.now() - until).total_seconds())
        yield Reading("buffer_lag_seconds", "Lag", {"": lag})
