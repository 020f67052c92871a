"""Runs a WSGI application on a request of Granian's own interface, RSGI."""

import io
import logging
import sys
from collections.abc import Iterator
from functools import lru_cache
from typing import IO, Any
from wsgiref.types import WSGIApplication, WSGIEnvironment

from granian.rsgi import RSGIProtocolClosed, RSGIProtocolError, RSGIReadError

from ingest.endpoint import Answer

log = logging.getLogger(__name__)

# An answer that is longer than this is streamed.
WHOLE_ANSWER_BYTES = 1 << 20

_GONE = (RSGIProtocolClosed, RSGIProtocolError, RSGIReadError)
_ALWAYS: WSGIEnvironment = {
    "SCRIPT_NAME": "",
    "SERVER_PROTOCOL": "HTTP/1.1",
    "wsgi.version": (1, 0),
    "wsgi.url_scheme": "http",
    "wsgi.errors": sys.stderr,
    "wsgi.multithread": True,
    "wsgi.multiprocess": False,
    "wsgi.run_once": False,
}


def serve(application: WSGIApplication, scope: Any, protocol: Any) -> None:
    """Blocks while it reads and writes."""
    answer, response = Answer(), None
    try:
        response = application(_whole_environ(scope, io.BufferedReader(_Upload(protocol))), answer.start)
        chunks = iter(response)
        piece = _next_piece(chunks)
        if len(piece) < WHOLE_ANSWER_BYTES:
            protocol.write_bytes(answer.status, answer.headers, piece)
            return
        stream = protocol.writer(answer.status, answer.headers)
        while piece:
            stream.write_bytes(piece)
            piece = _next_piece(chunks)
    except _GONE:
        pass
    except Exception:
        log.exception("A request could not be answered.")
    finally:
        if close := getattr(response, "close", None):
            close()


class _Upload(io.RawIOBase):
    """A request's body, as it arrives."""

    def __init__(self, protocol: Any) -> None:
        self._protocol = protocol
        self._reader: Any = None
        self._ended = False
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._reader = self._reader or self._protocol.reader()
        while not (self._rest or self._ended):
            try:
                chunk, self._ended = self._reader.read()
            except _GONE as error:
                raise ConnectionError from error
            self._rest = memoryview(chunk)
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def _next_piece(chunks: Iterator[bytes]) -> bytes:
    piece = bytearray()
    for chunk in chunks:
        piece += chunk
        if len(piece) >= WHOLE_ANSWER_BYTES:
            break
    return bytes(piece)


def _whole_environ(scope: Any, body: IO[bytes]) -> WSGIEnvironment:
    host, _, port = scope.server.rpartition(":")
    path = scope.path.encode().decode("latin-1")
    target = {"PATH_INFO": path, "QUERY_STRING": scope.query_string, "SERVER_NAME": host, "SERVER_PORT": port}
    return _ALWAYS | target | short_environ(scope, body)


def short_environ(scope: Any, body: IO[bytes]) -> WSGIEnvironment:
    """All that a beacon's endpoint reads."""
    address = scope.client.rpartition(":")[0].strip("[]")
    environ = {"REQUEST_METHOD": scope.method, "REMOTE_ADDR": address, "wsgi.input": body}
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
