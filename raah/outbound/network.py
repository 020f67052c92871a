"""Connections that go only to checked addresses, and keep one deadline."""

import socket
import ssl
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from datetime import UTC, datetime
from ipaddress import ip_address
from typing import Any, NamedTuple

import httpcore

from raah.outbound.targets import require_allowed


class Certificate(NamedTuple):
    issued: datetime
    expires: datetime


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


class Network(httpcore.NetworkBackend):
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
        require_allowed(host, addresses)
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

    def __init__(self, stream: httpcore.NetworkStream, network: Network) -> None:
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
