"""Applies retention. A day is sealed only once its summary is complete, and its rows go only once it is sealed."""

from datetime import date
from typing import Any, cast

from django.db.models import F

from ingest.writer.crews import get_crew
from raah.jobs.models import Job
from raah.jobs.runner import handles
from raah.operations import retention
from raah.projects.models import Project
from raah.store import deletion, summaries
from raah.store.models import StoredDay
from raah.store.tables import EVENT_TABLES


def schedule() -> None:
    """One job for all projects, since each deletion rewrites a month that they share."""
    if Job.objects.filter(kind="purge", project=None, state__in=[Job.State.WAITING, Job.State.RUNNING]).exists():
        return
    if any(retention.preview(project, days).rows for project, days in _periods().items()):
        Job.objects.create(kind="purge", folder="")


@handles("preview_retention")
def preview(job: Job) -> dict[str, Any]:
    """For a command, which may not hold the store."""
    found = retention.preview(cast(Project, job.project), job.arguments["days"])
    return {"first_kept": found.first_kept.isoformat(), "days": len(found.days), "rows": found.rows}


@handles("purge")
def purge(job: Job) -> dict[str, Any]:
    with get_crew().stopped():
        pass  # After a long stop the buffer may hold events of the days that are about to be sealed.
    kept = {
        project: retention.first_kept(project, days)
        for project, days in _periods().items()
        if job.project_id in (None, project.pk)
    }
    for project, first in kept.items():
        summaries.summarise(project)
        StoredDay.objects.filter(project=project, day__lt=first, summarised_revision=F("revision")).update(sealed=True)
    rows = 0
    for done, table in enumerate(EVENT_TABLES):
        job.advance(done, len(EVENT_TABLES))
        doomed: dict[tuple[int, date], int] = {}
        for project, first in kept.items():
            stored = StoredDay.objects.filter(project=project, table=table.name, sealed=True)
            sealed, found = set(stored.values_list("day", flat=True)), deletion.days_before(table, project.pk, first)
            doomed |= {(project.pk, day): count for day, count in found.items() if day in sealed}
        deletion.delete_days(table, doomed)
        rows += sum(doomed.values())
    return {"rows": rows}


def _periods() -> dict[Project, int]:
    projects = Project.objects.exclude(retention_days=None)
    return {
        project: min(max(project.retention_days or 0, retention.FEWEST_DAYS), retention.MOST_DAYS)
        for project in projects
    }
