"""Serves the WSGI application from Granian's event loop, for a server whose buffer and database are local.

Beacons are answered on the loop's own thread. Under Granian's WSGI interface they are spread over all the threads
that slow pages need, and handing the interpreter's lock between those costs a fifth of the rate.
"""

import asyncio
import io
import os
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any
from wsgiref.types import WSGIApplication, WSGIEnvironment

from ingest.wire import MAX_BODY_BYTES
from raah.server.launch import THREADS

# An answer that is longer than this is streamed.
WHOLE_ANSWER_BYTES = 1 << 20

_ALWAYS = {
    "SCRIPT_NAME": "",
    "SERVER_PROTOCOL": "HTTP/1.1",
    "wsgi.version": (1, 0),
    "wsgi.url_scheme": "http",
    "wsgi.errors": sys.stderr,
    "wsgi.multithread": True,
    "wsgi.multiprocess": False,
    "wsgi.run_once": False,
}


class EventLoopFront:
    """An RSGI application."""

    def __init__(self, application: WSGIApplication, quick_paths: Iterable[str]) -> None:
        self._application, self._quick_paths = application, frozenset(quick_paths)
        self._threads = ThreadPoolExecutor(THREADS, "page")
        # A new project's first beacon reads one row of the local database, which never waits for a writer.
        os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"

    async def __rsgi__(self, scope: Any, protocol: Any) -> None:
        environ, head = _environ(scope), _Head()
        length = environ.get("CONTENT_LENGTH")
        if scope.path in self._quick_paths and length and int(length) <= MAX_BODY_BYTES:
            try:
                environ["wsgi.input"] = io.BytesIO(await protocol.read())
            except RuntimeError:  # The sender has gone.
                return
            body = b"".join(self._application(environ, head))
            protocol.write_bytes(head.status, head.headers, body)
            return
        loop = asyncio.get_running_loop()
        environ["wsgi.input"] = io.BufferedReader(_Upload(protocol, loop))
        await loop.run_in_executor(self._threads, self._answer, environ, head, protocol, loop)

    def _answer(self, environ: WSGIEnvironment, head: "_Head", protocol: Any, loop: asyncio.AbstractEventLoop) -> None:
        response = self._application(environ, head)
        try:
            chunks = iter(response)
            piece = _next_piece(chunks)
            if len(piece) < WHOLE_ANSWER_BYTES:
                protocol.write_bytes(head.status, head.headers, piece)
                return
            stream = protocol.writer(head.status, head.headers)
            while piece:
                _wait(lambda piece=piece: stream.write_bytes(piece), loop)
                piece = _next_piece(chunks)
        except ConnectionError:
            pass  # The reader has gone.
        finally:
            if hasattr(response, "close"):
                response.close()


class _Head:
    """WSGI's start_response."""

    status: int
    headers: list[tuple[str, str]]

    def __call__(self, status: str, headers: list[tuple[str, str]], _error: Any = None, /) -> Any:
        self.status, self.headers = int(status[:3]), headers


class _Upload(io.RawIOBase):
    """A request's body, for a thread to read as it arrives."""

    def __init__(self, protocol: Any, loop: asyncio.AbstractEventLoop) -> None:
        self._protocol, self._loop = protocol, loop
        self._reader: Any = None
        self._ended = False
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._reader = self._reader or self._protocol.reader()
        while not (self._rest or self._ended):
            chunk, self._ended = _wait(self._reader.read, self._loop)
            self._rest = memoryview(chunk)
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def _wait(start: Any, loop: asyncio.AbstractEventLoop) -> Any:
    """Starts a read or a write on the loop, and waits for it in this thread."""

    async def run() -> Any:
        return await start()

    try:
        return asyncio.run_coroutine_threadsafe(run(), loop).result()
    except RuntimeError as error:  # Granian's errors for a connection that has ended
        raise ConnectionError from error


def _next_piece(chunks: Iterator[bytes]) -> bytes:
    piece = bytearray()
    for chunk in chunks:
        piece += chunk
        if len(piece) >= WHOLE_ANSWER_BYTES:
            break
    return bytes(piece)


def _environ(scope: Any) -> WSGIEnvironment:
    host, _, port = scope.server.rpartition(":")
    environ = _ALWAYS | {
        "REQUEST_METHOD": scope.method,
        "PATH_INFO": scope.path.encode().decode("latin-1"),
        "QUERY_STRING": scope.query_string,
        "REMOTE_ADDR": scope.client.rpartition(":")[0].strip("[]"),
        "SERVER_NAME": host,
        "SERVER_PORT": port,
    }
    for name, value in scope.headers.items():
        if key := _key(name):
            environ[key] = f"{environ[key]}{';' if name == 'cookie' else ','}{value}" if key in environ else value
    return environ


@lru_cache(maxsize=128)
def _key(header: str) -> str:
    # X_Forwarded_For would pass a proxy untouched, and then read as X-Forwarded-For.
    if "_" in header:
        return ""
    name = header.upper().replace("-", "_")
    return name if name in ("CONTENT_LENGTH", "CONTENT_TYPE") else f"HTTP_{name}"
