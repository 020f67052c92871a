"""`raah import` as a process of its own."""

import signal
import sqlite3
import subprocess
from contextlib import closing

import psutil

from ingest.imports.blocks import WORKERS
from ingest.imports.loading import BATCH_BYTES
from tests.support.exports import session, umami_csv, umami_row
from tests.support.server import Installation, eventually
from tests.support.traffic import CHROME, address, line

ROWS = 60_000
PATH = "/long" * 190
BATCH_ROWS = BATCH_BYTES // (3 * len(PATH))  # A row has it as page, route and entry page.


def start_import(raah, path, site):
    return subprocess.Popen([*raah.command, "import", path, "--project", site.id], env=raah.env, stdout=subprocess.DEVNULL)  # fmt: skip


def ask(raah, sql):
    with closing(sqlite3.connect(raah.data / "raah.sqlite3", timeout=30)) as db:
        return db.execute(sql).fetchone()[0]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_kills_while_reading_and_storing_then_imports_beside_a_server(tmp_path, write, write_lines):
    raah = Installation(tmp_path / "raah")
    site = raah.project(timezone="UTC")
    export = write(umami_csv(umami_row("10:00:00", PATH, who=who) for who in range(ROWS)))

    with start_import(raah, export, site) as reading:
        workers = eventually(psutil.Process(reading.pid).children, 90) if WORKERS > 1 else []
        reading.kill()
    eventually(lambda: all(map(is_gone, workers)))

    with start_import(raah, export, site) as storing:
        # The first batch is in once the third has begun.
        eventually(lambda: ask(raah, f"SELECT count(*) FROM jobs_job WHERE done >= {2 * BATCH_ROWS}"), 120)
        storing.kill()
    assert storing.returncode == -signal.SIGKILL
    assert ask(raah, "SELECT count(*) FROM store_origin WHERE visible") == 0

    with raah:
        counts = set()
        eventually(lambda: counts.add(site.total("pageviews visitors")) or (ROWS, ROWS) in counts, 120)
        assert counts <= {(0, 0), (ROWS, ROWS)}
        lines = write_lines([line("2026-03-11T10:00:00Z", who=0xABCDEF)])
        assert "Rows imported: 1 " in raah.run("import", lines, "--project", site.id).stdout
        assert site.total("pageviews") == (ROWS + 1,)

    kept = b"".join(path.read_bytes() for path in raah.data.rglob("*") if path.is_file())
    assert not [secret for secret in (session(0), address(0xABCDEF), CHROME) if secret.encode() in kept]
