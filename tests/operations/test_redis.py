"""The Redis buffer, its writers and the day's keys, in this process."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from ingest import keys
from ingest.buffers import BufferUnavailable, streams
from ingest.buffers.streams import SHARDS, LeaseLost, RedisBuffer
from ingest.hit import encode_hit
from ingest.writer.loop import Writer
from ingest.writer.sharing import SharedWriters
from raah import redis_server
from raah.store.table import Table
from raah.store.tables import VIEWS
from tests.support.server import eventually, midday_zone
from tests.support.traffic import PAGEVIEW, hits_of, line, total, vital


@pytest.fixture(autouse=True)
def redis(services, settings, monkeypatch):
    settings.RAAH_REDIS_URL = services.redis.url
    prefix = f"raah-test:{secrets.token_hex(4)}:"
    monkeypatch.setattr(redis_server, "prefix", lambda: prefix)
    monkeypatch.setattr(streams, "LEASE_MS", 600_000)
    return services.redis


def holder(shard=0, limit=1 << 20):
    buffer = RedisBuffer(limit)
    assert buffer.lease(shard, "any")
    return buffer


def test_a_successor_gets_the_unfinished_batch_unchanged_and_the_old_writer_nothing():
    old = holder()
    old.append([(0, b"first")])
    batch = old.take(0)
    old.append([(SHARDS, b"\x00second")])
    old.append([(1, b"another shard's")])
    assert not old.another().lease(0, "free")
    new = holder()
    assert new.take(0)[:4] == (batch.number, batch.token, [b"first"], True)
    for step in (lambda: old.take(0), lambda: old.finish(0, batch), lambda: batch.once("insert", pytest.fail)):
        with pytest.raises(LeaseLost):
            step()
    assert not old.lease(0, "own")
    new.finish(0, batch)
    following = new.take(0)
    new.finish(0, batch)  # Repeated, as after an answer that was lost.
    assert (following.entries, following.full, new.check()) == ([b"\x00second"], False, 2)
    assert following.number > batch.number
    assert following.token != batch.token


def test_hits_from_many_threads_are_each_taken_once(monkeypatch):
    monkeypatch.setattr(streams, "BATCH_ENTRIES", 200)
    buffer, hits, taken = holder(), [b"%d" % number for number in range(1000)], []
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda hit: buffer.append([(0, hit)]), hits))
    while batch := buffer.take(0):
        assert len(batch.entries) == 200
        taken += batch.entries
        buffer.finish(0, batch)
    assert sorted(taken) == sorted(hits)


def test_a_full_buffer_refuses_hits_until_it_is_drained():
    buffer = holder(limit=100)
    buffer.append([(0, bytes(100))])
    for refused in (lambda: buffer.append([(0, b"more")]), buffer.check):
        with pytest.raises(BufferUnavailable, match="full"):
            refused()
    buffer.finish(0, buffer.take(0))
    buffer.append([(0, b"more")])
    assert buffer.check() == 1


def test_what_is_set_aside_is_bounded():
    buffer = holder(limit=400_000)
    buffer.set_aside([bytes(1000)] * 500, "reason")
    assert 10 < buffer.set_aside_count() <= 100


def test_a_table_is_not_written_again_after_clickhouse_has_forgotten_the_token(store, make_project, monkeypatch):
    project, insert = make_project(timezone=midday_zone()), Table.insert
    shard = project.pk % SHARDS
    buffer = holder(shard)
    (hit,) = hits_of(project, [line(datetime.now(UTC), "/", PAGEVIEW, vital("LCP", 900))])
    buffer.append([(project.pk, encode_hit(hit))])

    def fail_on_views(table, rows, token):
        if table is VIEWS:
            raise ConnectionError
        insert(table, rows)

    monkeypatch.setattr(Table, "insert", fail_on_views)
    with pytest.raises(ConnectionError):
        Writer(buffer, shard).drain()
    monkeypatch.setattr(Table, "insert", insert)
    Writer(holder(shard), shard).drain()
    assert total(project, "pageviews lcp_samples") == (1, 1)


def test_writers_share_the_shards_and_take_over_from_one_that_leaves(redis):
    def shares_after_a_while(*crews):
        for crew in crews * 3:
            crew.loops()["lease keeper"]()
        return [sorted(crew._tenures) for crew in crews]

    first, second = SharedWriters(), SharedWriters()
    assert shares_after_a_while(first) == [[0, 1, 2, 3]]
    assert shares_after_a_while(first, second) == [[2, 3], [0, 1]]
    with first.stopped():
        assert shares_after_a_while(first, second) == [[], []]
    first.leave()
    assert shares_after_a_while(second) == [[0, 1, 2, 3]]


def test_a_days_key_is_shared_and_then_leaves_no_trace_in_the_files(redis):
    def files():
        while True:
            try:
                return b"".join(path.read_bytes() for path in redis.folder.rglob("*") if path.is_file())
            except FileNotFoundError:  # A rewrite has just replaced it.
                continue

    today, tomorrow = keys.get_store().secret(1000), keys.get_store().secret(2000)
    assert keys.get_store().secret(1000) == today != tomorrow
    assert today in files()
    eventually(lambda: keys.get_store().destroy(1000) or today not in files())
    assert keys.get_store().secret(2000) == tomorrow
    assert keys.get_store().secret(1000) not in (today, b"")


def test_the_key_of_the_day_of_a_move_is_carried_over(settings, tmp_path):
    settings.RAAH_DATA_DIR = tmp_path
    before = keys.FileKeyStore(tmp_path / "keys").secret(1000)
    assert keys.get_store().secret(1000) == before
    keys.get_store().destroy(1000)
    assert not list(tmp_path.glob("keys/*"))
