"""Everything in one process: Granian's single worker opens the store and starts the threads."""

import logging
import multiprocessing
import os
import signal
import sys
from multiprocessing.util import Finalize
from threading import Thread
from wsgiref.types import WSGIApplication

from celery.beat import Service
from django.conf import settings

from raah.celery import app
from raah.errors import RaahError
from raah.server import threads
from raah.wsgi import application

log = logging.getLogger(__name__)

JOB_THREADS = 6
LAST_BATCH_SECONDS = 10


def start() -> WSGIApplication:
    from ingest.buffers import get_buffer
    from ingest.upkeep import upkeep
    from ingest.writer.loop import Writer
    from raah.jobs.holder import open_store
    from raah.server.web import start_upkeep

    try:
        buffer = get_buffer()
        open_store()
    except RaahError as error:
        sys.exit(f"raah: {error}")
    writer = Writer(buffer)
    loop = threads.start("writer", writer.turn)
    start_upkeep()
    app.loader.import_default_modules()
    threads.start("job worker", _work)
    threads.start("job scheduler", _schedule)
    Thread(target=_end_with_parent, name="parent-watch", daemon=True).start()

    def stop() -> None:
        threads.stopping.set()
        loop.join(LAST_BATCH_SECONDS)
        try:
            if not loop.is_alive():
                writer.turn()
            buffer.sync()
            upkeep()
            log.info("Raah has stopped.")
        finally:
            # Jobs and deliveries go on from their rows at the next start, so nothing waits for them.
            os._exit(0)

    Finalize(None, stop, exitpriority=0)
    log.info("Raah is running at %s, with its data in %s", settings.RAAH_URL, settings.RAAH_DATA_DIR)
    return application


def _work() -> float:
    app.WorkController(
        pool_cls="threads",
        concurrency=JOB_THREADS,
        prefetch_multiplier=0,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    ).start()
    return 1


def _schedule() -> float:
    Service(app, max_interval=1).start()
    return 1


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
