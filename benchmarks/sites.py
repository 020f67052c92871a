"""The list of sites, for an agency with 500 of them."""

import os
import shutil
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import django

from benchmarks.support import dataset
from benchmarks.support.bench import Bench
from benchmarks.support.cache import cached
from benchmarks.support.fill import fill
from tests.support.server import ROOT, Installation

SITES, DAYS, PAGE_VIEWS = 500, 30, 300


class Agency(dataset.Dataset):
    def __init__(self, folder: Path) -> None:
        made = cached("agency", f"{dataset.TODAY}-{dataset.EDITION}", _make)
        Installation.__init__(self, folder)
        shutil.copytree(made / "data", self.data, symlinks=True)


def run(bench: Bench) -> None:
    with Agency(bench.scratch()) as agency:
        bench.request(f"all sites: {SITES}, with {DAYS} days each", lambda: agency.http.get("/").raise_for_status())


def _make(folder: Path) -> None:
    raah = Installation(folder, TZ="UTC")
    raah.run("user", "create", dataset.EMAIL, "--admin", "--password-stdin", stdin=dataset.PASSWORD)
    subprocess.run([sys.executable, "-m", __name__], env=raah.env, cwd=ROOT, check=True)


def _fill() -> None:
    """Fills one small site and copies it, summaries and all, which is far quicker than summarising each."""
    from raah.projects.services import create_project
    from raah.store.connection import execute
    from raah.store.groupings import SUMMARY_TABLES
    from raah.store.models import StoredDay
    from raah.store.tables import ACTIONS, ERRORS, VIEWS

    first = create_project("Site 0", ["site0.example"])
    fill(PAGE_VIEWS)
    copies = [create_project(f"Site {number}", [f"site{number}.example"]).pk for number in range(1, SITES)]
    tables, since = (ACTIONS, VIEWS, ERRORS), first.today() - timedelta(DAYS)
    for table in (*tables, *(SUMMARY_TABLES[table] for table in tables)):
        execute(
            f"INSERT INTO {table.name} SELECT * REPLACE (arrayJoin({copies}) AS project) "
            f"FROM (SELECT * FROM {table.name} WHERE day > '{since}')"
        )
        execute(f"OPTIMIZE TABLE {table.name} FINAL")
    days = StoredDay.objects.filter(table__in=[table.name for table in tables], day__gt=since).values()
    StoredDay.objects.bulk_create(StoredDay(**day | {"id": None, "project_id": key}) for day in days for key in copies)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "raah.settings"
    django.setup()
    _fill()
