"""Takes an import back. Its figures go at once, and its rows after that."""

from datetime import date, timedelta
from typing import Any

from django.db import transaction

from ingest.imports.models import Import, Kind
from ingest.imports.report import Report, in_words
from raah.jobs.models import Job
from raah.jobs.runner import handles
from raah.store import ledger, memory, summaries, totals
from raah.store.deletion import days_before, delete_days, delete_origin_rows
from raah.store.groupings import SUMMARY_TABLES
from raah.store.models import Origin, StoredDay
from raah.store.tables import EVENT_TABLES

# Live events are dated at most this long before the day on which they come.
_LIVE_REACH = timedelta(days=2)


def request_undo(record: Import) -> Job:
    arguments = {"origin": record.origin_id, "name": record.name}
    return Job.objects.create(kind="undo_import", project=record.origin.project, folder="", arguments=arguments)


def delete_stored(record: Import) -> None:
    if record.kind == Kind.PLAUSIBLE:
        totals.delete(record.origin.project_id, record.build)
    else:
        delete_origin_rows(record.origin.project_id, record.origin_id)
        memory.forget(record.origin_id)


@handles("undo_import")
def undo(job: Job) -> dict[str, Any]:
    record = Import.objects.filter(origin=job.arguments["origin"]).first()
    if record is None:
        return {}
    project, days = record.origin.project, set(Report.of(record.report).days)
    with transaction.atomic():
        Origin.objects.filter(pk=record.origin_id).update(visible=False)
        if record.kind == Kind.PLAUSIBLE:
            totals.hide(project.pk, record.build)
            days = set()
        stored = StoredDay.objects.filter(project=project, day__in=days)
        stored.filter(sealed=True, day__in=_own_days(record)).delete()
        ledger.outdate((project.pk, table.name, day) for table in EVENT_TABLES for day in days)
    delete_stored(record)
    if days:
        _forget_empty_days(record, days)
    summaries.summarise(project)
    mixed = sorted(set(stored.filter(sealed=True).values_list("day", flat=True)))
    record.origin.delete()
    if not mixed:
        return {}
    return {"warning": f"Its figures stay in {in_words(mixed)}, where only totals are kept, mixed with other data."}


def _own_days(record: Import) -> set[date]:
    """Those that hold nothing else, and so can go even when only their totals are left."""
    report = Report.of(record.report)
    others = Import.objects.filter(origin__project=record.origin.project).exclude(pk=record.pk)
    shared = set(report.shared_days).union(*(Report.of(other.report).days for other in others))
    return {day for day in report.days if day not in shared and day < record.created_at.date() - _LIVE_REACH}


def _forget_empty_days(record: Import, days: set[date]) -> None:
    """Recent days keep their record, since a writer that has opened a day does not record it again."""
    project = record.origin.project
    recent = project.today() - _LIVE_REACH
    for table in EVENT_TABLES:
        stored = StoredDay.objects.filter(project=project, table=table.name)
        empty = {day for day in days if day < recent} - days_before(table, project.pk, recent).keys()
        stored.filter(day__in=empty, sealed=False).delete()
        gone = empty - set(stored.values_list("day", flat=True))
        delete_days(SUMMARY_TABLES[table], [(project.pk, day) for day in gone])
