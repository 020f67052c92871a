from functools import cache

from django.conf import settings

from ingest.buffers.protocol import Batch, Buffer, BufferUnavailable
from ingest.buffers.sqlite import SqliteBuffer
from raah.store import folder

__all__ = ["Batch", "Buffer", "BufferUnavailable", "get_buffer"]


@cache
def get_buffer() -> Buffer:
    folder.hold()
    return SqliteBuffer(settings.RAAH_DATA_DIR / "buffer.sqlite3", settings.RAAH_BUFFER_MB << 20)
