"""What every command does first."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from ingest.keys import destroy_overdue
from raah import installation
from raah.errors import RaahError
from raah.models import Installation
from raah.store.locks import migration_lock
from raah.store.schema import NewerFormat


def prepare() -> None:
    if unfinished_restore().exists():
        raise RaahError("A restore into this installation did not finish. Run `raah restore` again.")
    with migration_lock():
        migrate()
        installation.record()
    if installation.is_scaled_out() and not os.environ.get("RAAH_SECRET_KEY"):
        _agree_on_secret()
    with suppress(OSError):  # A server tries again each second, and other commands need no Redis.
        destroy_overdue()


def migrate() -> None:
    executor = MigrationExecutor(connection)
    refuse_unknown(executor.loader, executor.loader.applied_migrations, "This installation's data")
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0, skip_checks=True)


def refuse_unknown(loader: MigrationLoader, applied: Iterable[tuple[str, str]], what: str) -> None:
    known = {key for name, one in loader.disk_migrations.items() for key in (name, *map(tuple, one.replaces))}
    if unknown := sorted(set(applied) - known):
        raise NewerFormat(f"{what} comes from a newer Raah: it has the migration {'.'.join(unknown[0])}. Upgrade Raah.")


def unfinished_restore() -> Path:
    marker: Path = settings.RAAH_DATA_DIR / "restore.unfinished"
    return marker


def save_secret(secret: str) -> None:
    draft = settings.RAAH_DATA_DIR / f"secret.{os.getpid()}"
    draft.touch(0o600)
    draft.write_text(secret)
    draft.replace(draft.with_suffix(".key"))
    settings.SECRET_KEY = secret


def _agree_on_secret() -> None:
    """Each data folder generates its own, and a session that one process signed must hold at all others."""
    Installation.objects.filter(secret="").update(secret=settings.SECRET_KEY)
    if (agreed := installation.record().secret) != settings.SECRET_KEY:
        save_secret(agreed)
