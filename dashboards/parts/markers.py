"""What happened when, for a chart."""

from dataclasses import dataclass
from datetime import datetime
from operator import itemgetter
from typing import Literal

from dashboards.parts.dates import DAY, INTERVALS, bucket_start
from dashboards.parts.state import State
from raah.days import start_of
from raah.stats.catalog import MAX_ROWS
from raah.stats.query import Match, Period, Query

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

    def first_seen(period: Period, time: str, *filters: Match) -> dict[str, datetime]:
        rows = state.run(Query(state.project, period, ["pageviews"], [time, "release"], filters, limit=MAX_ROWS)).rows
        return {row["release"]: bucket_start(row[time], dates.zone) for row in reversed(rows) if row["pageviews"]}

    # Summaries tell the day, and only a finer chart must read that day's rows.
    named = Match("release", "is_not", (None,))
    month_before = dates.first_day - 30 * DAY
    if time in ("time:week", "time:month"):  # By day, the releases of years would outgrow one answer.
        old = first_seen(Period(month_before, dates.first_day - DAY), time, named)
        new = {name: at for name, at in first_seen(dates.period, time, named).items() if name not in old}
    else:
        days = first_seen(Period(month_before, dates.last_day), "time:day", named)
        new = {name: at for name, at in days.items() if at >= start_of(dates.first_day, dates.zone)}
    new = dict(sorted(new.items(), key=itemgetter(1))[-MAX_RELEASES:])
    if new and time in ("time:hour", "time:minute"):
        period = Period(*(dates.local(pick(new.values())).date() for pick in (min, max)))
        new = first_seen(period, time, Match("release", "is", tuple(new)))
        new = {name: at for name, at in new.items() if at + INTERVALS[time.removeprefix("time:")] > dates.start}
    return [Marker(max(dates.start, at), f"Release {name}") for name, at in sorted(new.items(), key=itemgetter(1))]
