"""Starts Granian. Where it has workers this is their parent, which imports nothing of Django's and so stays small."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable
from multiprocessing.util import Finalize
from threading import Thread
from typing import Any
from wsgiref.types import WSGIApplication

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels
from granian.server.embed.asyncio import Server

from raah.orphans import end_with_parent

# Pages may take all but RESERVED_THREADS of these; see raah.wsgi.
THREADS = 32
RESERVED_THREADS = 8
# A server that takes longer to stop is killed.
STOP_SECONDS = 20
# It waits so long for requests under way. A sender that has stalled would never finish.
LAST_REQUESTS_SECONDS = 5
_ROLE = "_RAAH_ROLE"
_OPTIONS: dict[str, Any] = {
    "http": HTTPModes.http1,
    "websockets": False,
    "backlog": 1024,
    "backpressure": 4096,
    "log_level": LogLevels.critical,
}
# ClickHouse's allocator would keep blocks of up to 32 KB for each of its many threads. Below 8, parsing slows.
_JEMALLOC = "tcache_max:8192,prof:false"


def launch(host: str, port: int, role: str, workers: int) -> None:
    os.environ.setdefault("JE_MALLOC_CONF", _JEMALLOC)
    # Beacons share one thread only where none waits for another server, as that would hold up all the rest.
    if os.environ.get("RAAH_REDIS_URL") or os.environ.get("RAAH_DATABASE_URL"):
        _serve_in_workers(host, port, role, workers)
    else:
        _serve_here(host, port)


def _serve_in_workers(host: str, port: int, role: str, workers: int) -> None:
    os.environ[_ROLE] = role
    Granian(
        "raah.server.launch:start_worker",
        factory=True,
        address=host,
        port=port,
        workers=workers,
        interface=Interfaces.WSGI,
        blocking_threads=THREADS,
        workers_kill_timeout=STOP_SECONDS,
        **_OPTIONS,
    ).serve()


def start_worker() -> WSGIApplication:
    """Granian calls this in each of its workers."""
    application, stop = _start(os.environ[_ROLE])
    Finalize(None, stop, exitpriority=0)
    end_with_parent()
    return application


def _serve_here(host: str, port: int) -> None:
    """In this one process, which spares the 20 MB of a parent."""
    application, stop = _start("all")
    from raah.server.front import Front
    from raah.wsgi import BEACON_ENDPOINTS

    async def serve() -> None:
        server = Server(Front(application, BEACON_ENDPOINTS), host, port, interface=Interfaces.RSGI, **_OPTIONS)

        def begin_to_stop() -> None:
            signal.alarm(STOP_SECONDS)
            asyncio.get_running_loop().call_later(LAST_REQUESTS_SECONDS, Thread(target=stop).start)
            server.stop()  # type: ignore[no-untyped-call]

        hang_up = [] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]  # ignored under nohup
        for number in (signal.SIGINT, signal.SIGTERM, *hang_up):
            asyncio.get_running_loop().add_signal_handler(number, begin_to_stop)
        await server.serve()

    asyncio.run(serve())
    stop()


def _start(role: str) -> tuple[WSGIApplication, Callable[[], None]]:
    # chDB and Django REST framework load these wherever they are installed, at 30 MB.
    unused = ["pyarrow"] if os.environ.get("RAAH_DATABASE_URL") else ["pyarrow", "psycopg"]
    sys.modules.update(dict.fromkeys(unused))  # type: ignore[arg-type]
    import django

    django.setup()
    from raah.server import roles

    return roles.start(role)


if __name__ == "__main__":
    launch(sys.argv[1], int(sys.argv[2]), sys.argv[3], int(sys.argv[4]))
