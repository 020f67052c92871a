"""How long a project keeps its raw rows. raah.operations.purging deletes them, and keeps each day's totals."""

from dataclasses import dataclass
from datetime import date, timedelta

from raah.errors import RaahError
from raah.jobs.models import Job
from raah.projects.models import Project
from raah.store.deletion import days_before
from raah.store.tables import EVENT_TABLES

# A day takes events for a day after its end, and visits are looked up two days back.
FEWEST_DAYS = 3
MOST_DAYS = 36_500


@dataclass(frozen=True)
class Preview:
    first_kept: date
    days: list[date]
    rows: int


def first_kept(project: Project, days: int) -> date:
    """Today and so many whole days before it stay."""
    return project.today() - timedelta(max(days, FEWEST_DAYS))


def check(days: int) -> None:
    if not FEWEST_DAYS <= days <= MOST_DAYS:
        raise RaahError(f"Raw events can be kept for {FEWEST_DAYS} to {MOST_DAYS:,} days, or for good.")


def preview(project: Project, days: int) -> Preview:
    check(days)
    kept = first_kept(project, days)
    found = [days_before(table, project.pk, kept) for table in EVENT_TABLES]
    return Preview(kept, sorted({day for one in found for day in one}), sum(sum(one.values()) for one in found))


def change(project: Project, days: int | None) -> Job | None:
    if days is not None:
        check(days)
    project.retention_days = days
    project.save(update_fields=["retention_days"])
    return None if days is None else project.jobs.create(kind="purge", folder="")
