from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from alerts import editing
from alerts.availability import Tally, note_health, stretches_of, tallies
from alerts.charts import bars
from alerts.uptime.probe import Result
from alerts.uptime.results import record

START, HOUR = datetime(2026, 3, 10, 12, tzinfo=UTC), timedelta(hours=1)


def tally(monitor, start, end):
    return tallies(stretches_of([monitor], start, end)[monitor], [start, end])[0]


def test_time_without_checks_is_no_data(make_monitor, check, clock):
    monitor = make_monitor(interval_seconds=1800)
    check(monitor, "." * 20 + "xx")
    clock.shift(5 * HOUR)
    check(monitor, "." * 16)
    day = tally(monitor, START, START + 24 * HOUR)
    assert (day.uptime_text, day.good, day.bad, day.no_data) == ("94.74%", 18 * 3600, 3600, 5 * 3600)
    hours = tallies(stretches_of([monitor], START, day.end)[monitor], [START + HOUR * count for count in range(25)])
    drawn = bars(hours, "")
    assert (drawn.count(": no data"), drawn.count('class="good"'), drawn.count('class="bad"')) == (5, 18, 1)
    assert "no data 5 h" in bars([day], "")


def test_a_new_or_paused_monitor_has_no_data(make_monitor, check, clock):
    monitor = make_monitor()
    assert (tally(monitor, START - HOUR, START).uptime, tally(monitor, START - HOUR, START).uptime_text) == (
        None,
        "No data",
    )
    check(monitor, "..")
    monitor.paused = True
    editing.save(monitor)
    assert check(monitor, "..") == "unknown"
    assert tally(monitor, START, START + HOUR).good == 120
    assert tally(monitor, START + HOUR / 30, START + HOUR).uptime_text == "No data"


def test_a_duplicate_check_counts_once(make_monitor, clock):
    monitor = make_monitor(failures_to_alert=2)
    record([Result(monitor, timezone.now(), "HTTP 500")] * 2)
    monitor.refresh_from_db()
    assert (monitor.state, monitor.checks.count()) == ("unknown", 1)


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(-300, 300), st.sampled_from(["good", "bad", "maintenance", ""])), max_size=15))
def test_no_jump_of_the_clock_counts_time_twice(make_monitor, results):
    monitor, at, spoken_for = make_monitor(), START, set()
    for jump, health in results:
        at += timedelta(seconds=jump)
        note_health(monitor, health, at, timedelta(seconds=60))
        # A result speaks for its interval, and for half of another if the next one is late.
        spoken_for |= {at.timestamp() + second for second in range(90 if health else 0)}
    total = tally(monitor, START - 2 * HOUR, START + 2 * HOUR)
    assert total.good + total.bad + total.maintenance <= len(spoken_for)
    assert total.uptime is None or 0 <= total.uptime <= 100


@pytest.mark.parametrize(
    ("bad", "text"), [(0, "100%"), (60, "99.9992%"), (0.001, "99.999999%"), (7776, "99.90%"), (7776000, "0.00%")]
)
def test_a_failure_is_never_rounded_away(bad, text):
    assert Tally(START, START + timedelta(90), good=90 * 86400 - bad, bad=bad).uptime_text == text
