import secrets
from datetime import UTC, datetime, timedelta

import pytest

from ingest.buffers.sqlite import SqliteBuffer
from ingest.buffers.streams import RedisBuffer
from ingest.hit import encode_hit
from ingest.writer.crews import SoleWriter
from ingest.writer.loop import Writer
from raah import redis_server
from raah.operations import aside
from raah.store.table import RowsRefused, Table
from tests.support.server import Installation, midday_zone
from tests.support.traffic import PAGEVIEW, error, hits_of, line, total


@pytest.fixture(params=["sqlite", "redis"])
def buffer(request, tmp_path, settings, monkeypatch):
    if request.param == "sqlite":
        buffer = SqliteBuffer(tmp_path / "buffer.sqlite3", 1 << 30)
    else:
        settings.RAAH_REDIS_URL, prefix = request.getfixturevalue("services").redis.url, secrets.token_hex(4)
        monkeypatch.setattr(redis_server, "prefix", lambda: prefix)
        monkeypatch.setattr("ingest.buffers.streams.LEASE_MS", 600_000)
        buffer = RedisBuffer(1 << 30)
        buffer.lease(0, "any")
    monkeypatch.setattr(aside, "get_buffer", lambda: buffer)
    monkeypatch.setattr(aside, "get_crew", lambda: SoleWriter(buffer))
    monkeypatch.setattr(aside, "AT_ONCE", 2)
    yield buffer
    buffer.close()


def test_a_retry_stores_what_it_can_without_counting_anything_twice(store, buffer, make_project, monkeypatch):
    project, now, insert = make_project(timezone=midday_zone()), datetime.now(UTC), Table.insert

    def refusing(name):
        def refuse(table, *arguments):
            if table.name == name:
                raise RowsRefused(f"no {name}")
            insert(table, *arguments)

        monkeypatch.setattr(Table, "insert", refuse)

    def write(*lines):
        buffer.append([(project.pk, encode_hit(hit)) for hit in hits_of(project, lines)])
        Writer(buffer).drain()

    refusing("errors")
    write(line(now, "/", PAGEVIEW, error("boom")))
    refusing("actions")
    write(line(now - timedelta(days=3)), *(line(now, who=who) for who in range(3)))
    reasons = [("RowsRefused('no actions')", 4), ("RowsRefused('no errors')", 1)]
    assert aside.preview(None) == {"all": 5, "retryable": 3, "reasons": reasons}
    assert aside.retry(None) == {"moved": 3, "left": 5}

    refusing("nothing")
    assert [aside.retry(None), aside.retry(None)] == [{"moved": 3, "left": 2}, {"moved": 0, "left": 2}]
    aside.discard(None)
    assert (buffer.set_aside_count(), buffer.check(), total(project, "pageviews visits")) == (0, 0, (4, 4))


def test_the_command_asks_before_it_discards(tmp_path):
    raah = Installation(tmp_path)
    raah.data.mkdir()
    buffer = SqliteBuffer(raah.data / "buffer.sqlite3", 1 << 30)
    buffer.set_aside([b"\xc1"], "unusable")
    buffer.close()
    refused = raah.run("aside", "--discard", check=False)
    assert (refused.returncode, "Set aside: 1. Can be tried again: 0." in refused.stdout) == (1, True)
    raah.run("aside", "--discard", "--yes")
    assert raah.run("aside", "--retry").stdout == "Tried again: 0. Set aside now: 0.\n"
