"""POST /api/v1/ingest, as a bare WSGI function: a Django view would cost several times all the work done here."""

import logging
from collections.abc import Callable, Iterable
from http import HTTPStatus
from time import time_ns
from typing import Any

from msgspec import json

from ingest import buffers, wire
from ingest.decoding import Decoder
from ingest.hit import Hit, encode_hit
from ingest.keys import day_keys
from ingest.pipeline import Drops, process
from ingest.rate import BURST, PER_SECOND, rate_limit
from ingest.refusals import (
    ForeignDomain,
    InvalidBody,
    MethodNotAllowed,
    RateLimited,
    ServerError,
    TooLarge,
    Unavailable,
)
from ingest.registry import registry
from ingest.site import Site
from ingest.tally import tally
from raah.addresses import proxies
from raah.errors import RaahError

log = logging.getLogger(__name__)

Environ = dict[str, Any]
StartResponse = Callable[[str, list[tuple[str, str]]], object]
App = Callable[[Environ, StartResponse], list[bytes]]

ANY_ORIGIN = ("Access-Control-Allow-Origin", "*")
_JSON = ("Content-Type", "application/json")
_PREFLIGHT = (
    ANY_ORIGIN,
    ("Access-Control-Allow-Methods", "POST"),
    ("Access-Control-Allow-Headers", "*"),
    ("Access-Control-Max-Age", "86400"),
)
_RETRY_SECONDS = {429: "1", 503: "5"}
_HELD = "raah.held_hits"
_decode = Decoder(wire.Body).decode


class Answer:
    """What a WSGI application said. `start` is its start_response."""

    __slots__ = ("body", "headers", "status")
    body: list[bytes]

    def start(self, status: str, headers: list[tuple[str, str]], _error: object = None, /) -> Any:
        self.status, self.headers = int(status[:3]), headers


def posts_only(take: App) -> App:
    """Answers preflights and other methods for an endpoint, and turns its failures into refusals."""

    def app(environ: Environ, start_response: StartResponse) -> list[bytes]:
        try:
            if environ["REQUEST_METHOD"] == "POST":
                return take(environ, start_response)
            if environ["REQUEST_METHOD"] != "OPTIONS":
                raise MethodNotAllowed("Send events with POST.")
        except Exception as error:
            return refuse(_as_refusal(error), start_response)
        start_response("204 No Content", list(_PREFLIGHT))
        return []

    return app


@posts_only
def ingest_app(environ: Environ, start_response: StartResponse) -> list[bytes]:
    body = _decode(read_body(environ))
    accepted, drops = receive(registry.site(body.pid), body, environ)
    start_response("202 Accepted", [_JSON, ANY_ORIGIN])
    return [b'{"accepted":%d,"dropped":%b}' % (accepted, json.encode(drops) if drops else b"{}")]


def receive(site: Site, report: wire.Report, environ: Environ) -> tuple[int, Drops]:
    """Takes a live report, in whatever format it came, into the buffer. Returns how many events went in, and drops."""
    now = time_ns() // 1_000_000
    address = proxies().client_address(environ)
    # The server blanks a header that is not ASCII, as some apps' user agents are. A browser still names a language.
    user_agent = environ.get("HTTP_USER_AGENT") or ("unknown" if "HTTP_ACCEPT_LANGUAGE" in environ else "")
    if environ.get("HTTP_SEC_GPC") == "1":
        report.gpc = True
    try:
        if not rate_limit.allows(address, now):
            raise RateLimited(f"One address may send {PER_SECOND} requests a second, after a burst of {BURST:,}.")
        hit, drops = process(site, report, address, user_agent, now, day_keys)
    except RaahError as error:
        reason = "invalid" if isinstance(error, InvalidBody) else error.code
        tally.count(site, now, reason, len(report.events), error.host if isinstance(error, ForeignDomain) else "")
        raise
    if drops:
        for reason, events in drops.items():
            tally.count(site, now, reason, events)
    if report.capped:
        for kind, events in (("request", report.capped.request), ("error", report.capped.error)):
            if events:
                tally.count(site, now, "capped", events, kind)
    if hit is None:
        return 0, drops
    tally.sample(site, now, hit.visitor, address)
    if _HELD in environ:
        environ[_HELD].append(hit)
    else:
        _save([hit])
    return len(hit.events), drops


def answer_together(requests: Iterable[tuple[App, Environ]]) -> list[Answer]:
    """Answers requests whose hits share one write to the buffer, which costs little more than a single hit's."""
    held: list[Hit] = []
    answers, accepting = [], []
    for app, environ in requests:
        answer, environ[_HELD], before = Answer(), held, len(held)
        answer.body = app(environ, answer.start)
        answers.append(answer)
        if len(held) > before:
            accepting.append(answer)
    try:
        if held:
            _save(held)
    except Exception as error:
        refusal = _as_refusal(error)
        for answer in accepting:
            answer.body = refuse(refusal, answer.start)
    return answers


def _save(hits: list[Hit]) -> None:
    try:
        buffers.get_buffer().append([(hit.project, encode_hit(hit)) for hit in hits])
    except buffers.BufferUnavailable as error:
        tally.count_hits(hits, Unavailable.code)
        raise Unavailable("Events cannot be saved now. Send them again later.") from error
    tally.count_hits(hits, "accepted")


def read_body(environ: Environ) -> bytes:
    try:
        # A chunked body has no stated length; one byte past the limit shows that it is too large.
        stated = int(environ.get("CONTENT_LENGTH") or -1)
        if stated <= wire.MAX_BODY_BYTES:
            body: bytes = environ["wsgi.input"].read(stated if stated >= 0 else wire.MAX_BODY_BYTES + 1)
            if len(body) <= wire.MAX_BODY_BYTES:
                return body
    except (ValueError, OSError):
        raise InvalidBody("The body could not be read.") from None
    raise TooLarge(f"The body is over the limit of {wire.MAX_BODY_BYTES // 1024} KiB.")


def _as_refusal(error: Exception) -> RaahError:
    if isinstance(error, RaahError):
        return error
    log.error("A request to the ingest endpoint failed", exc_info=error)
    return ServerError("Raah failed to handle this request. Its log has the cause.")


def refuse(error: RaahError, start_response: StartResponse) -> list[bytes]:
    headers = [_JSON, ANY_ORIGIN]
    if error.status in _RETRY_SECONDS:
        headers += [("Retry-After", _RETRY_SECONDS[error.status]), ("Access-Control-Expose-Headers", "Retry-After")]
    elif isinstance(error, MethodNotAllowed):
        headers.append(("Allow", "POST, OPTIONS"))
    start_response(f"{error.status} {HTTPStatus(error.status).phrase}", headers)
    return [json.encode({"error": error.code, "detail": str(error)})]
