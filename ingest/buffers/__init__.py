from functools import cache
from pathlib import Path

from django.conf import settings

from ingest.buffers.protocol import Batch, Buffer, BufferUnavailable
from ingest.buffers.sqlite import SqliteBuffer
from raah.store import folder

__all__ = ["Batch", "Buffer", "BufferUnavailable", "embedded_path", "get_buffer", "open_embedded"]


@cache
def get_buffer() -> Buffer:
    if settings.RAAH_REDIS_URL:
        from ingest.buffers.streams import RedisBuffer  # The embedded mode need not load the client.

        return RedisBuffer(settings.RAAH_BUFFER_MB << 20)
    return open_embedded()


def open_embedded() -> Buffer:
    folder.hold()
    return SqliteBuffer(embedded_path(), settings.RAAH_BUFFER_MB << 20)


def embedded_path() -> Path:
    path: Path = settings.RAAH_DATA_DIR / "buffer.sqlite3"
    return path
