"""The way to ClickHouse, embedded or on a server.

Reports and background work draw on separate clients, so that no number of slow reports holds up the writer.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import BoundedSemaphore, Lock
from typing import TYPE_CHECKING, Any

from django.conf import settings

from raah import meters
from raah.errors import RaahError
from raah.store import folder
from raah.store.torn_parts import checked_insert

if TYPE_CHECKING:
    from clickhouse_connect.driver import Client

Parameters = Mapping[str, Any]
Rows = Sequence[Sequence[Any]]

CONCURRENT_REPORTS = 4
_TIMEOUT_CODES = {159, 160}
_TOO_LARGE_CODES = {158, 241, 396}


class StoreUnavailable(RaahError):
    code = "store_unavailable"
    status = 503


class QueryTooSlow(RaahError):
    code = "query_too_slow"
    status = 422


class QueryTooLarge(RaahError):
    code = "query_too_large"
    status = 422


class Pool:
    """Lends clients that share their settings. A client serves one thread at a time."""

    def __init__(self, **client_settings: Any) -> None:
        self._settings = _shared_settings() | client_settings
        self._idle: list[Client] = []

    @contextmanager
    def client(self) -> Iterator["Client"]:
        try:
            client = self._idle.pop()
        except IndexError:
            client = _connect(self._settings)
        try:
            yield client
        finally:
            self._idle.append(client)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


def report(sql: str, parameters: Parameters | None = None) -> Rows:
    """Answers a question that a user asked, within the limits on time and memory."""
    from clickhouse_connect.driver.exceptions import DatabaseError, OperationalError

    if not _report_slots.acquire(timeout=settings.RAAH_QUERY_SECONDS):
        raise StoreUnavailable("Too many reports are running. Try again in a moment.")
    try:
        with meters.timed_query(), _reports().client() as client:
            return client.query(sql, dict(parameters or {})).result_rows
    except OperationalError as error:
        raise StoreUnavailable("ClickHouse cannot be reached.") from error
    except DatabaseError as error:
        advice = "Ask for a shorter period, or for fewer dimensions."
        if error.code in _TIMEOUT_CODES:
            raise QueryTooSlow(f"The query was stopped after {settings.RAAH_QUERY_SECONDS:g} s. {advice}") from error
        if error.code in _TOO_LARGE_CODES:
            raise QueryTooLarge(f"The query needs more than {_query_memory() >> 20} MB of memory. {advice}") from error
        raise
    finally:
        _report_slots.release()


def select(sql: str, parameters: Parameters | None = None) -> Rows:
    """Reads for background work, with no limit on time."""
    with work_client() as client:
        return client.query(sql, dict(parameters or {})).result_rows


def execute(sql: str, parameters: Parameters | None = None) -> None:
    with work_client() as client:
        client.command(sql, dict(parameters or {}))


def insert_lines(table: str, columns: Mapping[str, str], text: bytes, options: Parameters) -> None:
    """Inserts rows that are JSON arrays, one a line. `columns` gives their names and types."""
    with work_client() as client:
        if settings.RAAH_CLICKHOUSE_URL:
            client.raw_insert(table, list(columns), text, dict(options), fmt="JSONCompactEachRow")
            return
        # Here the processor is ours. Read as plain strings and then converted, rows cost less than half as much.
        structure = ", ".join(f"`{name}` {kind}" for name, kind in columns.items())
        with NamedTemporaryFile() as file, checked_insert(client, table):
            file.write(text)
            file.flush()
            client.command(
                f"INSERT INTO {table} (`{'`, `'.join(columns)}`) "
                "SELECT * FROM file({path:String}, JSONCompactEachRow, {structure:String})",
                {"path": file.name, "structure": structure.replace("LowCardinality(String)", "String")},
                settings={"max_threads": 1, **options},
            )


@contextmanager
def work_client() -> Iterator["Client"]:
    with _work().client() as client:
        yield client


def release_memory() -> None:
    """The embedded engine keeps what it frees for 5 s. Queries are faster for that, but large inserts pile it up."""
    from clickhouse_connect.driver.exceptions import DatabaseError

    if not settings.RAAH_CLICKHOUSE_URL:
        with suppress(DatabaseError):  # Not every build has this allocator.
            execute("SYSTEM JEMALLOC PURGE")


def close() -> None:
    for pool in (_reports, _work):
        pool().close()
        pool.cache_clear()


_report_slots = BoundedSemaphore(CONCURRENT_REPORTS)
_connecting = Lock()


@cache
def _reports() -> Pool:
    return Pool(max_execution_time=settings.RAAH_QUERY_SECONDS, max_memory_usage=_query_memory())


@cache
def _work() -> Pool:
    # Only the writer's inserts, which carry a token, are to be deduplicated.
    return Pool(
        async_insert=0,
        deduplicate_insert="disable",
        mutations_sync=2,
        select_sequential_consistency=1,
        input_format_parallel_parsing=0,
        max_partitions_per_insert_block=0,  # A sparse import may span many years.
    )


def _query_memory() -> int:
    machine = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return (settings.RAAH_QUERY_MEMORY_MB << 20) or min(machine // 4, 4 << 30)


def _shared_settings() -> dict[str, Any]:
    return {
        "max_bytes_before_external_group_by": _query_memory() // 3,
        "max_bytes_before_external_sort": _query_memory() // 3,
        "max_query_size": 16 << 20,
        "do_not_merge_across_partitions_select_final": 1,
        "compile_expressions": 0,
        "compile_aggregate_expressions": 0,
        "compile_sort_description": 0,
        "use_query_condition_cache": 0,
        # So many random ids of visits lie in every granule, and would only be sorted in vain.
        "use_index_for_in_with_subqueries_max_values": 10_000,
    }


def _connect(client_settings: dict[str, Any]) -> "Client":
    # Imported late: it takes a second, which commands that never reach the store need not wait.
    import clickhouse_connect

    if settings.RAAH_CLICKHOUSE_URL:
        return clickhouse_connect.get_client(
            dsn=settings.RAAH_CLICKHOUSE_URL,
            settings=client_settings,
            autogenerate_session_id=False,
            form_encode_query_params=True,
        )
    with _connecting:
        folder.hold()
        return clickhouse_connect.get_client(
            interface="chdb",
            path=str(settings.RAAH_DATA_DIR / "clickhouse"),
            chdb_options={"config-file": str(Path(__file__).with_name("engine.xml"))},
            settings=client_settings,
        )
