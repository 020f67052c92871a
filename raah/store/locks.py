from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection
from filelock import FileLock

_ADVISORY_LOCK = int.from_bytes(b"raah")


@contextmanager
def migration_lock() -> Iterator[None]:
    """Processes that start together, on one machine or on several, take turns."""
    if connection.vendor == "sqlite":
        with FileLock(settings.RAAH_DATA_DIR / "migration.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])
