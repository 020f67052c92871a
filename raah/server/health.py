from typing import Any

from ingest.buffers import BufferUnavailable, get_buffer
from raah.server import threads


def health() -> tuple[int, dict[str, Any]]:
    """Well while events can be accepted. It asks no database, so that it answers whatever they do."""
    try:
        buffered = get_buffer().check()
    except BufferUnavailable as error:
        return 503, {"status": "unavailable", "error": error.code, "detail": str(error)}
    if dead := [loop.name for loop in threads.running if not loop.is_alive()]:
        return 503, {"status": "unavailable", "error": "thread_ended", "detail": f"The {dead[0]} has ended."}
    failing = [loop.name for loop in threads.running if loop.failures]
    return 200, {"status": "ok", "buffered": buffered, **({"retrying": failing} if failing else {})}
