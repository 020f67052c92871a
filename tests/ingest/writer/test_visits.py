from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.writer.states import View
from raah.stats.query import Period
from tests.support.traffic import IPHONE, PAGEVIEW, by, custom, error, line, load, total, vital


def test_only_the_projects_own_midnight_ends_a_visit(arrive, make_project):
    project = make_project(timezone="America/New_York")
    arrive(project, line("2026-01-10T23:50:00Z"), line("2026-01-11T00:10:00Z"))
    assert total(project, "visitors visits visit_duration") == (1, 1, 1200)
    arrive(project, line("2026-01-11T04:55:00Z", who=1), line("2026-01-11T05:05:00Z", who=1))
    assert total(project, "visitors visits") == (3, 3)


@pytest.mark.parametrize(
    ("second", "visits", "bounce_rate"), [("10:30:00", 1, 0), ("10:30:00.001", 2, 100), ("10:31", 2, 100)]
)
def test_a_visit_ends_after_more_than_thirty_idle_minutes(arrive, project, second, visits, bounce_rate):
    arrive(project, line("10:00"), line(second))
    assert total(project, "visitors visits bounce_rate") == (1, visits, bounce_rate)


@pytest.mark.parametrize(
    ("event", "bounce_rate"), [(custom("Signup"), 0), (vital("LCP", 900), 100), (error("boom"), 100)]
)
def test_only_an_action_ends_a_bounce(arrive, project, event, bounce_rate):
    arrive(project, line("10:00", view="a"), line("10:01", "/", event, view="a", seq=1))
    assert total(project, "visits bounce_rate") == (1, bounce_rate)


def test_rates_are_merged_from_counts(arrive, project):
    arrive(project, line("10:00", agent=IPHONE), *(line("10:00", who=who) for who in (1, 2, 3, 2, 3)))
    assert by(project, "device", "bounce_rate") == pytest.approx({"Mobile": 100, "Desktop": 100 / 3})
    assert total(project, "bounce_rate") == 50


def test_rows_with_unknowns_add_up_to_the_total(arrive, project):
    arrive(project, *(line("10:00", who=who, language=["de", None][who % 2]) for who in range(8)))
    assert by(project, "language") == {"de": 4, None: 4}


def test_a_late_action_is_dated_no_earlier_than_its_visit(arrive, project):
    arrive(
        project, line("10:00", "/a"), line("10:05", "/b"), line("10:06", "/late", PAGEVIEW | {"age": 365 * 86_400_000})
    )
    assert by(project, "entry_page exit_page", "visits visit_duration") == {("/a", "/b"): (1, 300)}


def test_a_visit_keeps_its_source_across_a_payment_page(arrive, project):
    arrive(
        project, line("10:00", referrer="https://www.google.com/"), line("10:05", referrer="https://pay.example.net/")
    )
    assert by(project, "source", "visits pageviews") == {"Google": (1, 2)}


def test_a_custom_event_after_its_visit_opens_another(arrive, project):
    arrive(
        project,
        line("23:50", "/?ref=zine", view="a"),
        line("2026-03-11T00:01:00Z", "/", custom("Buy"), error("boom"), view="a", seq=1),
    )
    assert by(project, "source", "visits events errors") == {"zine": (1, 0, 1), "Direct": (1, 1, 0)}


def test_vitals_that_overtake_their_page_view_are_counted_once_and_join_it(arrive, project):
    arrive(project, line("23:59:59", "/", vital("CLS", 0.5), view="a", seq=2))
    assert by(project, "source", "cls_samples") == {None: 1}
    next_day = "2026-03-11T00:00:01Z"
    arrive(project, line(next_day, "/?ref=zine", view="a"), line(next_day, "/", vital("CLS", 0.125), view="a", seq=1))
    assert by(project, "source time:day", "cls_samples cls_p75") == {("zine", "2026-03-11"): (1, 0.5)}


def test_a_view_is_forgotten_after_a_day_even_within_one_batch(store, project):
    late = line("2026-03-11T10:00:01Z", "/", vital("LCP", 2000), view="a", seq=1)
    load(project, [line("10:00", "/", PAGEVIEW, vital("LCP", 1000), view="a"), late])
    assert by(project, "source", "lcp_p75") == {"Direct": 1000, None: 2000}


def test_a_request_sent_again_after_midnight_is_stored_once(arrive, project):
    sent = line("23:59:59", "/", PAGEVIEW, custom("Buy"), view="a")
    arrive(project, sent, sent | {"time": "2026-03-11T00:00:30Z"})
    assert total(project, "visitors pageviews events") == (1, 1, 1)
    assert total(project, "visits", period=Period(date(2026, 3, 11), date(2026, 3, 11))) == 0


@given(st.lists(st.integers(0, 40)))
def test_each_request_number_is_new_once(numbers):
    view = View(1, 0)
    assert [view.is_new(number) for number in numbers] == [
        number not in numbers[:at] for at, number in enumerate(numbers)
    ]


@pytest.mark.parametrize("is_live", [True, False])
def test_vitals_without_a_view_are_all_counted_though_they_come_at_one_instant(arrive, project, is_live):
    lines = [line("10:00", "/", vital(name, 100), view=None) for name in ("LCP", "INP", "LCP")]
    arrive(project, *lines) if is_live else load(project, lines)
    assert total(project, "lcp_samples inp_samples visits") == (2, 1, 0)
