import pytest

from ingest.buffers.sqlite import SqliteBuffer
from ingest.hit import encode_hit
from ingest.writer.loop import Writer
from tests.support.traffic import hits_of


@pytest.fixture
def buffer(tmp_path):
    opened = SqliteBuffer(tmp_path / "buffer.sqlite3", 1 << 30)
    yield opened
    opened.close()


@pytest.fixture
def arrive(store, buffer):
    """Writes lines as live traffic, in the order given. Each has a batch and a freshly started writer to itself."""

    def write(project, *lines):
        for hit in hits_of(project, lines, secret=b"one day's keys"):
            buffer.append([(hit.project, encode_hit(hit))])
            Writer(buffer).drain()

    return write
