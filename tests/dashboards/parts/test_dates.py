from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dashboards.parts.dates import PRESETS, Dates, preset_dates
from raah.stats.parse import parse_period
from raah.stats.query import Period

ZONES = ["UTC", "Europe/Berlin", "Asia/Kathmandu", "America/Santiago", "Pacific/Kiritimati", "Australia/Lord_Howe"]


def between(start, end, zone="Europe/Berlin"):
    return Dates.of(parse_period(start, end), zone)


@pytest.mark.parametrize(
    ("period", "comparison", "expected"),
    [
        (("2026-03-30", "2026-04-05"), "previous", ("2026-03-23", "2026-03-29")),
        (("2026-03-01", "2026-03-31"), "previous", ("2026-02-01", "2026-02-28")),
        (("2026-01-01", "2026-12-31"), "previous", ("2025-01-01", "2025-12-31")),
        (("2028-02-01", "2028-02-29"), "year", ("2027-02-01", "2027-02-28")),
        (("2029-02-01", "2029-02-28"), "year", ("2028-02-01", "2028-02-29")),
        (("2028-02-29", "2028-02-29"), "year", ("2027-03-01", "2027-03-01")),
        (("2026-03-29T01:00Z", "2026-03-29T03:00Z"), "previous", ("2026-03-28T23:00Z", "2026-03-29T01:00Z")),
        (
            ("2026-03-29T12:00+02:00", "2026-03-29T13:00+02:00"),
            "year",
            ("2025-03-29T12:00+01:00", "2025-03-29T13:00+01:00"),
        ),
    ],
)
def test_the_earlier_period(period, comparison, expected):
    assert between(*period).earlier(comparison) == between(*expected)


def test_thirty_days_that_happen_to_be_a_month_are_compared_with_thirty_days():
    dates = preset_dates("30d", "UTC", datetime(2026, 4, 30, 12, tzinfo=UTC))
    assert dates.earlier("previous").period == Period(date(2026, 3, 2), date(2026, 3, 31))


def test_a_period_under_way_is_compared_up_to_the_same_time_of_day():
    now = datetime.fromisoformat("2026-03-30T09:30+02:00").astimezone(UTC)
    week = preset_dates("7d", "Europe/Berlin", now)
    assert week.earlier("previous").as_far_as(week, now) == between("2026-03-17", "2026-03-23T09:30+01:00")
    month = preset_dates("month", "Europe/Berlin", now)
    assert month.earlier("previous").as_far_as(month, now) == between("2026-02-01", "2026-02-28")


def test_midnights_become_dates_that_summaries_can_answer():
    assert between("2026-03-28T23:00Z", "2026-03-29T22:00Z").period == Period(date(2026, 3, 29), date(2026, 3, 29))


@given(
    st.sampled_from(list(PRESETS)),
    st.sampled_from(ZONES),
    st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
)
def test_every_preset_steps_without_a_gap_and_survives_its_url(name, zone, now):
    dates = preset_dates(name, zone, now)
    assert (dates.start <= now < dates.end) == (name not in ("yesterday", "last_month"))
    before = dates.step(-1)
    assert before.start < before.end == dates.start
    assert between(before.parameters["from"], before.parameters["to"], zone) == before
    assert dates.interval in dates.intervals
    cut = dates.earlier("year").as_far_as(dates, now)
    assert timedelta(0) < cut.end - cut.start <= dates.end - dates.start + timedelta(days=2)
