"""The embedded engine counts a write that the disk refuses, and goes on as if the part were whole.

engine.xml keeps it away from a disk that is nearly full. This catches an insert that fails all the same.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from django.conf import settings

from raah.errors import RaahError

if TYPE_CHECKING:
    from clickhouse_connect.driver import Client

_FAILURES = "SELECT sum(value) FROM system.events WHERE event = 'WriteBufferFromFileDescriptorWriteFailed'"
_suspects: set[str] = set()


class WriteRefused(RaahError):
    code = "store_unavailable"
    status = 503


@contextmanager
def checked_insert(client: "Client", table: str) -> Iterator[None]:
    """Raises if the insert may be torn. The next one then drops what is, and with it its token."""
    if settings.RAAH_CLICKHOUSE_URL:
        yield
        return
    if table in _suspects:
        _drop_torn(client, table)
    before = _failures(client)
    yield
    if _failures(client) != before:
        _suspects.add(table)
        raise WriteRefused(f"The disk of {settings.RAAH_DATA_DIR} refused a write.")


def _drop_torn(client: "Client", table: str) -> None:
    with TemporaryFile(dir=settings.RAAH_DATA_DIR, buffering=0) as probe:  # Dropping writes too.
        probe.write(bytes(4096))
    unmerged = "SELECT name FROM system.parts WHERE table = {table:String} AND active AND level = 0"
    for (part,) in client.query(unmerged, {"table": table}).result_rows:
        if not client.command(f"CHECK TABLE {table} PART '{part}'", settings={"check_query_single_value_result": 1}):
            client.command(f"ALTER TABLE {table} DROP PART '{part}'")
    _suspects.discard(table)


def _failures(client: "Client") -> int:
    return int(client.query(_FAILURES).result_rows[0][0])
