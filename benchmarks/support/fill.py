"""Fills the data folder in RAAH_DATA_DIR with synthetic traffic: `python -m benchmarks.support.fill PAGE_VIEWS`."""

import os
import sys
from datetime import timedelta

import django

from benchmarks.support import synthetic


def fill(page_views: int) -> None:
    from raah.projects.models import Project
    from raah.store import ledger, schema, summaries
    from raah.store.connection import execute
    from raah.store.tables import ACTIONS, COMMON_COLUMNS, EVENT_TABLES

    schema.migrate()
    project = Project.objects.get()
    given = [name for name in ACTIONS.columns if name not in ("project", "origin", "utm_term", "utm_content")]
    whole = page_views <= synthetic.WHOLE_UP_TO
    ages = range(synthetic.DAYS if whole else 31)
    for day in reversed(ages):
        execute(
            f"INSERT INTO actions (project, {', '.join(given)}) "
            f"SELECT {project.pk}, {', '.join(given)} FROM ({synthetic.actions(page_views, day)})"
        )
        for table, (share, own) in synthetic.OF_PAGE_VIEWS.items() if whole else ():
            values = [*COMMON_COLUMNS, *(f"{sql} AS {name}" for name, sql in own.items())]
            execute(
                f"INSERT INTO {table} ({', '.join([*COMMON_COLUMNS, *own])}) SELECT {', '.join(values)} "
                f"FROM actions WHERE day = today() - {day} AND {synthetic.sampled(share)}"
            )
    days = [project.today() - timedelta(day) for day in ages]
    ledger.open_days((project.pk, table.name, day) for table in (EVENT_TABLES if whole else [ACTIONS]) for day in days)
    summaries.summarise(project)
    merge()


def merge() -> None:
    """Into one part for each month, as the flat table is."""
    from raah.store import schema
    from raah.store.connection import execute

    for table in schema.PROJECT_TABLES:
        execute(f"OPTIMIZE TABLE {table.name} FINAL SETTINGS optimize_skip_merged_partitions = 1")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "raah.settings"
    django.setup()
    fill(int(sys.argv[1]))
