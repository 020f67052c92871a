"""Counts in memory what the system page and /metrics show. A server saves the counts every few seconds."""

import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from threading import Lock

from django.db import connection, transaction

from raah.models import Meter

QUERY_BOUNDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, float("inf"))

_unsaved: Counter[str] = Counter()
_lock = Lock()


def add(amounts: Mapping[str, int]) -> None:
    with _lock:
        _unsaved.update(amounts)


@contextmanager
def timed_query() -> Iterator[None]:
    started = time.perf_counter()
    try:
        yield
    except Exception:
        add({"query_failures": 1})
        raise
    finally:
        seconds = time.perf_counter() - started
        bound = QUERY_BOUNDS[bisect_left(QUERY_BOUNDS, seconds)]
        add({f"queries:{bound}": 1, "query_microseconds": round(seconds * 1e6)})


def save() -> None:
    """If the database is away, the counts wait for the next time."""
    with _lock:
        taken = dict(_unsaved)
        _unsaved.clear()
    if not taken:
        return
    table = Meter._meta.db_table
    try:
        # The ORM's upsert can only overwrite. Rows go in one order, so that two processes cannot deadlock.
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.executemany(
                f"INSERT INTO {table} (name, value) VALUES (%s, %s) "
                f"ON CONFLICT (name) DO UPDATE SET value = {table}.value + excluded.value",
                sorted(taken.items()),
            )
    except Exception:
        add(taken)
        raise


def saved() -> Counter[str]:
    return Counter(dict(Meter.objects.values_list("name", "value")))
