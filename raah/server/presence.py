"""Each process tells the database that it runs, how it fares and what it has counted."""

import socket
from collections.abc import Callable
from datetime import timedelta
from importlib.metadata import version

from django.utils import timezone
from prometheus_client import ProcessCollector

from raah import installation, meters
from raah.models import Process, new_name
from raah.server import threads

SECONDS = 3


def start(role: str) -> Callable[[], None]:
    """Returns what to call at the end."""
    process = Process(
        name=new_name(),
        role=role,
        host=socket.gethostname(),
        folder=installation.folder_name(),
        version=version("raah"),
        started_at=timezone.now(),
    )
    collector = ProcessCollector(registry=None)

    def report() -> float:
        readings = {family.name: family.samples[0].value for family in collector.collect()}  # none but on Linux
        process.memory = int(readings.get("process_resident_memory_bytes", 0))
        process.failing, process.seen_at = threads.failing(), timezone.now()
        process.save()
        meters.save()
        return SECONDS

    def end() -> None:
        loop.join(1)
        meters.save()
        process.delete()

    gone = Process.objects.filter(seen_at__lt=timezone.now() - timedelta(hours=1))
    (gone if installation.is_scaled_out() else Process.objects.all()).delete()
    report()
    loop = threads.start("presence report", report)
    return end
