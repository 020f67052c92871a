"""Where requests enter a server whose buffer and database are local.

Pages get a pool of threads. Beacons share one thread, which answers all that wait after a single write to the buffer.
Spread over the pool, they would spend much of their time handing over the interpreter's lock; as coroutines, a
quarter of it in the event loop.
"""

import io
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue
from typing import Any
from wsgiref.types import WSGIApplication

from granian.rsgi import impl

from ingest.endpoint import App, answer_together
from ingest.wire import MAX_BODY_BYTES
from raah.server import bridge, threads
from raah.server.launch import THREADS

MAX_GROUP = 256


class Front(impl.SyncRSGIApp):
    """Granian calls `on_request`, and the callbacks of reads and writes, on one thread of its own."""

    def __init__(self, application: WSGIApplication, endpoints: Mapping[str, App]) -> None:
        super().__init__(partial(bridge.serve, application))  # type: ignore[no-untyped-call]
        self._endpoints = endpoints
        self._pages = ThreadPoolExecutor(THREADS, "page")
        self._beacons: SimpleQueue[tuple[App, Any, Any, bytes]] = SimpleQueue()
        threads.start("beacon endpoint", self._answer_beacons)
        # Granian has no option for an application that takes the callbacks itself, so this stands in for its adapter.
        impl.AsyncIORSGIApp = lambda *_: self  # type: ignore[assignment, misc]

    def on_request(self, proto: Any, scope: Any) -> None:
        if endpoint := self._endpoints.get(scope.path):
            length = scope.headers.get("content-length", "")
            if length.isdecimal() and int(length) <= MAX_BODY_BYTES:
                proto.read(lambda body: self._beacons.put((endpoint, proto, scope, body)), proto.close)
                return
        self._pages.submit(super().on_request, proto, scope)

    def _answer_beacons(self) -> float:
        group = [self._beacons.get()]
        group += [self._beacons.get() for _ in range(min(self._beacons.qsize(), MAX_GROUP))]
        try:
            requests = [(endpoint, bridge.environ_of(scope, io.BytesIO(body))) for endpoint, _, scope, body in group]
            for (_, proto, _, _), answer in zip(group, answer_together(requests), strict=True):
                proto.write_bytes(answer.status, answer.headers, b"".join(answer.body))
        finally:
            for _, proto, _, _ in group:
                proto.close()
        return 0
