"""Routes beacons past Django's middleware, which would cost them several times their own work."""

import os
from collections.abc import Iterable
from threading import BoundedSemaphore
from wsgiref.types import StartResponse, WSGIEnvironment

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "raah.settings")
_django = get_wsgi_application()

from alerts.status.public import is_public  # noqa: E402
from ingest.endpoint import ingest_app  # noqa: E402
from ingest.plausible.endpoint import plausible_app  # noqa: E402
from raah.server import probes  # noqa: E402
from raah.server.launch import RESERVED_THREADS, THREADS  # noqa: E402

# However slow the pages are, threads are left for beacons.
_page_slots = BoundedSemaphore(THREADS - RESERVED_THREADS)
_BUSY = {"error": "busy", "detail": "Too many pages and queries are being answered. Try again in a moment."}
BEACON_ENDPOINTS = {"/api/v1/ingest": ingest_app, "/api/event": plausible_app}


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    path = environ["PATH_INFO"]
    if endpoint := BEACON_ENDPOINTS.get(path):
        return endpoint(environ, start_response)
    if path in probes.PATHS:
        return probes.application(environ, start_response)
    # These are quick, and must be answered while slow dashboards hold every slot.
    if path == "/script.js" or path.startswith("/heartbeat/") or is_public(environ):
        return _django(environ, start_response)
    if not _page_slots.acquire(blocking=False):
        return probes.as_json(start_response, 503, _BUSY)
    try:
        return _django(environ, start_response)
    finally:
        _page_slots.release()
