"""Before the server takes the store: measures the tables, then adds a row for each address of the site to name."""

import json
import os
import sys
from pathlib import Path

import django

from benchmarks.support import synthetic
from benchmarks.support.fill import merge


def sizes() -> dict[str, list[float]]:
    """Bytes for each event in each table, and in its summaries. Page views bear the cost of the custom events too."""
    from raah.store import usage
    from raah.store.connection import select

    tables = {one.table: one for one in usage.by_table()}
    events = {name: one.rows for name, one in tables.items() if f"{name}_daily" in tables}
    events["actions"] = select("SELECT count() FROM actions WHERE NOT custom")[0][0]
    return {name: [tables[one].bytes / count for one in (name, f"{name}_daily")] for name, count in events.items()}


def addresses() -> list[str]:
    from raah.projects.models import Project
    from raah.store import summaries
    from tests.access import all_expectations
    from tests.access.world import World

    project = Project.objects.get()
    expectations = all_expectations(World(lambda **_: project))
    summaries.summarise(project)
    merge()
    return [expect.url(project) for expect in expectations if expect.statuses == {200} and expect.audience != "nobody"]


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "raah.settings"
    django.setup()
    found = {"sizes": sizes(), "addresses": addresses() if int(sys.argv[1]) <= synthetic.WHOLE_UP_TO else []}
    Path(sys.argv[2]).write_text(json.dumps(found))
