from datetime import UTC, datetime

import pytest

from ingest.hit import encode_hit
from ingest.writer.loop import Writer
from raah.store import freshness, memory
from raah.store.connection import select
from raah.store.table import Table
from tests.support.traffic import PAGEVIEW, by, custom, error, hits_of, line, total, vital


def fill(buffer, hits):
    for hit in hits:
        buffer.append([(hit.project, encode_hit(hit))])


def test_many_small_requests_make_one_part(store, buffer, project):
    fill(buffer, hits_of(project, [line("10:00", who=who) for who in range(2000)]))
    Writer(buffer).turn()
    assert total(project, "pageviews") == 2000
    assert select("SELECT uniqExact(_part) FROM actions WHERE project = {p:UInt32}", {"p": project.pk})[0][0] == 1


def test_hits_wait_in_the_buffer_while_clickhouse_is_away(store, buffer, project, monkeypatch):
    fill(buffer, hits_of(project, [line("10:00", "/", PAGEVIEW, vital("LCP", 1), error("boom")), line("10:01")]))
    writer, insert = Writer(buffer), Table.insert

    def fail_on_errors(table, *arguments):
        insert(table, *arguments)
        if table.name == "errors":
            raise ConnectionError

    with monkeypatch.context() as patch:
        patch.setattr(Table, "insert", fail_on_errors)
        for _ in range(2):
            with pytest.raises(ConnectionError):
                writer.turn()
    assert buffer.check() == 2
    writer.turn()
    assert (buffer.check(), total(project, "visits pageviews lcp_samples errors")) == (0, (1, 2, 1, 1))


def test_an_unreadable_entry_costs_no_other(store, buffer, project):
    buffer.append([(project.pk, b"\xc1")])
    fill(buffer, hits_of(project, [line("10:00")]))
    Writer(buffer).drain()
    assert (buffer.check(), buffer.set_aside_count(), total(project, "pageviews")) == (0, 1, 1)


def test_a_hit_that_cannot_be_assigned_costs_no_other(store, buffer, project):
    hits = hits_of(project, [line("10:00", who=who) for who in range(3)])
    hits[1].time = 2**62
    fill(buffer, hits)
    Writer(buffer).drain()
    assert (buffer.check(), buffer.set_aside_count(), total(project, "pageviews")) == (0, 1, 2)


def test_a_batch_that_clickhouse_refuses_is_set_aside_and_blocks_nothing(store, buffer, project):
    bad, good = hits_of(project, [line("10:00", "/", custom("Buy")), line("10:01")])
    bad.events[0].amount = 1e300
    writer = Writer(buffer)
    for hit in (bad, good):
        fill(buffer, [hit])
        writer.drain()
    assert (buffer.set_aside_count(), total(project, "visits pageviews events bounce_rate")) == (1, (1, 1, 0, 100))


def test_the_largest_values_that_ingest_accepts_can_be_stored(store, buffer, project):
    money = {"revenue": {"amount": 999_999_999_999.9999, "currency": "EUR"}}
    tiny = {"revenue": {"amount": 1e-30, "currency": "EUR"}}
    largest = 2**32 - 1
    events = [
        custom("A") | money,
        custom("B") | tiny,
        error("x", count=largest),
        {"type": "engagement", "ms": largest + 0.9},
    ]
    events += [vital("CLS", 5e-324), {"type": "blocking", "url": "https://a.example/", "ms": largest}]
    fill(buffer, hits_of(project, [line("10:00", "/", PAGEVIEW, *events, seq=2**31 - 1)]))
    Writer(buffer).drain()
    assert (buffer.set_aside_count(), total(project, "events errors cls_samples")) == (0, (2, largest, 1))


def test_an_idle_writer_reports_that_all_is_stored(store, buffer, db):
    before = datetime.now(UTC)
    assert freshness.complete_until() < before
    Writer(buffer).turn()
    assert freshness.complete_until() >= before


def test_a_slice_goes_on_from_the_one_before(store, buffer, project, monkeypatch):
    monkeypatch.setattr("ingest.writer.loop.SLICE_HITS", 1)
    measured = [line("10:01", "/", vital("LCP", ms), view="a", seq=seq) for seq, ms in enumerate((100, 200), 1)]
    strays = [line("10:02", "/", vital("INP", 50), view=None, who=1)] * 2
    fill(buffer, hits_of(project, [line("10:00", view="a"), *measured, *strays, line("10:03", "/next")]))
    Writer(buffer).drain()
    assert total(project, "visits pageviews lcp_samples lcp_p75 inp_samples") == (1, 2, 1, 200, 2)


def test_look_ups_do_not_grow_with_the_slices_of_a_batch(store, buffer, project, monkeypatch):
    def send(when, *events):
        fill(buffer, hits_of(project, [line(when, "/", *events, who=who, view=None) for who in range(500)], b"key"))
        Writer(buffer).drain()

    send("10:00")
    load, look_ups = memory.load, []
    monkeypatch.setattr(memory, "load", lambda *arguments: look_ups.append(1) or load(*arguments))
    send("10:01", vital("LCP", 100))
    assert (len(look_ups), by(project, "source", "lcp_samples")) == (2, {"Direct": 500})
