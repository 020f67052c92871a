import time
from contextlib import suppress

from ingest.imports import job  # noqa: F401  It registers the handlers of imports' jobs.
from ingest.imports.spool import work_folder
from raah.celery import every
from raah.jobs.models import Job

# A file that is being filled changes far more often than this.
ABANDONED_SECONDS = 3600


@every(3600)
def remove_leftovers() -> None:
    """Removes the work files that no job waits for, as a kill or a project's deletion leaves them."""
    unfinished = Job.objects.filter(kind="import", state__in=[Job.State.WAITING, Job.State.RUNNING])
    needed = {one.arguments["spool"] for one in unfinished}
    for path in work_folder().iterdir():
        with suppress(FileNotFoundError):
            if path.stem not in needed and path.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                path.unlink()
