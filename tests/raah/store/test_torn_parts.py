import resource
from contextlib import contextmanager

import pytest

from raah.store import summaries
from raah.store.connection import execute, select
from raah.store.table import Table
from raah.store.torn_parts import WriteRefused
from tests.support.traffic import line, load, total


@pytest.fixture(autouse=True)
def embedded(store, settings):
    if settings.RAAH_CLICKHOUSE_URL:
        pytest.skip("a server reports its failed writes")


@contextmanager
def refusing_disk():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))  # enough for one row as text, but not for a part
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_an_insert_that_the_disk_cuts_short_fails_and_can_be_repeated():
    table = Table("torn", {"number": "UInt8"}, order_by="number", partition_by="tuple()")
    execute(table.create_statement())
    table.insert([(1,)], "first")
    with refusing_disk(), pytest.raises(WriteRefused):
        table.insert([(2,)], "second")
    for _ in range(2):
        table.insert([(2,)], "second")
    assert select("SELECT number FROM torn ORDER BY number") == [(1,), (2,)]
    execute("DROP TABLE torn")


def test_a_summary_that_the_disk_cuts_short_does_not_count(project, monkeypatch):
    load(project, [line("10:00")])
    work_client = summaries.work_client

    @contextmanager
    def refused():
        with work_client() as client, refusing_disk():
            yield client

    with monkeypatch.context() as patch:
        patch.setattr(summaries, "work_client", refused)
        with pytest.raises(WriteRefused):
            summaries.summarise(project)
    assert total(project, "pageviews") == 1
    summaries.summarise(project)
    assert total(project, "pageviews") == 1


def test_the_engine_leaves_room_on_the_disk():
    assert select("SELECT keep_free_space > 0 FROM system.disks WHERE name = 'default'") == [(1,)]
