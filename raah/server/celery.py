"""Celery's worker and scheduler, as threads. In one process they talk through memory, and otherwise through Redis."""

from celery.beat import Scheduler, Service
from django.conf import settings

from raah.celery import app
from raah.server import threads

JOB_THREADS = 6
LONGEST_QUEUE = 1000


def start(role: str) -> None:
    if role in ("web", "writer"):
        return
    if role != "all":
        _use_redis()
    app.loader.import_default_modules()
    if role != "beat":
        threads.start("job worker", _work)
    if role != "worker":
        threads.start("job scheduler", _schedule)
    if role == "beat":
        threads.start("queue trimmer", _trim_queue)


def _use_redis() -> None:
    from raah import redis_server

    app.conf.update(
        broker_url=settings.RAAH_REDIS_URL.replace("unix://", "redis+socket://", 1),
        broker_transport_options={"global_keyprefix": redis_server.prefix()},
        broker_connection_max_retries=None,
    )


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
    Service(app, max_interval=1, scheduler_cls=Scheduler).start()
    return 1


def _trim_queue() -> float:
    """While no worker runs, the scheduler's messages would fill the memory that the buffer needs."""
    from raah import redis_server

    redis_server.client().ltrim(f"{redis_server.prefix()}{app.conf.task_default_queue}", 0, LONGEST_QUEUE - 1)
    return 30
