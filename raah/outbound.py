"""The one function that calls an address that a user gave.

It resolves each host once, checks every address, and connects to a checked one, so neither a redirect nor a name
that changes its answer can reach a private network. One deadline covers the whole call.
"""

import base64
import os
import socket
import ssl
import threading
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpcore
import httpx
from django.conf import settings

from raah.errors import RaahError
from raah.hosts import normalize_host

USER_AGENT = "Mozilla/5.0 (compatible; RaahBot/1.0)"
MAX_REDIRECTS = 5
MAX_BYTES = 1 << 20
# Global IPv6 unicast, less the ranges that tunnel to an IPv4 address or that some Pythons wrongly call global.
PUBLIC_IPV6 = ip_network("2000::/3")
NOT_PUBLIC = [ip_network(text) for text in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")]


class CallFailed(RaahError):
    """Its message names at most the host: the rest of an address may be a secret."""

    code = "call_failed"


class Refused(CallFailed):
    code = "refused_address"


class Certificate(NamedTuple):
    issued: datetime
    expires: datetime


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
    target, network, sent = parse(url), _Network(seconds), dict(headers or {})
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


def parse(url: str, base: httpx.URL | None = None) -> httpx.URL:
    """Refuses what can be refused without asking a name server, so forms can say so at once."""
    try:
        target = base.join(url) if base else httpx.URL(url)
        # httpx alone would take a host such as a]b, and escape it.
        normalize_host(urlsplit(str(target) if base else url).hostname or "")
        usable = target.scheme in ("http", "https") and target.host and 0 < (target.port or 1) < 65536
    except (httpx.InvalidURL, ValueError):
        usable = False
    if not usable:
        raise Refused("The address must start with http:// or https:// and name a host")
    with suppress(ValueError):
        _require_allowed(target.host, [target.host])
    return target


def is_allowed(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    if any(address in ip_network(named.strip(), strict=False) for named in settings.RAAH_ALLOW_PRIVATE_TARGETS):
        return True
    if address.is_multicast or any(address in network for network in NOT_PUBLIC):
        return False
    return address.is_global and (address.version == 4 or address in PUBLIC_IPV6)


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def _require_allowed(host: str, addresses: list[str]) -> None:
    if not all(is_allowed(address) for address in addresses):
        raise Refused(f"{host} is not a public address. To call it, name its network in RAAH_ALLOW_PRIVATE_TARGETS")


def _may_share_secrets(origin: httpx.URL, target: httpx.URL) -> bool:
    same_place = (origin.host, origin.port) == (target.host, target.port)
    return same_place and target.scheme in (origin.scheme, "https")


def _exchange(
    network: "_Network", method: str, target: httpx.URL, headers: dict[str, str], body: bytes, max_bytes: int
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


class _Network(httpcore.NetworkBackend):
    """One call's way to the network: it guards each connection, keeps the deadline and times the phases."""

    def __init__(self, seconds: float) -> None:
        self.phases: dict[str, float] = {}
        self.certificates: list[Certificate] = []
        self._phase_began = time.monotonic()
        self._deadline = self._phase_began + seconds

    def remaining(self) -> float:
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return seconds

    def finish(self, phase: str) -> None:
        began, self._phase_began = self._phase_began, time.monotonic()
        self.phases[phase] = self.phases.get(phase, 0) + (self._phase_began - began) * 1000

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.NetworkStream:
        addresses = self._addresses(host)
        self.finish("dns")
        _require_allowed(host, addresses)
        *others, last = addresses
        for address in others:
            # Half of the time is kept back, so a dead IPv6 route does not hide a working IPv4 one.
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return self._connect(address, port, self.remaining() / 2)
        return self._connect(last, port, self.remaining())

    def _connect(self, address: str, port: int, seconds: float) -> httpcore.NetworkStream:
        stream = httpcore.SyncBackend().connect_tcp(address, port, seconds)
        self.finish("tcp")
        return _Stream(stream, self)

    def _addresses(self, host: str) -> list[str]:
        with suppress(ValueError):
            return [str(ip_address(host))]
        answer: Future[list[str]] = Future()

        def ask() -> None:
            try:
                answer.set_result(resolve(host))
            except Exception as error:
                answer.set_exception(error)

        # The system's resolver takes no time limit, so it runs in a thread that can be left behind.
        threading.Thread(target=ask, name="resolve", daemon=True).start()
        return answer.result(self.remaining())


class _Stream(httpcore.NetworkStream):
    """Gives each read and write only the time that is left, so a server cannot stretch a call by trickling."""

    def __init__(self, stream: httpcore.NetworkStream, network: _Network) -> None:
        self._stream, self._network = stream, network

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, self._network.remaining())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, self._network.remaining())

    def close(self) -> None:
        self._stream.close()

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        self._stream = self._stream.start_tls(ssl_context, server_hostname, self._network.remaining())
        self._network.finish("tls")
        peer = self._stream.get_extra_info("socket").getpeercert()
        dates = (datetime.fromtimestamp(ssl.cert_time_to_seconds(peer[key]), UTC) for key in ("notBefore", "notAfter"))
        self._network.certificates.append(Certificate(*dates))
        return self
