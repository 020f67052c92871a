"""Where requests enter a server whose buffer and database are local.

Pages get a pool of threads, and beacons stay on Granian's own. Spread over the pool, they would spend much of their
time handing over the interpreter's lock; as coroutines, in the event loop.
"""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any
from wsgiref.types import WSGIApplication

from granian.rsgi import impl

from ingest.endpoint import App
from ingest.wire import MAX_BODY_BYTES
from raah.server import bridge, threads
from raah.server.beacons import Beacons
from raah.server.launch import THREADS


class Front(impl.SyncRSGIApp):
    """Granian calls `on_request`, and the callbacks of reads and writes, on one thread of its own."""

    def __init__(self, application: WSGIApplication, endpoints: Mapping[str, App]) -> None:
        super().__init__(partial(bridge.serve, application))  # type: ignore[no-untyped-call]
        self._endpoints = endpoints
        self._pages = ThreadPoolExecutor(THREADS, "page")
        self._beacons = Beacons()
        threads.start("beacon timer", self._beacons.hurry)
        # Granian has no option for an application that takes the callbacks itself, so this stands in for its adapter.
        impl.AsyncIORSGIApp = lambda *_: self  # type: ignore[assignment, misc]

    def on_request(self, proto: Any, scope: Any) -> None:
        if endpoint := self._endpoints.get(scope.path):
            length = scope.headers.get("content-length", "")
            if length.isdecimal() and int(length) <= MAX_BODY_BYTES:
                self._beacons.expect(endpoint, proto, scope)
                return
            if "transfer-encoding" in scope.headers:
                self._beacons.gather(endpoint, proto, scope)
                return
        self._pages.submit(super().on_request, proto, scope)
