import pytest

from ingest.buffers import BufferUnavailable, sqlite
from ingest.buffers.sqlite import SqliteBuffer


@pytest.fixture
def path(tmp_path):
    return tmp_path / "buffer.sqlite3"


def test_an_unfinished_batch_comes_again_unchanged(path):
    buffer = SqliteBuffer(path, 1 << 20)
    buffer.append([(1, b"a\x00,")])
    first = buffer.take(0)
    buffer.append([(1, b"b")])
    buffer.close()

    buffer = SqliteBuffer(path, 1 << 20)
    again = buffer.take(0)
    assert (again.number, again.token, again.entries, buffer.check()) == (first.number, first.token, [b"a\x00,"], 2)
    buffer.finish(0, again)
    second = buffer.take(0)
    assert (second.entries, second.number > first.number, second.token != first.token) == ([b"b"], True, True)
    buffer.finish(0, second)
    assert (buffer.take(0), buffer.check()) == (None, 0)


def test_a_batch_is_bounded_in_bytes_and_keeps_the_order(path, monkeypatch):
    monkeypatch.setattr(sqlite, "BATCH_BYTES", 200_000)
    buffer, entries, taken = SqliteBuffer(path, 1 << 30), [b"%01000d" % number for number in range(1000)], []
    for entry in entries:
        buffer.append([(1, entry)])
    while batch := buffer.take(0):
        assert sum(map(len, batch.entries)) <= 200_000
        taken += batch.entries
        assert batch.full == (len(taken) < len(entries))
        buffer.finish(0, batch)
    assert taken == entries


def test_a_full_buffer_refuses_hits_until_it_is_drained(path):
    buffer, accepted = SqliteBuffer(path, 256 << 10), []

    def fill():
        for number in range(1000):
            buffer.append([(1, b"%0500d" % number)])
            accepted.append(b"%0500d" % number)

    with pytest.raises(BufferUnavailable, match="full"):
        fill()
    with pytest.raises(BufferUnavailable):
        buffer.check()
    batch = buffer.take(0)
    assert batch.entries == accepted
    buffer.set_aside(accepted[:50], "refused")
    assert buffer.set_aside_count() == 50
    buffer.finish(0, batch)
    assert buffer.check() == 0
    buffer.append([(1, b"again")])


def test_a_replayed_batch_is_set_aside_once(tmp_path):
    buffer = SqliteBuffer(tmp_path / "buffer.sqlite3", 1 << 20)
    for _ in range(2):
        buffer.set_aside([b"a", b"b"], "refused")
    assert [entry.hit for entry in buffer.read_aside("0", 10)] == [b"a", b"b"]
    buffer.close()
