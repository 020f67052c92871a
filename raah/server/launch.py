"""Granian's parent process. It imports nothing of Django's, and so stays small."""

import sys

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

# Pages may take all but RESERVED_THREADS of these; see raah.wsgi.
THREADS = 32
RESERVED_THREADS = 8


def launch(host: str, port: int, role: str, workers: int) -> None:
    Granian(
        f"raah.server.roles:start_{role}",
        factory=True,
        address=host,
        port=port,
        workers=workers,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        blocking_threads=THREADS,
        backpressure=4096,
        workers_kill_timeout=20,
        log_level=LogLevels.critical,
    ).serve()


if __name__ == "__main__":
    launch(sys.argv[1], int(sys.argv[2]), sys.argv[3], int(sys.argv[4]))
