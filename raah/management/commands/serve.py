import os
import socket
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connections

from raah import installation
from raah.errors import RaahError
from raah.management.base import RaahCommand
from raah.projects.setup import owner_link
from raah.store import folder

ROLES = ("all", "web", "writer", "worker", "beat")


class Command(RaahCommand):
    help = "Start Raah: the dashboard, ingest and the background jobs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        parser.add_argument("--port", type=int, default=8000, help="the port to listen on (default: %(default)s)")
        parser.add_argument(
            "--role", choices=ROLES, default="all", help="the one part to run, when scaled out (default: %(default)s)"
        )
        parser.add_argument(
            "--workers", type=int, default=1, help="the number of processes, when scaled out (default: %(default)s)"
        )

    def handle(self, *args: Any, host: str, port: int, role: str, workers: int, **options: Any) -> None:
        _check_parts(role, workers)
        address = _free_address(host, port)
        if role in ("all", "web"):
            if not os.environ.get("RAAH_URL"):
                shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, host)
                os.environ["RAAH_URL"] = settings.RAAH_URL = f"http://{f'[{shown}]' if ':' in shown else shown}:{port}"
            if link := owner_link():
                print(f"Create the owner's account with this one-time link:\n\n    {link}\n", flush=True)
        connections.close_all()
        folder.let_go()
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        # The C library otherwise keeps freed memory in an arena for each of the many threads.
        os.environ.setdefault("MALLOC_ARENA_MAX", "2")
        # It would also raise this limit, and then keep each batch's large buffers.
        os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(128 << 10))
        launch = ["-P", "-m", "raah.server.launch", address, str(port), role, str(workers)]
        os.execv(sys.executable, [sys.executable, *launch])


def _check_parts(role: str, workers: int) -> None:
    if workers < 1:
        raise RaahError("--workers must be 1 or more.")
    if missing := installation.embedded_parts():
        if role != "all" or workers > 1:
            asked = f"--role {role}" if role != "all" else f"--workers {workers}"
            raise RaahError(f"{asked} needs {' and '.join(missing)}: several processes cannot share an embedded part.")
        # A server that was just stopped may take a moment to let go.
        folder.hold(seconds=3)
    if settings.RAAH_REDIS_URL:
        from raah import redis_server

        redis_server.check()


def _free_address(host: str, port: int) -> str:
    """Granian would share a taken port with its owner rather than refuse it, so it is tried here."""
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            return str(probe.getsockname()[0])
    except (OSError, OverflowError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else error
        raise RaahError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port.") from error
