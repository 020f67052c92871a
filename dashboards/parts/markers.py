"""What happened when, for a chart."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from dashboards.parts.dates import DAY, Dates, bucket_start
from dashboards.parts.state import State
from raah.days import start_of
from raah.stats import engine
from raah.stats.query import Period, Query

# A site that deploys many times a day would otherwise bury its chart.
MAX_RELEASES = 30


@dataclass(frozen=True)
class Marker:
    at: datetime
    label: str
    kind: Literal["release", "note"] = "release"


def note_markers(state: State) -> list[Marker]:
    """Notes are the team's own, so a share link shows none."""
    if state.request.access.is_shared:
        return []
    dates = state.dates
    notes = state.project.notes.filter(day__range=(dates.first_day, dates.last_day))
    return [Marker(max(dates.start, start_of(note.day, dates.zone)), note.text, "note") for note in notes]


def release_markers(state: State, time: str) -> list[Marker]:
    """Where each release is first seen, unless it was in use in the month before. Filters do not move them."""
    dates = state.dates

    def seen(period: Period, *dimensions: str) -> list[dict]:
        rows = engine.run(Query(state.project, period, ["pageviews"], dimensions, limit=10_000)).rows
        return [row for row in rows if row["release"] is not None and row["pageviews"]]

    first_seen = {row["release"]: row[time] for row in reversed(seen(dates.period, time, "release"))}
    if not first_seen:
        return []
    before = Dates(start_of(dates.first_day - 30 * DAY, dates.zone), dates.start, dates.zone)
    old = {row["release"] for row in seen(before.period, "release")}
    markers = [
        Marker(max(dates.start, bucket_start(bucket, dates.zone)), f"Release {release}")
        for release, bucket in first_seen.items()
        if release not in old
    ]
    return sorted(markers, key=lambda marker: marker.at)[-MAX_RELEASES:]
