"""The baseline for queries: the same page views in one flat table, on the same engine, counted approximately."""

import os
import shutil
import tempfile
import time
import weakref
from pathlib import Path

import clickhouse_connect

from benchmarks.support import synthetic
from benchmarks.support.cache import cached
from benchmarks.support.dataset import FINISHED, TODAY

_TEXTS = [
    *("hostname", "page", "source", "channel", "referrer", "utm_campaign"),
    *("country", "region", "city", "isp", "device", "browser", "os", "language"),
]


class FlatTable:
    def __init__(self, page_views: int) -> None:
        made = cached(f"flat-{page_views}", str(TODAY), lambda folder: _make(folder, page_views))
        folder = tempfile.mkdtemp(prefix="raah-flat-")
        weakref.finalize(self, shutil.rmtree, folder, True)
        shutil.copytree(made, folder, symlinks=True, dirs_exist_ok=True)
        os.sync()
        self._client = clickhouse_connect.get_client(interface="chdb", path=folder)

    def row_bytes(self) -> float:
        sql = "SELECT sum(bytes_on_disk) / sum(rows) FROM system.parts WHERE table = 'flat' AND active"
        return self._client.query(sql).first_row[0]

    def overview(self, condition: str = "true", period: dict[str, str] = FINISHED) -> None:
        """Totals, the daily series, and the top pages, sources, countries and browsers."""
        rows = f"FROM flat WHERE project = 1 AND day BETWEEN '{period['from']}' AND '{period['to']}' AND ({condition})"
        self._client.query(f"SELECT uniq(visitor), uniq(visit), count() {rows}")
        self._client.query(f"SELECT day, uniq(visitor), count() {rows} GROUP BY day ORDER BY day")
        for column in ("page", "source", "country", "browser"):
            self._client.query(f"SELECT {column}, uniq(visitor) AS n {rows} GROUP BY {column} ORDER BY n DESC LIMIT 10")


def _make(folder: Path, page_views: int) -> None:
    os.environ["TZ"] = "UTC"
    time.tzset()
    client = clickhouse_connect.get_client(interface="chdb", path=str(folder))
    texts = ", ".join(f"{name} LowCardinality(String)" for name in _TEXTS)
    client.command(
        f"CREATE TABLE flat (project UInt32, day Date, time DateTime, visitor UInt64, visit UInt64, {texts}) "
        "ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY (project, day, visitor) SETTINGS old_parts_lifetime = 1"
    )
    for day in range(31):
        client.command(
            f"INSERT INTO flat SELECT 1, day, intDiv(time, 1000), bitShiftRight(visit, 6), visit, {', '.join(_TEXTS)} "
            f"FROM ({synthetic.actions(page_views, day)}) WHERE NOT custom"
        )
    client.command("OPTIMIZE TABLE flat FINAL")
    client.close()
