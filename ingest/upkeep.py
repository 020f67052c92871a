"""What every web process does once a second, beside its requests."""

import logging
import time
from collections.abc import Callable

from django.db import Error as DatabaseError
from django.db import connection

from ingest.keys import destroy_overdue
from ingest.rate import rate_limit
from ingest.registry import registry
from ingest.steps.places import places
from ingest.tally import tally

log = logging.getLogger(__name__)
_failing: set[str] = set()


def upkeep() -> None:
    """Never raises: a chore that fails holds up no other, and is logged once until it works again."""
    now = int(time.time() * 1000)
    _attempt("destroy overdue keys", destroy_overdue)
    _attempt("forget idle addresses", lambda: rate_limit.forget_idle(now))
    _attempt("open the GeoIP databases", places.reload)
    _attempt("refresh the projects", registry.refresh)
    _attempt("save the counts of events", lambda: tally.flush(now))


def _attempt(name: str, chore: Callable[[], None]) -> None:
    try:
        chore()
    except Exception as error:
        if name not in _failing:
            log.error("Could not %s: %s", name, error, exc_info=not isinstance(error, OSError | DatabaseError))
        _failing.add(name)
        if isinstance(error, DatabaseError):
            connection.close()
    else:
        _failing.discard(name)
