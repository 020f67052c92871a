"""Writes a project's traffic to a ZIP file: its raw rows, and the daily totals of days that have nothing else."""

import json
import zipfile
from typing import Any, cast

from django.db.models import QuerySet
from django.utils import timezone

from ingest.writer.crews import get_crew
from raah.jobs.models import Job
from raah.jobs.runner import handles
from raah.operations import outbox
from raah.projects.models import Project
from raah.store import exporting
from raah.store.groupings import SUMMARY_TABLES
from raah.store.ledger import hidden_origins
from raah.store.models import StoredDay
from raah.store.slices import Slice
from raah.store.table import Table
from raah.store.tables import EVENT_TABLES


@handles("export", on_failure=outbox.discard)
def export(job: Job) -> dict[str, Any]:
    project, fmt = cast(Project, job.project), job.arguments["format"]
    with get_crew().stopped():
        pass  # All that was accepted before now is in the export.
    parts = _parts(project)
    rows = {table.name: sum(part.rows for part in listed) for table, listed in parts.items()}
    unknown = {
        summary: exporting.unknown_measures(table, _sealed(project, table).values_list("build", "layout"))
        for table, summary in SUMMARY_TABLES.items()
    }
    done = 0
    with outbox.writing(job) as file:
        # Parquet compresses itself, and its files cannot be joined.
        file.compression, file.compresslevel = (zipfile.ZIP_STORED if fmt == "parquet" else zipfile.ZIP_DEFLATED), 1
        for table, listed in parts.items():
            numbered = {f"{table.name}/{number:04}.parquet": [part] for number, part in enumerate(listed, 1)}
            for name, members in (numbered if fmt == "parquet" else {f"{table.name}.{fmt}": listed}).items():
                with file.open(name, "w", force_zip64=True) as out:
                    out.write(exporting.header(table) if fmt == "csv" else b"")
                    for part in members:
                        job.advance(done, sum(rows.values()))
                        exporting.write(table, part, fmt, out, unknown.get(table, {}))
                        done += part.rows
        about = {"id": project.public_id, "name": project.name, "domains": project.domains}
        about |= {"timezone": project.timezone, "exported_at": timezone.now().isoformat(), "rows": rows}
        file.writestr("project.json", json.dumps(about, indent=2, ensure_ascii=False))
    return {"rows": done, "bytes": outbox.path_of(job).stat().st_size}


def _sealed(project: Project, table: Table) -> QuerySet[StoredDay]:
    return StoredDay.objects.filter(project=project, table=table.name, sealed=True)


def _parts(project: Project) -> dict[Table, list[Slice]]:
    hidden = hidden_origins([project.pk])
    parts = {table: exporting.raw_slices(table, project.pk, hidden) for table in EVENT_TABLES}
    for table, summary in SUMMARY_TABLES.items():
        builds = list(_sealed(project, table).values_list("build", flat=True))
        if found := exporting.summary_slices(summary, project.pk, builds):
            parts[summary] = found
    return parts
