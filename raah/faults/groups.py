"""Keeps each project's error groups in step with its stored errors, and reopens those that return."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from raah.faults.models import ErrorGroup, ErrorScan, Status
from raah.projects.models import Project
from raah.stats import engine
from raah.stats.catalog import MAX_ROWS
from raah.stats.error_groups import Sighting, sightings
from raah.stats.query import Period, Query
from raah.stats.rows import raw_days
from raah.store.models import StoredDay
from raah.store.tables import ERRORS

MAX_GROUPS = 20_000
# A live error can arrive a day late. One that is older still was imported, and is no news.
FRESH = timedelta(hours=25)
RELEASES_IN_USE = timedelta(days=90)


def news(project: Project, since: datetime) -> list[ErrorGroup]:
    """The open groups that were found to be new, or back (`has_returned`), after an instant, by `raised_at`."""
    refresh(project)
    return list(project.error_groups.filter(status=Status.OPEN, raised_at__gt=since).order_by("raised_at", "pk"))


def refresh(project: Project) -> None:
    """Reads the days that may have changed since the last call. Calls may overlap."""
    scanned = ErrorScan.objects.filter(project=project).values_list("build", flat=True).first() or 0
    days = StoredDay.objects.filter(project=project.pk, table=ERRORS.name, sealed=False)
    changed = dict(
        days.filter(Q(revision__gt=F("summarised_revision")) | Q(build__gt=scanned)).values_list("day", "build")
    )
    _record(project, sightings(project, list(changed)))
    if (build := max(changed.values(), default=0)) > scanned:
        ErrorScan.objects.update_or_create(project=project, defaults={"build": build})


def find(project: Project, keys: Iterable[str]) -> dict[str, ErrorGroup]:
    """The groups by key. One that a flood of others crowded out of a scan is read now."""
    wanted = {key for key in keys if key.isalnum()}
    found = _stored(project, wanted)
    if missing := sorted(wanted - found.keys()):
        _record(project, sightings(project, raw_days(project, ERRORS), missing))
        found |= _stored(project, missing)
    return found


def decide(group: ErrorGroup, status: str, in_next_release: bool = False) -> None:
    """A resolved group reopens at its next occurrence or, with `in_next_release`, at one in a release not yet seen."""
    group.status, group.decided_at, group.has_returned = status, timezone.now(), False
    group.unfixed_releases = _releases_so_far(group) if in_next_release and status == Status.RESOLVED else []
    group.save(update_fields=["status", "decided_at", "has_returned", "unfixed_releases"])


def forget_surplus(project: Project) -> None:
    """Drops the undecided groups that were last seen longest ago."""
    undecided = project.error_groups.filter(decided_at=None)
    if surplus := undecided.order_by("-last_seen").values_list("last_seen", flat=True)[MAX_GROUPS : MAX_GROUPS + 1]:
        undecided.filter(last_seen__lte=surplus[0]).delete()


def _stored(project: Project, keys: Iterable[str]) -> dict[str, ErrorGroup]:
    return {group.key: group for group in project.error_groups.filter(key__in=keys)}


def _record(project: Project, seen: Sequence[Sighting]) -> None:
    by_group = defaultdict(list)
    for sighting in seen:
        by_group[sighting.group].append(sighting)
    stored = _stored(project, by_group)
    changed = [group for key, group in stored.items() if _has_changed(group, by_group[key])]
    if not changed and len(stored) == len(by_group):
        return
    with transaction.atomic():
        now = timezone.now()
        new = [_new_group(project, by_group[key], now) for key in sorted(by_group.keys() - stored.keys())]
        ErrorGroup.objects.bulk_create(new, ignore_conflicts=True)
        for group in sorted(changed, key=lambda group: group.pk):
            _update(group, by_group[group.key], now)


def _has_changed(group: ErrorGroup, seen: list[Sighting]) -> bool:
    return _is_back(group, seen) or any(one.first < group.first_seen or one.last > group.last_seen for one in seen)


def _is_back(group: ErrorGroup, seen: list[Sighting]) -> bool:
    if group.status != Status.RESOLVED or group.decided_at is None:
        return False
    return any(one.last > group.decided_at and one.release not in group.unfixed_releases for one in seen)


def _ends(seen: list[Sighting]) -> tuple[dict, dict]:
    """A group's fields that come from its first occurrence, and those from its last."""
    first, last = min(seen, key=lambda one: one.first), max(seen, key=lambda one: one.last)
    return (
        {"first_seen": first.first, "first_release": first.release},
        {"last_seen": last.last, "last_release": last.release, "name": last.name, "message": last.message},
    )


def _new_group(project: Project, seen: list[Sighting], now: datetime) -> ErrorGroup:
    first, last = _ends(seen)
    raised_at = now if first["first_seen"] > now - FRESH else None
    return ErrorGroup(project=project, key=seen[0].group, raised_at=raised_at, **first, **last)


def _update(group: ErrorGroup, seen: list[Sighting], now: datetime) -> None:
    """Each change has its own condition, so that it undoes nothing that another process has just done."""
    row, (first, last) = ErrorGroup.objects.filter(pk=group.pk), _ends(seen)
    if first["first_seen"] < group.first_seen:
        row.filter(first_seen__gt=first["first_seen"]).update(**first)
    row.filter(last_seen__lt=last["last_seen"]).update(**last)
    if _is_back(group, seen):
        still_resolved = row.filter(status=Status.RESOLVED, decided_at=group.decided_at)
        still_resolved.update(status=Status.OPEN, has_returned=True, raised_at=now, unfixed_releases=[])


def _releases_so_far(group: ErrorGroup) -> list[str]:
    today = group.project.today()
    query = Query(
        group.project, Period(today - RELEASES_IN_USE, today), ["pageviews", "errors"], ["release"], limit=MAX_ROWS
    )
    return sorted({row["release"] or "" for row in engine.run(query).rows} | {group.first_release, group.last_release})
