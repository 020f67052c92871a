"""Copies the relational database out and in again, between SQLite and PostgreSQL too."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import msgspec
from django.apps import apps
from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from raah.models import Installation, Process
from raah.operations.archive import Archive, Rows
from raah.store.models import Heartbeat

# These describe where the installation runs, and a restored one runs elsewhere.
_LEFT_OUT = (Installation, Process, Heartbeat)


@contextmanager
def frozen() -> Iterator[list[tuple[str, str]]]:
    """Makes this thread see the database as it is now, while others go on writing. Gives its migrations."""
    with connection.cursor() as cursor:
        # Not `atomic`, which takes SQLite's write lock.
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield sorted(MigrationRecorder(connection).applied_migrations())
        finally:
            cursor.execute("ROLLBACK")


def dump(archive: Archive) -> Iterator[Rows]:
    for model in apps.get_models(include_auto_created=True):
        if model._meta.managed and not model._meta.proxy and model not in _LEFT_OUT:
            fields = [field.attname for field in model._meta.concrete_fields]
            rows = Rows(model._meta.label_lower, fields, f"relational/{model._meta.label_lower}.jsonl.zst")
            with archive.writing(rows.member) as out:
                for row in model._base_manager.order_by().values_list(*fields).iterator(_rows_at_once(model)):
                    out.write(msgspec.json.encode(row) + b"\n")
            yield rows


def drop_all() -> None:
    """Drops Raah's tables, and no others that a shared PostgreSQL database may hold."""
    own = ("django_migrations", *(f"{app.label}_" for app in apps.get_app_configs()), "django_session")
    declared = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    with transaction.atomic(), connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            if table in declared or table.startswith(own):
                cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)} CASCADE")


def load(archive: Archive, tables: Sequence[Rows], migrations: Sequence[tuple[str, str]]) -> None:
    """Fills an empty database, which is left as the backup's release had it."""
    then = _migrate_to(set(migrations))
    loaded = {then.get_model(rows.model): rows for rows in tables}
    with transaction.atomic(), connection.cursor() as cursor:
        for model, rows in loaded.items():
            fields = [model._meta.get_field(name) for name in rows.fields]
            table, columns = connection.ops.quote_name(model._meta.db_table), [field.column for field in fields]
            cursor.execute(f"DELETE FROM {table}")
            # Not `bulk_create`, which would stamp each auto_now field anew.
            names, places = ", ".join(map(connection.ops.quote_name, columns)), ", ".join(["%s"] * len(columns))
            with archive.reading(rows.member) as source:
                while lines := list(islice(source, _rows_at_once(model))):
                    values = [list(map(_stored, fields, msgspec.json.decode(line))) for line in lines]
                    cursor.executemany(f"INSERT INTO {table} ({names}) VALUES ({places})", values)
        for statement in connection.ops.sequence_reset_sql(no_style(), list(loaded)):
            cursor.execute(statement)


def _migrate_to(applied: set[tuple[str, str]]) -> Apps:
    executor = MigrationExecutor(connection)
    whole = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    plan = [step for step in whole if (step[0].app_label, step[0].name) in applied]
    return executor.migrate([], plan).apps


def _stored(field: Any, value: Any) -> Any:
    if value is None and isinstance(field, models.JSONField) and not field.null:
        return connection.ops.adapt_json_value(None, None)
    return field.get_db_prep_save(None if value is None else field.to_python(value), connection)


def _rows_at_once(model: type[models.Model]) -> int:
    """A source map may take many megabytes."""
    return 1 if any(isinstance(field, models.BinaryField) for field in model._meta.concrete_fields) else 2000
