"""/healthz and /metrics, which a process of any role answers."""

from collections.abc import Iterable
from http import HTTPStatus
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

import msgspec
from django.conf import settings
from django.db import close_old_connections
from django.utils.crypto import constant_time_compare

from ingest.buffers import BufferUnavailable, get_buffer
from raah.operations import prometheus
from raah.server import threads

PATHS = ("/healthz", "/metrics")


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    if environ["PATH_INFO"] == "/healthz":
        return as_json(start_response, *health())
    if environ["PATH_INFO"] == "/metrics":
        return _metrics(environ, start_response)
    return as_json(start_response, 404, {"error": "not_found", "detail": "This process is not a web process."})


def health() -> tuple[int, dict[str, Any]]:
    """Well while events can be accepted. It asks no database, so that it answers whatever they do."""
    try:
        buffered = get_buffer().check()
    except BufferUnavailable as error:
        return 503, {"status": "unavailable", "error": error.code, "detail": str(error)}
    if dead := [loop.name for loop in threads.running if not loop.is_alive()]:
        return 503, {"status": "unavailable", "error": "thread_ended", "detail": f"The {dead[0]} has ended."}
    failing = threads.failing()
    return 200, {"status": "ok", "buffered": buffered, **({"retrying": failing} if failing else {})}


def as_json(start_response: StartResponse, status: int, content: dict[str, Any]) -> list[bytes]:
    headers = [("Content-Type", "application/json"), ("Cache-Control", "no-store")]
    headers += {401: [("WWW-Authenticate", "Bearer")], 503: [("Retry-After", "1")]}.get(status, [])
    start_response(f"{status} {HTTPStatus(status).phrase}", headers)
    return [msgspec.json.encode(content)]


def _metrics(environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
    if not settings.RAAH_METRICS_TOKEN:
        return as_json(start_response, 404, {"error": "not_found", "detail": "Set RAAH_METRICS_TOKEN to have metrics."})
    if not constant_time_compare(environ.get("HTTP_AUTHORIZATION", ""), f"Bearer {settings.RAAH_METRICS_TOKEN}"):
        refusal = {"error": "unauthorized", "detail": "Send RAAH_METRICS_TOKEN as a bearer token."}
        return as_json(start_response, 401, refusal)
    close_old_connections()
    text = prometheus.exposition()
    start_response("200 OK", [("Content-Type", prometheus.CONTENT_TYPE), ("Cache-Control", "no-store")])
    return [text]
