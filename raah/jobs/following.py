"""Sees a job through from the command line."""

import logging
import time
from concurrent.futures import Future, wait
from threading import Thread

from django.db import connection
from tqdm import tqdm

from raah.errors import RaahError
from raah.jobs import runner
from raah.jobs.holder import try_to_open_store
from raah.jobs.models import Job

_POLL_SECONDS = 0.1


def follow(job: Job, title: str, unit: str = "") -> Job:
    """Shows the job's progress until it is over, and runs it here if no server does. Raises if it fails."""
    runner.log.setLevel(logging.ERROR)  # A command reports for itself.
    running: Future[None] | None = None
    with tqdm(desc=title, unit=unit, unit_scale=True, disable=None, leave=False) as bar:
        while not job.over:
            if running and running.done():
                running.result()
                running = None
            if running is None and try_to_open_store():
                running = _run_in_background()
            time.sleep(_POLL_SECONDS)
            job.refresh_from_db()
            bar.total = job.total or None
            bar.update(job.done - bar.n)
    if running:
        wait([running])
    if job.state == Job.State.FAILED:
        raise RaahError(job.error)
    return job


def _run_in_background() -> Future[None]:
    """On a daemon thread, unlike an executor's, so that Ctrl-C ends the command at once."""
    outcome: Future[None] = Future()

    def run() -> None:
        try:
            runner.run_waiting()
            outcome.set_result(None)
        except BaseException as error:
            outcome.set_exception(error)
        finally:
            connection.close()

    Thread(target=run, name="jobs", daemon=True).start()
    return outcome
