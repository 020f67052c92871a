"""The one function that calls an address that a user gave.

It resolves each host once, checks every address, and connects to a checked one, so neither a redirect nor a name
that changes its answer can reach a private network. One deadline covers the whole call.
"""

import base64
import os
import socket
import ssl
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

import httpcore
import httpx

from raah.outbound.network import Certificate, Network
from raah.outbound.targets import CallFailed, Refused, parse

__all__ = ["CallFailed", "Certificate", "Refused", "Reply", "call", "parse"]

USER_AGENT = "Mozilla/5.0 (compatible; RaahBot/1.0)"
MAX_REDIRECTS = 5
MAX_BYTES = 1 << 20


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes  # cut at the call's `max_bytes`
    phases: dict[str, float] = field(default_factory=dict)  # ms in dns, tcp, tls, ttfb and download, over all hops
    certificate: Certificate | None = None  # of all hops, the first to expire


def call(
    url: str,
    *,
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    body: bytes = b"",
    seconds: float = 10,
    max_bytes: int = MAX_BYTES,
    follow_redirects: bool = False,
) -> Reply:
    """Answers with any status that the server gives, and raises CallFailed when it gives none."""
    target, network, sent = parse(url), Network(seconds), dict(headers or {})
    for _ in range(MAX_REDIRECTS + 1):
        with _named_failures(target.host, seconds):
            reply = _exchange(network, method, target, sent, body, max_bytes)
        if not (follow_redirects and reply.status in (301, 302, 303, 307, 308) and "location" in reply.headers):
            return reply
        following = parse(reply.headers["location"], base=target)
        if not _may_share_secrets(target, following):
            sent, body = {}, b""
        if reply.status < 307 and method != "HEAD":
            method, body = "GET", b""
        target = following
    raise CallFailed(f"More than {MAX_REDIRECTS} redirects")


def _may_share_secrets(origin: httpx.URL, target: httpx.URL) -> bool:
    same_place = (origin.host, origin.port) == (target.host, target.port)
    return same_place and target.scheme in (origin.scheme, "https")


def _exchange(
    network: Network, method: str, target: httpx.URL, headers: dict[str, str], body: bytes, max_bytes: int
) -> Reply:
    sent = httpx.Headers({"Host": target.netloc.decode(), "User-Agent": USER_AGENT, "Accept": "*/*"})
    if target.userinfo:
        sent["Authorization"] = "Basic " + base64.b64encode(f"{target.username}:{target.password}".encode()).decode()
    sent.update({**headers, "Accept-Encoding": "gzip", "Connection": "close"})
    url = httpcore.URL(scheme=target.raw_scheme, host=target.raw_host, port=target.port, target=target.raw_path)
    context = _tls_context(os.environ.get("SSL_CERT_FILE")) if target.scheme == "https" else None
    content = body if body or method == "POST" else None
    with (
        httpcore.HTTPConnection(url.origin, ssl_context=context, network_backend=network) as connection,
        connection.stream(method, url, headers=sent.raw, content=content) as response,
    ):
        network.finish("ttfb")
        received = httpx.Headers(response.headers)
        read = _read(response.iter_stream(), received.get("content-encoding") == "gzip", max_bytes)
        network.finish("download")
    return Reply(response.status, received, read, network.phases, min(network.certificates, key=_expiry, default=None))


def _expiry(certificate: Certificate) -> datetime:
    return certificate.expires


def _read(chunks: Iterable[bytes], gzipped: bool, max_bytes: int) -> bytes:
    """Bounds the bytes both before and after unpacking, which httpx's own decoder does not."""
    body = bytearray()
    for chunk in chunks:
        body += chunk
        if len(body) >= max_bytes:
            break
    if gzipped and max_bytes:
        return zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(body, max_bytes)
    return bytes(body[:max_bytes])


@lru_cache(maxsize=1)
def _tls_context(_authorities: str | None) -> ssl.SSLContext:
    return httpx.create_ssl_context()


@contextmanager
def _named_failures(host: str, seconds: float) -> Iterator[None]:
    try:
        yield
    except (httpcore.TimeoutException, TimeoutError):
        raise CallFailed(f"No answer from {host} within {seconds:g} s") from None
    except (socket.gaierror, UnicodeError):
        raise CallFailed(f"The name {host} could not be resolved") from None
    except (httpcore.ProtocolError, zlib.error):
        raise CallFailed(f"{host} broke off or did not answer in HTTP") from None
    except (httpcore.NetworkError, OSError) as error:
        cause = error.args[0] if isinstance(error, httpcore.NetworkError) else error
        if isinstance(cause, ssl.SSLCertVerificationError):
            raise CallFailed(f"The certificate of {host} is not valid: {cause.verify_message}") from None
        reason = "the TLS handshake failed" if isinstance(cause, ssl.SSLError) else getattr(cause, "strerror", None)
        raise CallFailed(f"The connection to {host} failed: {reason or 'it was closed'}") from None
