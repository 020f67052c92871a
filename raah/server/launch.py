"""Granian's parent process. It imports nothing of Django's, and so stays small."""

import os
import sys

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

# Pages may take all but RESERVED_THREADS of these; see raah.wsgi.
THREADS = 32
RESERVED_THREADS = 8
_ROLE = "_RAAH_ROLE"


def has_front(role: str) -> bool:
    """See raah.server.front. Only where no beacon waits for another server, as that would hold up all the rest."""
    return role == "all" and not (os.environ.get("RAAH_REDIS_URL") or os.environ.get("RAAH_DATABASE_URL"))


def launch(host: str, port: int, role: str, workers: int) -> None:
    os.environ[_ROLE] = role
    front = has_front(role)
    Granian(
        "raah.server.launch:start_worker",
        factory=True,
        address=host,
        port=port,
        workers=workers,
        interface=Interfaces.RSGI if front else Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        blocking_threads=1 if front else THREADS,
        backpressure=4096,
        workers_kill_timeout=20,
        log_level=LogLevels.critical,
    ).serve()


def start_worker() -> object:
    """Granian calls this in each of its workers."""
    import django

    django.setup()
    from raah.server import roles

    return roles.start(os.environ[_ROLE])


if __name__ == "__main__":
    launch(sys.argv[1], int(sys.argv[2]), sys.argv[3], int(sys.argv[4]))
