from concurrent.futures import ThreadPoolExecutor

import pytest

from raah.store import connection
from raah.store.connection import QueryTooLarge, QueryTooSlow, report, select
from tests.support.server import eventually
from tests.support.traffic import line, load

ENDLESS = "SELECT sum(sleepEachRow(0.05)) FROM system.numbers SETTINGS max_block_size = 1"


@pytest.fixture
def limits(store, settings):
    """Reports made in the test get new clients, with the settings that it has by then."""
    connection._reports.cache_clear()
    yield settings
    connection._reports.cache_clear()


def test_a_slow_query_is_stopped(limits):
    limits.RAAH_QUERY_SECONDS = 0.2
    with pytest.raises(QueryTooSlow, match=r"after 0\.2 s"):
        report(ENDLESS)


def test_a_large_query_is_stopped(limits):
    limits.RAAH_QUERY_MEMORY_MB = 30
    with pytest.raises(QueryTooLarge, match="30 MB"):
        report("SELECT groupArray(toString(number))[1] FROM numbers(100000000)")
    assert report("SELECT 1") == [(1,)]


def test_writes_go_on_while_reports_take_every_slot(limits, project):
    limits.RAAH_QUERY_SECONDS = 60
    running = "query LIKE 'SELECT sum(sleepEachRow%'"
    with ThreadPoolExecutor(connection.CONCURRENT_REPORTS) as pool:
        reports = [pool.submit(report, ENDLESS) for _ in range(connection.CONCURRENT_REPORTS)]
        try:
            eventually(lambda: select(f"SELECT count() FROM system.processes WHERE {running}")[0][0] == len(reports))
            load(project, [line("10:00")])
            assert not any(one.done() for one in reports)
        finally:
            connection.execute(f"KILL QUERY WHERE {running} ASYNC")


def test_no_log_table_grows_in_the_embedded_engine(store, settings):
    if settings.RAAH_CLICKHOUSE_URL:
        pytest.skip("A server's own configuration decides this.")
    assert select("SELECT name FROM system.tables WHERE database = 'system' AND engine LIKE '%MergeTree'") == []
