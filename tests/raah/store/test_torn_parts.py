import resource

import pytest

from raah.store.connection import execute, select
from raah.store.table import Table
from raah.store.torn_parts import WriteRefused


@pytest.fixture(autouse=True)
def embedded(store, settings):
    if settings.RAAH_CLICKHOUSE_URL:
        pytest.skip("a server reports its failed writes")


def test_an_insert_that_the_disk_cuts_short_fails_and_can_be_repeated():
    table = Table("torn", {"number": "UInt8"}, order_by="number", partition_by="tuple()")
    execute(table.create_statement())
    table.insert([(1,)], "first")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))  # enough for the rows as text, but not for a part
    try:
        with pytest.raises(WriteRefused):
            table.insert([(2,)], "second")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    for _ in range(2):
        table.insert([(2,)], "second")
    assert select("SELECT number FROM torn ORDER BY number") == [(1,), (2,)]
    execute("DROP TABLE torn")


def test_the_engine_leaves_room_on_the_disk():
    assert select("SELECT keep_free_space > 0 FROM system.disks WHERE name = 'default'") == [(1,)]
