"""Stored data keeps working, and what this release cannot understand is refused."""

import re
import sqlite3
from contextlib import closing

import pytest

from raah.operations.archive import verified
from raah.store import schema
from raah.store.connection import execute, select
from raah.store.table import Table
from tests.support.formats import figures, releases
from tests.support.server import Installation


@pytest.mark.parametrize("stored", releases(), ids=lambda stored: stored.name)
def test_the_data_folder_of_each_release_opens(stored, tmp_path):
    raah = Installation(tmp_path, RAAH_CLICKHOUSE_URL="")
    stored.unpack(raah)
    with raah:
        assert figures(stored.site(raah)) == stored.figures
    assert stored.figures[0][0]["pageviews"] == 8


def declarations(raah):
    """An upgrade can lengthen a sorting key but not its index, which changes no answer."""
    files = (raah.data / "clickhouse/metadata/default").glob("*.sql")
    return {file.stem: re.sub(r"UUID '.*'|PRIMARY KEY .*\n", "", file.read_text()) for file in files}


def test_the_oldest_tables_upgrade_to_what_a_new_installation_has(tmp_path):
    old, new = (Installation(tmp_path / name, RAAH_CLICKHOUSE_URL="") for name in ("old", "new"))
    releases()[0].unpack(old)
    with old, new:
        upgraded, fresh = declarations(old), declarations(new)
    assert "actions_daily" in fresh
    assert upgraded == fresh


def test_the_latest_upgrade_can_be_repeated(store):
    before = select("SELECT create_table_query FROM system.tables WHERE database = currentDatabase() ORDER BY name")
    for statement in schema.UPGRADES[-1]:
        execute(statement)
    assert (
        select("SELECT create_table_query FROM system.tables WHERE database = currentDatabase() ORDER BY name")
        == before
    )


def test_a_changed_table_comes_with_an_upgrade():
    with verified(releases()[-1].backup) as (_, manifest):
        stored = {events.declaration["name"]: events.declaration["columns"] for events in manifest.events}
    declared = {table.name: dict(table.columns) for table in schema.PROJECT_TABLES}
    assert manifest.store_format < schema.latest_format() or stored == declared


def test_a_folder_from_a_newer_release_is_refused(tmp_path):
    raah = Installation(tmp_path)
    releases()[-1].unpack(raah)
    with closing(sqlite3.connect(raah.data / "raah.sqlite3")) as database, database:
        database.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('jobs', '0999_new', '2099-01-01')")
    refused = raah.run("serve", "--port", raah.port, check=False)
    assert refused.returncode
    assert refused.stderr.count("\n") == 1
    assert "newer Raah" in refused.stderr


@pytest.fixture
def small_schema(store, monkeypatch):
    """One table in place of all, with versions of its own."""
    table = Table("upgraded", {"day": "Date", "old": "UInt8"}, order_by="day")
    monkeypatch.setattr(schema, "VERSIONS", Table("upgraded_versions", {"version": "UInt32"}, "version", "tuple()"))
    monkeypatch.setattr(schema, "PROJECT_TABLES", [table])
    monkeypatch.setattr(schema, "UPGRADES", [])
    schema.migrate()
    table.insert([("2026-03-10", 7)])
    yield
    execute("DROP TABLE upgraded SYNC")
    execute("DROP TABLE upgraded_versions SYNC")


@pytest.mark.parametrize("statements_done", range(3))
def test_an_interrupted_upgrade_goes_on(small_schema, monkeypatch, statements_done):
    schema.UPGRADES += [
        [
            "ALTER TABLE upgraded ADD COLUMN IF NOT EXISTS new UInt8",
            "ALTER TABLE upgraded UPDATE new = old + 1 WHERE 1",
        ],
        ["ALTER TABLE upgraded DROP COLUMN IF EXISTS old"],
    ]
    altered = []

    def execute_until_killed(statement):
        execute(statement)
        altered.extend([statement] * statement.startswith("ALTER"))
        if len(altered) > statements_done:
            raise KeyboardInterrupt

    with monkeypatch.context() as killed, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        killed.setattr(schema, "execute", execute_until_killed)
        schema.migrate()
    schema.migrate()
    assert [row[1:] for row in select("SELECT * FROM upgraded")] == [(8,)]
    assert select("SELECT groupArraySorted(9)(version) FROM upgraded_versions")[0][0] == [1, 2, 3]


def test_events_of_a_newer_format_are_refused(small_schema):
    schema.VERSIONS.insert([(2,)])
    with pytest.raises(schema.NewerFormat, match="format 2, and this Raah knows only 1"):
        schema.migrate()
