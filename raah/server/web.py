"""What every web process does beside answering requests."""

import gc

from django.urls import get_resolver

from ingest.buffers import get_buffer
from ingest.upkeep import upkeep
from raah.server import threads
from raah.store import freshness

HEARTBEAT_SECONDS = 5


def start_upkeep() -> None:
    threads.start("upkeep", _upkeep)
    threads.start("buffer sync", _sync)
    threads.start("heartbeat", _heartbeat)
    _ = get_resolver().url_patterns  # Imports every view now, and not during someone's first request.
    gc.collect()
    gc.freeze()  # Later collections need not walk the program itself.


def _upkeep() -> float:
    upkeep()
    return 1


def _sync() -> float:
    get_buffer().sync()
    return 0.5


def _heartbeat() -> float:
    get_buffer().check()
    freshness.note_accepting()
    return HEARTBEAT_SECONDS
