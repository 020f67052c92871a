"""Stores a small data folder and a backup of this release, which every later one must open.

Run it for each release that changes a stored format: .venv/bin/python -m tools.make_format_fixture
"""

import json
import os
import tarfile
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from pathlib import Path

import django

from tests.support.formats import FOLDER, figures
from tests.support.server import Installation, LiveProject

LEFT_OUT = {"keys", "identity.txt", "outbox", "imports", "status"}


def make(scratch: Path, target: Path) -> None:
    raah = Installation(scratch, RAAH_CLICKHOUSE_URL="", RAAH_SECRET_KEY="no part of the fixture")
    os.environ |= raah.env | {"DJANGO_SETTINGS_MODULE": "raah.settings"}
    django.setup()
    site = raah.project()
    _import_history(site)
    with raah:
        site.send("/live")
        raah.settle()
        raah.stop()
        _leave_in_buffer(raah)
        target.mkdir(parents=True, exist_ok=True)
        with tarfile.open(target / "data.tar.xz", "w:xz", preset=9) as archive:
            archive.add(raah.data, ".", filter=_portable)
        raah.start()
        expected = {"id": site.id, "api_key": site.api_key, "figures": figures(site)}
        raah.run("backup", target / "raah.backup")
    (target / "raah.backup").chmod(0o644)
    (target / "expected.json").write_text(json.dumps(expected, indent=2) + "\n")


def _import_history(site: LiveProject) -> None:
    """Every kind of event, on a day that keeps only its totals and on one that keeps its rows too."""
    from tests.support.traffic import FIREFOX, PAGEVIEW, custom, error, line, request, vital

    lines = []
    for days_ago in (40, 5):
        when = datetime.now(UTC) - timedelta(days_ago)
        measured = [vital("LCP", 900 + days_ago), {"type": "engagement", "ms": 4000, "scroll": 50}]
        measured += [request("https://api.example.com/cart/7", 120, status=500), error("cart is undefined")]
        measured += [{"type": "blocking", "url": "https://cdn.example.net/chat.js", "ms": 80}]
        purchase = custom("Purchase", plan="pro") | {"revenue": {"amount": 19.5, "currency": "EUR"}}
        lines += [
            line(when, "/?utm_source=newsletter", PAGEVIEW, *measured),
            line(when + timedelta(minutes=2), "/pricing", PAGEVIEW, purchase),
            line(when, "/pricing", who=1, agent=FIREFOX, referrer="https://www.google.com/"),
        ]
    file = site.raah.folder / "history.ndjson"
    file.write_text("".join(f"{json.dumps(one)}\n" for one in lines))
    site.raah.run("import", file, "--project", site.id)
    site.raah.run("retention", "--project", site.id, "--days", 30, "--yes")
    site.raah.run("retention", "--project", site.id, "--forever")


def _leave_in_buffer(raah: Installation) -> None:
    from django.db import connection

    from ingest.buffers.sqlite import SqliteBuffer
    from ingest.hit import encode_hit
    from raah.projects.models import Project
    from tests.support.traffic import hits_of, line

    project = Project.objects.get()
    with closing(SqliteBuffer(raah.data / "buffer.sqlite3", 1 << 20)) as buffer:
        for hit in hits_of(project, [line(datetime.now(UTC), "/buffered", who=2)]):
            buffer.append([(project.pk, encode_hit(hit))])
    connection.close()


def _portable(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    if Path(member.name).name in LEFT_OUT or member.name.endswith(".lock"):
        return None
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    if (fixture := FOLDER / version("raah")).exists():
        raise SystemExit(f"{fixture} exists, and must stay as it was released. Raise the version first.")
    with tempfile.TemporaryDirectory() as folder:
        make(Path(folder), fixture)
