"""What became of a project's live events. Ingest writes it, about once a second, and the pages read it."""

from collections import Counter, defaultdict
from datetime import date, datetime, timedelta
from typing import NamedTuple

from django.db import connection, transaction
from django.db.models import Max, Sum
from django.utils import timezone

from raah import meters
from raah.intake.models import AddressSample, IntakeCount, Reason
from raah.projects.models import Project

MAX_DETAILS = 20  # for one project, day and reason; the rest are counted with no detail
KEEP_DAYS = 90


class Total(NamedTuple):
    reason: str
    detail: str
    events: int
    last_seen: datetime

    @property
    def label(self) -> str:
        return str(Reason(self.reason).label)


def totals(project: Project, since: date, until: date = date.max) -> list[Total]:
    """The events of some local days, both included, by reason and detail, the largest count first."""
    rows = project.intake_counts.filter(day__range=(since, until)).values_list("reason", "detail")
    return [Total(*row) for row in rows.annotate(total=Sum("events"), last=Max("last_seen")).order_by("-total")]


def last_accepted(project: Project) -> datetime | None:
    latest = project.intake_counts.filter(reason=Reason.ACCEPTED).order_by("-day").first()
    return latest.last_seen if latest else None


def crowded_address(project: Project) -> AddressSample | None:
    """The latest sample, if most of its visitors share an address: the sign of a proxy that hides the real ones."""
    sample = AddressSample.objects.filter(project=project, taken_at__gt=timezone.now() - timedelta(days=2)).first()
    return sample if sample and sample.on_one_address * 2 > sample.visitors else None


@transaction.atomic
def record(counts: list[IntakeCount], samples: list[AddressSample]) -> None:
    """Adds to the counts and replaces the samples, passing over projects that are gone."""
    named = {count.project_id for count in counts} | {sample.project_id for sample in samples}
    existing = set(Project.objects.filter(pk__in=named).values_list("pk", flat=True))
    _add(_with_bounded_details([count for count in counts if count.project_id in existing]))
    for sample in samples:
        if sample.project_id in existing:
            sample.save()
    events: Counter[str] = Counter()
    for count in counts:
        events[f"events:{count.reason}"] += count.events
    transaction.on_commit(lambda: meters.add(events))


def forget_old() -> None:
    IntakeCount.objects.filter(day__lt=timezone.now().date() - timedelta(days=KEEP_DAYS)).delete()


def _with_bounded_details(counts: list[IntakeCount]) -> list[IntakeCount]:
    detailed = [count for count in counts if count.detail]
    stored = IntakeCount.objects.exclude(detail="").filter(
        project__in={count.project_id for count in detailed}, day__in={count.day for count in detailed}
    )
    known: defaultdict[tuple[int, date, str], set[str]] = defaultdict(set)
    for project, day, reason, detail in stored.values_list("project", "day", "reason", "detail"):
        known[project, day, reason].add(detail)
    for count in sorted(detailed, key=lambda count: -count.events):
        details = known[count.project_id, count.day, count.reason]
        if len(details) < MAX_DETAILS:
            details.add(count.detail)
        elif count.detail not in details:
            count.detail = ""
    return counts


def _add(counts: list[IntakeCount]) -> None:
    # The ORM's upsert can only overwrite. Rows go in one order, so that two processes cannot deadlock.
    table, adapt = IntakeCount._meta.db_table, connection.ops
    rows = sorted(
        (
            count.project_id,
            adapt.adapt_datefield_value(count.day),
            count.reason,
            count.detail,
            count.events,
            adapt.adapt_datetimefield_value(count.last_seen),
        )
        for count in counts
    )
    with connection.cursor() as cursor:
        cursor.executemany(
            f"""INSERT INTO {table} (project_id, day, reason, detail, events, last_seen) VALUES (%s, %s, %s, %s, %s, %s)
            ON CONFLICT (project_id, day, reason, detail) DO UPDATE SET events = {table}.events + excluded.events,
            last_seen = CASE WHEN excluded.last_seen > {table}.last_seen THEN excluded.last_seen
                ELSE {table}.last_seen END""",
            rows,
        )
