"""The Celery app. Database rows say what is due; a message only wakes a worker, so losing or repeating one is safe."""

import os
from collections.abc import Callable

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "raah.settings")

app = Celery("raah")
app.conf.update(
    {
        # A process that is only the worker or only the scheduler changes this to Redis: see raah.server.celery.
        "broker_url": "memory://localhost",
        "broker_transport_options": {"polling_interval": 0.1},
        "broker_connection_retry_on_startup": True,
        "task_ignore_result": True,
        "worker_hijack_root_logger": False,
        "worker_enable_remote_control": False,
    }
)
app.autodiscover_tasks()


def every(seconds: float) -> Callable[[Callable[[], None]], Callable[[], None]]:
    """Makes a function in an app's tasks.py a periodic task. Runs may overlap, on one worker or on several."""

    def schedule(function: Callable[[], None]) -> Callable[[], None]:
        task = app.task(function)
        app.add_periodic_task(seconds, task.s(), name=task.name, expires=max(seconds, 5))
        return function

    return schedule
