"""Taking over the event store, for a server or for a command that finds none running."""

from functools import cache

from django.conf import settings

from raah import installation
from raah.errors import RaahError
from raah.jobs import runner
from raah.store import folder, pairing, schema, summaries
from raah.store.failures import explained_failures
from raah.store.locks import migration_lock


def try_to_open_store() -> bool:
    """False while another process holds the data folder, in an installation that is not scaled out."""
    if not installation.is_scaled_out() and not folder.try_to_hold():
        return False
    open_store()
    return True


@cache
def open_store() -> None:
    refuse_second_folder()
    with explained_failures(), migration_lock():
        schema.migrate()
        pairing.check()
    if not installation.is_scaled_out():
        runner.requeue_running()
        summaries.release_claims()


def refuse_second_folder() -> None:
    """With any part embedded, two data folders on one database would each see only their own share of the events."""
    other = installation.live_processes().exclude(folder=installation.folder_name()).first()
    if other and settings.RAAH_DATABASE_URL and not installation.is_scaled_out():
        raise RaahError(
            f"A Raah on {other.host} serves this database from another data folder. "
            f"Several processes need {' and '.join(installation.embedded_parts())} too."
        )
