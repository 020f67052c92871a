from datetime import UTC, date, datetime, timedelta

import pytest

from raah.stats.query import InvalidQuery, Period
from raah.store import summaries
from tests.support.traffic import by, line, load, total

pytestmark = pytest.mark.usefixtures("store")


def day(text):
    return Period(date.fromisoformat(text), date.fromisoformat(text))


def every_quarter_hour_around(text):
    start = datetime.fromisoformat(text).replace(tzinfo=UTC) - timedelta(days=1)
    return [line(start + timedelta(minutes=15 * step), who=step) for step in range(3 * 96)]


@pytest.mark.parametrize(
    ("zone", "when", "hours", "first"),
    [
        ("Europe/Berlin", "2026-03-29", 23, "2026-03-29T00:00:00+01:00"),
        ("Europe/Berlin", "2026-10-25", 25, "2026-10-25T00:00:00+02:00"),
        ("Asia/Kathmandu", "2026-03-10", 24, "2026-03-10T00:00:00+05:45"),
        ("America/Santiago", "2026-09-06", 23, "2026-09-06T01:00:00-03:00"),
        ("America/Havana", "2026-11-01", 25, "2026-11-01T00:00:00-04:00"),
    ],
)
def test_a_days_hours_follow_the_local_clock_and_add_up(make_project, zone, when, hours, first):
    project = make_project(timezone=zone)
    load(project, every_quarter_hour_around(when))
    buckets = by(project, "time:hour", period=day(when))
    assert (next(iter(buckets)), list(buckets.values())) == (first, [4] * hours)
    assert total(project, "pageviews", period=day(when)) == 4 * hours


def test_a_clock_that_moves_by_half_an_hour_loses_nothing(make_project):
    project = make_project(timezone="Australia/Lord_Howe")
    load(project, every_quarter_hour_around("2026-10-04"))
    buckets = by(project, "time:hour", period=day("2026-10-04"))
    assert (sum(buckets.values()), 0 in buckets.values()) == (94, False)


def test_a_minute_apart_can_be_different_days_in_every_report(make_project):
    project = make_project(timezone="Asia/Kolkata")
    load(project, [line("2026-05-31T18:29:00Z"), line("2026-05-31T18:30:00Z")])
    both = Period(date(2026, 5, 31), date(2026, 6, 1))
    for _ in ("raw", "summarised"):
        assert by(project, "time:day", "visitors", period=both) == {"2026-05-31": 1, "2026-06-01": 1}
        assert by(project, "time:week", "visitors", period=both) == {"2026-05-25": 1, "2026-06-01": 1}
        assert by(project, "time:month", "visitors", period=both) == {"2026-05-01": 1, "2026-06-01": 1}
        summaries.summarise(project)


def test_stored_days_stay_when_the_zone_changes(project):
    load(project, [line("23:30")])
    project.timezone = "Asia/Tokyo"
    assert total(project, "pageviews", period=day("2026-03-10")) == 1


def test_too_many_buckets_are_refused(project):
    with pytest.raises(InvalidQuery, match="longer unit"):
        by(project, "time:minute")


def test_a_period_cannot_run_backwards(project):
    with pytest.raises(InvalidQuery, match="before from"):
        total(project, "visits", period=Period(date(2026, 3, 2), date(2026, 3, 1)))


def test_a_week_by_the_minute_has_every_bucket(project):
    load(project, [line("2026-03-15T23:59:00Z")])
    minutes = by(project, "time:minute", period=Period(date(2026, 3, 9), date(2026, 3, 15)))
    assert (len(minutes), minutes["2026-03-15T23:59:00+00:00"]) == (7 * 24 * 60, 1)
