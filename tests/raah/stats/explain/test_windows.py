from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from raah.stats.explain.windows import BEFORE, NOW, Windows, parse_baseline
from raah.stats.query import InvalidQuery, Period

LATER = datetime(2030, 1, 1, tzinfo=UTC)


def utc(day, hour):
    return datetime(2026, 3, day, hour, tzinfo=UTC)


def test_the_baseline_of_a_short_day_is_a_whole_day():
    windows = Windows.of(Period(date(2026, 3, 29), date(2026, 3, 29)), None, "Europe/Berlin", LATER)
    assert (windows.periods[BEFORE], windows.scale) == (Period(utc(27, 23), utc(28, 23)), 1)


def test_a_morning_is_compared_with_a_morning():
    windows = Windows.of(Period(date(2026, 3, 10), date(2026, 3, 10)), None, "UTC", utc(10, 9))
    assert windows.periods[:2] == [Period(utc(9, 0), utc(9, 9)), Period(utc(10, 0), utc(10, 9))]


@pytest.mark.parametrize(("hours", "cycle"), [(2, "day"), (24, "week"), (24 * 7, None)])
def test_the_cycle_holds_both_periods(hours, cycle):
    assert Windows.of(Period(utc(10, 0), utc(10, 0) + timedelta(hours=hours)), None, "UTC", LATER).cycle == cycle


def test_refuses_a_baseline_that_overlaps_or_is_half_given():
    with pytest.raises(InvalidQuery, match="overlap"):
        Windows.of(Period(utc(10, 0), utc(10, 4)), Period(utc(9, 0), utc(10, 1)), "UTC", LATER)
    with pytest.raises(InvalidQuery, match="both"):
        parse_baseline("2026-03-01", None)
    with pytest.raises(InvalidQuery, match="baseline_to must be a date"):
        parse_baseline("2026-03-01", "soon")


@given(st.integers(0, 72 * 60), st.integers(1, 9000), st.integers(-100, 9000))
def test_no_window_is_empty_around_a_change_of_the_clocks(offset, minutes, elapsed):
    start = utc(28, 0) + timedelta(minutes=offset)
    period = Period(start, start + timedelta(minutes=minutes))
    periods = Windows.of(period, None, "Europe/Berlin", start + timedelta(minutes=elapsed)).periods
    assert all(one.start < one.end for one in periods)
    assert periods[BEFORE].end <= periods[NOW].start
