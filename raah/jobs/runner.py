"""Runs jobs, one at a time. An interrupted job is run again from its start, so a handler must be safe to repeat."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from threading import Event, Lock, Thread
from typing import Any

from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import autodiscover_modules

from raah.errors import RaahError
from raah.installation import folder_name
from raah.jobs.models import Job
from raah.store.failures import explained_failures

log = logging.getLogger(__name__)

Handler = Callable[[Job], dict[str, Any] | None]
MAX_ATTEMPTS = 3
PRESUMED_DEAD = timedelta(seconds=60)

_handlers: dict[str, Handler] = {}
_give_up: dict[str, Callable[[Job], None]] = {}
_busy = Lock()


def handles(kind: str, *, on_failure: Callable[[Job], None] | None = None) -> Callable[[Handler], Handler]:
    """Registers the handler of a kind of job. An app's tasks.py must import it."""

    def register(handler: Handler) -> Handler:
        _handlers[kind] = handler
        if on_failure:
            _give_up[kind] = on_failure
        return handler

    return register


def run_waiting() -> None:
    """Runs the jobs that wait, in order, unless this process is already at it."""
    if _busy.acquire(blocking=False):
        try:
            while job := _claim_next():
                _run(job)
        finally:
            _busy.release()


def requeue_running() -> None:
    """For the holder of an embedded store, at its start: whoever ran a job before it is dead."""
    Job.objects.filter(state=Job.State.RUNNING).update(state=Job.State.WAITING)


def _claim_next() -> Job | None:
    if running := Job.objects.filter(state=Job.State.RUNNING).first():
        if running.alive_at and running.alive_at > timezone.now() - PRESUMED_DEAD:
            return None
        Job.objects.filter(pk=running.pk, state=running.state, alive_at=running.alive_at).update(
            state=Job.State.WAITING
        )
    waiting = Job.objects.filter(state=Job.State.WAITING, folder__in=["", folder_name()])
    if job := waiting.order_by("pk").first():
        with suppress(IntegrityError), transaction.atomic():
            claim = {"state": Job.State.RUNNING, "attempts": F("attempts") + 1, "alive_at": timezone.now()}
            if waiting.filter(pk=job.pk).update(**claim):
                job.refresh_from_db()
                return job
    return None


def _run(job: Job) -> None:
    autodiscover_modules("tasks")
    row = Job.objects.filter(pk=job.pk, attempts=job.attempts)
    with _kept_alive(job):
        try:
            if job.attempts > MAX_ATTEMPTS:
                raise RaahError(f"It was interrupted {MAX_ATTEMPTS} times.")
            log.info("The %s has begun.", job)
            with explained_failures():
                row.update(result=_handlers[job.kind](job) or {}, state=Job.State.DONE)
            log.info("The %s is done.", job)
        except Exception as error:
            if isinstance(error, RaahError | OSError):
                log.warning("The %s failed: %s", job, error)
            else:
                log.exception("The %s failed.", job)
            try:
                _give_up.get(job.kind, lambda _: None)(job)
            finally:
                row.update(error=" ".join(str(error).split())[:1000] or repr(error), state=Job.State.FAILED)


@contextmanager
def _kept_alive(job: Job) -> Iterator[None]:
    over = Event()

    def beat() -> None:
        while not over.wait(PRESUMED_DEAD.total_seconds() / 6):
            with suppress(DatabaseError):
                Job.objects.filter(pk=job.pk).update(alive_at=timezone.now())
            connection.close()

    Thread(target=beat, name="job-heartbeat", daemon=True).start()
    try:
        yield
    finally:
        over.set()
