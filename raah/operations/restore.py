"""Fills an installation from a backup, whichever of its parts are embedded."""

import os
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import F
from tqdm import tqdm

from raah import installation, preparation
from raah.errors import RaahError
from raah.jobs.models import Job
from raah.models import Installation, Process
from raah.operations import relational
from raah.operations.archive import Archive, Manifest, verified
from raah.projects.models import Project, User
from raah.store import folder, pairing, schema, snapshots
from raah.store.failures import explained_failures
from raah.store.groupings import SUMMARY_TABLES
from raah.store.models import Origin, StoredDay
from raah.store.table import Table

_OWN_FILES = ("clickhouse", "raah.sqlite3*", "buffer.sqlite3*", "imports", "outbox")


def restore(path: Path, overwrite: bool) -> Manifest:
    with verified(path) as (archive, manifest):
        preparation.refuse_unknown(MigrationLoader(None), manifest.migrations, str(path))
        schema.refuse_newer(manifest.store_format)
        with explained_failures():
            _check_target(overwrite, preparation.unfinished_restore().exists())
            preparation.unfinished_restore().touch()
            _clear()
            _load_events(archive, manifest)
            relational.load(archive, manifest.relational, manifest.migrations)
            preparation.migrate()
            schema.migrate()
            _fit_together()
    if manifest.secret_key and not os.environ.get("RAAH_SECRET_KEY"):
        preparation.save_secret(manifest.secret_key)
        Installation.objects.update(secret=manifest.secret_key if installation.is_scaled_out() else "")
    preparation.unfinished_restore().unlink()
    return manifest


def _check_target(overwrite: bool, resumed: bool) -> None:
    """Every server is reached before anything is changed."""
    if not folder.try_to_hold(3):
        raise RaahError("Raah is running on this data folder. Stop it before a restore.")
    if settings.RAAH_DATABASE_URL and _has(Process) and (running := installation.live_processes().first()):
        raise RaahError(f"Raah is running on {running.host}. Stop all its processes before a restore.")
    if settings.RAAH_DATABASE_URL and not resumed and connection.introspection.table_names() and not _has(Installation):
        raise RaahError("The database of RAAH_DATABASE_URL holds another program's tables. Give Raah one of its own.")
    if settings.RAAH_REDIS_URL:
        from raah import redis_server

        redis_server.check()
    on_server = bool(settings.RAAH_CLICKHOUSE_URL) and pairing.holds_rows()
    if not (overwrite or resumed) and (on_server or _holds_data()):
        raise RaahError("This installation holds data already. Add --overwrite to replace all of it by the backup.")


def _holds_data() -> bool:
    # An embedded store's parts are named after their partition, which for events is a month.
    if any(settings.RAAH_DATA_DIR.glob("clickhouse/store/*/*/2*_*")):
        return True
    if settings.RAAH_DATABASE_URL and (settings.RAAH_DATA_DIR / "raah.sqlite3").exists():
        return True
    try:
        return any(_has(model) and model.objects.exists() for model in (Project, User))
    except DatabaseError:
        return True  # A file that cannot be read may still be someone's only copy.


def _has(model: type[Process | Project | User | Installation]) -> bool:
    return model._meta.db_table in connection.introspection.table_names()


def _clear() -> None:
    if settings.RAAH_REDIS_URL:
        from raah import redis_server

        # The restored installation has a new name, so whatever is left in Redis cannot reach it.
        with suppress(DatabaseError):
            if _has(Installation):
                redis_server.forget_installation()
    if settings.RAAH_DATABASE_URL:
        relational.drop_all()
    connection.close()
    if settings.RAAH_CLICKHOUSE_URL:
        snapshots.drop_all()
    # What a server replaces is left alone: it is the way back from a move.
    spared = {"clickhouse": settings.RAAH_CLICKHOUSE_URL, "raah.sqlite3*": settings.RAAH_DATABASE_URL}
    for pattern in _OWN_FILES:
        for path in () if spared.get(pattern) else settings.RAAH_DATA_DIR.glob(pattern):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def _load_events(archive: Archive, manifest: Manifest) -> None:
    tables = [Table(**events.declaration) for events in manifest.events]
    snapshots.create(tables, manifest.store_format)
    total = sum(len(events.members) for events in manifest.events)
    with tqdm(desc="Restoring", total=total, unit=" parts", disable=None, leave=False) as bar:
        for table, events in zip(tables, manifest.events, strict=True):
            for member in events.members:
                with archive.reading(member) as source:
                    snapshots.load(table, iter(partial(source.read, 1 << 20), b""))
                bar.update()
            if not table.ttl and (found := snapshots.count(table)) != events.rows:
                raise RaahError(f"The table {table.name} has {found:,} rows after the restore, not {events.rows:,}.")


def _fit_together() -> None:
    """Undoes what was under way when the backup was made."""
    Origin.objects.filter(visible=False).delete()
    unfinished = Job.objects.filter(state__in=[Job.State.WAITING, Job.State.RUNNING])
    unfinished.exclude(kind="erase").delete()
    unfinished.update(state=Job.State.WAITING)
    StoredDay.objects.update(claimed_until=None)
    for project in Project.objects.all():
        for table, summary in SUMMARY_TABLES.items():
            days = StoredDay.objects.filter(project=project, table=table.name, sealed=False, build__gt=0)
            if missing := set(days.values_list("build", flat=True)) - snapshots.builds_in(summary, project.pk):
                days.filter(build__in=missing).update(revision=F("revision") + 1)
    pairing.pair()
