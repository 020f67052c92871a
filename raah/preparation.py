"""What every command does first."""

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from ingest.keys import destroy_overdue


def prepare() -> None:
    with FileLock(settings.RAAH_DATA_DIR / "migration.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
    destroy_overdue()
