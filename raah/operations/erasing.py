"""Erases rows, the summaries that counted them, and what the writer remembers of them.

The job's row records each step that could not be worked out again from what is left, so a crash changes nothing.
"""

from contextlib import nullcontext
from dataclasses import asdict
from datetime import date, timedelta
from typing import Any, cast

from alerts.incidents import erasing as incidents
from ingest.writer.crews import get_crew
from ingest.writer.forgetting import forget
from raah.faults.erasing import errors_by_group, follow_erasure
from raah.jobs.models import Job
from raah.jobs.runner import handles
from raah.operations import erasure, outbox
from raah.projects.models import Project
from raah.stats.selection import Selection
from raah.store import deletion, ledger, summaries
from raah.store.groupings import SUMMARY_TABLES
from raah.store.models import StoredDay
from raah.store.tables import EVENT_TABLES

# The writer's memory lasts three days after a view's last request, which may come a day after the view.
REMEMBERED = timedelta(days=5)


@handles("preview_erasure")
def preview(job: Job) -> dict[str, Any]:
    """For a command, which may not hold the store."""
    return asdict(erasure.preview(cast(Project, job.project), job.arguments))


@handles("erase")
def erase(job: Job) -> dict[str, Any]:
    project = cast(Project, job.project)
    selection = erasure.selection_of(project, job.arguments)
    remembered_since = project.today() - REMEMBERED
    is_recent = selection.reach >= remembered_since
    with get_crew().stopped() if is_recent else nullcontext():
        if "days" not in job.result:
            _note(job, **_plan(selection))
        days = [(project.pk, table, date.fromisoformat(day)) for table, day in job.result["days"]]
        ledger.outdate(days)
        if is_recent:
            forget(project.pk, *selection.live_visits_and_views(remembered_since))
        _delete_rows(job, selection)
    stored = StoredDay.objects.filter(project=project)
    if not selection.filters:
        # Other days keep their record, since a writer that has opened a day does not record it again.
        stored.filter(day__range=(selection.first, selection.last), sealed=True).delete()
    sealed = set(stored.filter(sealed=True).values_list("table", "day"))
    for table, summary in SUMMARY_TABLES.items():
        dates = [(key, day) for key, name, day in days if name == table.name and (name, day) not in sealed]
        deletion.delete_days(summary, dates)
    ledger.outdate(days)  # A summary that was made meanwhile has lost its rows.
    follow_erasure(project, selection.first, selection.reach, job.result["error_groups"])
    incidents.follow_erasure(project, {day for _, _, day in days}, job.result["error_groups"])
    for export in project.jobs.filter(kind="export"):
        outbox.discard(export)
    deletion.forget_conditions()
    result = {key: job.result[key] for key in ("visits", "rows")}
    summaries.summarise(project)
    # The filters may be the very thing that had to go. The job ends in the same step: without them it would erase all.
    arguments = job.arguments | {"filters": []}
    Job.objects.filter(pk=job.pk).update(arguments=arguments, result=result, state=Job.State.DONE)
    return result


def _plan(selection: Selection) -> dict[str, Any]:
    counts = selection.rows_by_day()
    days = {(table.name, day) for table, found in counts.items() for day in found}
    if not selection.filters:
        stored = StoredDay.objects.filter(project=selection.project, day__range=(selection.first, selection.last))
        days |= set(stored.values_list("table", "day"))
    return {
        "days": sorted((table, day.isoformat()) for table, day in days),
        "error_groups": errors_by_group(selection.project, selection.first, selection.reach),
        "visits": selection.count_visits(),
        "rows": sum(sum(found.values()) for found in counts.values()),
    }


def _delete_rows(job: Job, selection: Selection) -> None:
    done = 0
    while visits := job.result.get("pending") or selection.visits_to_name(deletion.IDS_AT_ONCE):
        _note(job, pending=visits)
        deletion.delete_visits(selection.project.pk, selection.first, selection.reach, visits)
        _note(job, pending=[])
        done += len(visits)
        job.advance(done, max(done, job.result["visits"]))
    for table in reversed(EVENT_TABLES):
        if conditions := selection.conditions(table):
            deletion.delete_rows(table, f"({' OR '.join(conditions)})", selection.parameters)


def _note(job: Job, **progress: Any) -> None:
    job.result |= progress
    job.save(update_fields=["result"])
