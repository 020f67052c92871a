import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from raah.store import connection
from raah.store.connection import QueryTooLarge, QueryTooSlow, report, select
from raah.store.table import Table, deduplication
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


def test_an_insert_counts_once_for_each_token_and_always_without_one(store):
    table = Table("repeated", {"part": "UInt8", "text": "LowCardinality(String)"}, "text", partition_by="part")
    connection.execute(table.create_statement())
    rows = [(number % 2, f"{{a:String}}';\n{number}") for number in range(70_000)]  # more than one block
    with connection.work_client() as client:  # as the first release stored a batch, which this one may replay
        text = "\n".join(map(json.dumps, rows))
        client.raw_insert(table.name, None, text, deduplication("a"), fmt="JSONCompactEachRow")
    for token, copies in [("a", 1), ("b", 2), ("b", 2), ("", 3), ("", 4), ("a", 4)]:
        table.insert(rows, token)
        assert connection.select("SELECT count(), min(text) FROM repeated") == [(copies * len(rows), rows[0][1])]
    connection.execute("DROP TABLE repeated")
