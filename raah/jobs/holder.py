"""Taking over the event store, for a server or for a command that finds none running."""

from functools import cache

from django.conf import settings

from raah.jobs import runner
from raah.store import folder, schema, summaries


def try_to_open_store() -> bool:
    """False while another process holds the embedded store."""
    if not settings.RAAH_CLICKHOUSE_URL and not folder.try_to_hold():
        return False
    open_store()
    return True


@cache
def open_store() -> None:
    schema.migrate()
    if not settings.RAAH_CLICKHOUSE_URL:
        runner.requeue_running()
        summaries.release_claims()
