"""What a server process does. The role `all` is the other four in one process."""

import logging
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from wsgiref.types import WSGIApplication

from django.conf import settings

from ingest.buffers import get_buffer
from ingest.writer.crews import get_crew, store_leftovers
from raah.errors import RaahError
from raah.jobs.holder import open_store
from raah.server import celery, presence, probes, threads
from raah.store import freshness
from raah.store.connection import StoreUnavailable

log = logging.getLogger(__name__)

LAST_BATCH_SECONDS = 10

Ending = Callable[[], None]


def start(role: str) -> tuple[WSGIApplication, Ending]:
    """Returns what answers requests, and what ends the process."""
    try:
        _open(role)
    except RaahError as error:
        sys.exit(f"raah: {error}")
    endings: list[Ending] = []
    if role in ("all", "writer"):
        endings.append(_start_writers())
    application: WSGIApplication = probes.application
    if role in ("all", "web"):
        # The other roles are spared the views and the steps of ingest.
        from ingest.upkeep import upkeep
        from raah.server import web
        from raah.wsgi import application

        web.start_upkeep()
        endings += [get_buffer().sync, upkeep]
    celery.start(role)
    endings.append(presence.start(role))
    if role in ("all", "web"):
        log.info("Raah is running at %s, with its data in %s", settings.RAAH_URL, settings.RAAH_DATA_DIR)
    else:
        log.info("Raah's %s is running.", role)
    return application, partial(_stop, endings)


def _open(role: str) -> None:
    get_buffer()
    if role == "beat":
        return
    try:
        open_store()
    except StoreUnavailable as error:
        if role != "web":
            raise
        log.warning("Events are accepted, but there are no reports yet. %s", error)
    if role == "all":
        store_leftovers()


def _start_writers() -> Ending:
    crew = get_crew()
    freshness.forget_shards_from(get_buffer().shards)
    loops = [threads.start(name, turn) for name, turn in crew.loops().items()]

    def end() -> None:
        for loop in loops:
            loop.join(LAST_BATCH_SECONDS / len(loops))
        if not any(loop.is_alive() for loop in loops):
            crew.leave()

    return end


def _stop(endings: list[Ending]) -> None:
    threads.stopping.set()
    for ending in endings:
        with suppress(Exception):  # A server that is away must not keep the others from their turn.
            ending()
    log.info("Raah has stopped.")
    # Jobs and deliveries go on from their rows at the next start, so nothing waits for them.
    os._exit(0)
