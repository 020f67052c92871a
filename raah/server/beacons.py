"""Answers beacons on Granian's own thread, all that have come together after a single write to the buffer."""

import io
import time
from collections import deque
from functools import partial
from threading import Event, Lock
from typing import Any

from ingest.endpoint import App, answer_together
from ingest.wire import MAX_BODY_BYTES
from raah.server.bridge import short_environ

MAX_GROUP = 100
PATIENCE_SECONDS = 0.002


class Beacons:
    """A group is answered once no other beacon's body is on its way."""

    def __init__(self) -> None:
        self._expected: set[Any] = set()
        self._arrived: deque[tuple[App, Any, Any, bytes]] = deque()
        self._taking, self._waiting = Lock(), Event()
        self._groups = 0  # answered so far

    def expect(self, endpoint: App, proto: Any, scope: Any) -> None:
        self._expected.add(proto)
        proto.read(partial(self._arrive, endpoint, proto, scope), partial(self._lose, proto))

    def gather(self, endpoint: App, proto: Any, scope: Any) -> None:
        """Reads a body of unstated length until it ends or is too large. In a page's thread, a stall would keep it."""
        reader, body = proto.reader(), bytearray()

        def take(chunk: bytes, ended: bool) -> None:
            body.extend(chunk)
            if ended or len(body) > MAX_BODY_BYTES:
                self._arrive(endpoint, proto, scope, bytes(body))
                body.clear()  # This function is in a cycle, which would keep it until the next collection.
            else:
                reader.read(take, proto.close)

        reader.read(take, proto.close)

    def hurry(self) -> float:
        """For a thread to call again and again: it lets no slow sender hold up a group."""
        self._waiting.wait()
        self._waiting.clear()
        groups = self._groups
        time.sleep(PATIENCE_SECONDS)
        if groups == self._groups:
            self._expected.clear()
            self._answer()
        return 0

    def _arrive(self, endpoint: App, proto: Any, scope: Any, body: bytes) -> None:
        self._expected.discard(proto)
        self._arrived.append((endpoint, proto, scope, body))
        if not self._expected or len(self._arrived) >= MAX_GROUP:
            self._answer()
        elif not self._waiting.is_set():
            self._waiting.set()

    def _lose(self, proto: Any) -> None:
        self._expected.discard(proto)
        proto.close()

    def _answer(self) -> None:
        with self._taking:
            self._groups += 1
            group = [self._arrived.popleft() for _ in range(len(self._arrived))]
        try:
            requests = [(endpoint, short_environ(scope, io.BytesIO(body))) for endpoint, _, scope, body in group]
            for (_, proto, _, _), answer in zip(group, answer_together(requests), strict=True):
                proto.write_bytes(answer.status, answer.headers, b"".join(answer.body))
        finally:
            for _, proto, _, _ in group:
                proto.close()
