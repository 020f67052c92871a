import json
import zipfile
from dataclasses import asdict

from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from raah.operations import relational
from raah.operations.archive import FORMAT, Archive, Events, Manifest, verified
from raah.store import schema
from tests.access import all_expectations
from tests.access.world import World
from tests.support.server import Installation

# A restore changes these on purpose.
FITTED = {"jobs.job", "store.storedday", "store.origin", "raah.meter"}


def rows_in(backup):
    tables = {}
    with verified(backup) as (archive, manifest):
        for table in manifest.relational:
            with archive.reading(table.member) as lines:
                tables[table.model] = sorted(json.dumps(json.loads(line), sort_keys=True) for line in lines)
    return {model: rows for model, rows in tables.items() if model not in FITTED}


def test_every_kind_of_row_is_the_same_after_a_move_to_postgresql(store, make_project, services, tmp_path):
    all_expectations(World(make_project))  # It makes a row for each page of the site.
    with zipfile.ZipFile(tmp_path / "sqlite.backup", "w") as file:
        archive, migrations = Archive(file), list(MigrationRecorder(connection).applied_migrations())
        tables, events = list(relational.dump(archive)), [Events(asdict(one), [], 0) for one in schema.PROJECT_TABLES]
        archive.seal(Manifest(FORMAT, "", timezone.now(), "", migrations, schema.latest_format(), tables, events))
    raah = Installation(tmp_path, **services.settings("database"))
    raah.run("restore", "sqlite.backup")
    raah.run("backup", "postgresql.backup")
    before = rows_in(tmp_path / "sqlite.backup")
    assert rows_in(tmp_path / "postgresql.backup") == before
    assert all(before[model] for model in ("alerts.channel", "faults.sourcemap", "projects.user"))
