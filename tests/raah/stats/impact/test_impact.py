from datetime import datetime, timedelta

import numpy as np
import pytest

from benchmarks.planted.rows import pick, store
from benchmarks.planted.shops import GOAL, make_shop
from raah.stats.impact import impact, lcp_bands, study
from raah.stats.impact.estimate import Estimate, surely_costly
from raah.stats.parse import parse_filter, parse_filters
from raah.stats.query import InvalidQuery
from raah.store.tables import ACTIONS, BLOCKING, ERRORS, REQUESTS, VIEWS
from tests.support import traffic
from tests.support.planted import TODAY, Site

pytestmark = pytest.mark.usefixtures("store")


@pytest.fixture
def site(project):
    site = Site(project, visits=12_000, days=1)
    site.rows["time"] -= (site.rows["time"] % 86_400_000 > 80_000_000) * 10_000_000
    site.store_views()
    return site


def happen(site, table, who, after=0, columns=None, **formulas):
    rows = site.rows | {"time": site.rows["time"] + after, "elapsed": 0 * site.rows["time"] + after} | (columns or {})
    store(site.project, table, pick(rows, who), **{"view": "1"} | formulas)


def buy(site, who, after=60_000):
    happen(site, ACTIONS, who, after, custom="true", event="'Buy'", position="9", amount="20", currency="'EUR'")


def fail(site, who, after=0, **formulas):
    happen(site, ERRORS, who, after, error_group="'abc'", occurrences="1", **formulas)


def load_in(site, slow):
    happen(site, VIEWS, site.chance(1), columns={"lcp": np.where(slow, 5000.0, 1200.0)})


def only_factor(site, **options):
    (factor,) = impact(site.project, TODAY, GOAL, **options).factors
    return factor


@pytest.mark.parametrize("cost", [0, 0.06])
def test_compares_phones_with_phones(site, cost):
    phone = site.where(device="Mobile")
    slow = site.chance(np.where(phone, 0.6, 0.1))
    load_in(site, slow)
    buy(site, site.chance(np.where(phone, 0.1, 0.3) - cost * slow))
    factor = only_factor(site)
    assert (factor.factor, factor.visits, factor.significant) == ("lcp", slow.sum(), bool(cost))
    assert factor.low < -100 * cost < factor.high < factor.low + 4
    assert factor.lost_conversions == max(0, round(-factor.effect * factor.visits / 100))
    assert factor.lost_revenue == {"EUR": 20 * factor.lost_conversions}


def test_finds_an_error_at_the_checkout_although_its_visits_convert_more_than_most(site):
    checks_out, broken = site.chance(0.15), site.chance(0.3)
    happen(site, ACTIONS, checks_out, 20_000, view="2", position="2", page="'/checkout'")
    fail(site, checks_out & broken, 20_500, view="2")
    buy(site, checks_out & site.chance(np.where(broken, 0.4, 0.8)))
    factor = only_factor(site)
    assert factor.significant
    assert factor.low < -40 < factor.high


def test_an_error_that_only_those_who_linger_meet_is_harmless(site):
    """Buyers are gone, or have bought, before it comes."""
    when = site.rng.integers(5000, 120_000, len(site))
    buys, meets = site.chance(0.3), site.chance(0.4)
    buy(site, buys, when)
    fail(site, meets, 70_000)
    factor = only_factor(site)
    assert factor.visits == (meets & ~(buys & (when <= 70_000))).sum()
    assert factor.low < 0 < factor.high


def test_a_slow_line_does_not_put_the_blame_for_loading_on_a_call(site):
    slow = site.chance(0.3)
    load_in(site, slow)
    timings = {"duration": np.where(site.chance(np.where(slow, 0.6, 0.05)), 2000.0, 100.0)}
    happen(site, REQUESTS, site.chance(1), 100, timings, kind="'api'", endpoint="'example.com/tips'")
    buy(site, site.chance(np.where(slow, 0.1, 0.3)))
    assert [(one.factor, one.significant) for one in impact(site.project, TODAY, GOAL).factors] == [
        ("lcp", True),
        ("endpoint", False),
    ]


def test_nothing_after_the_conversion_counts(site):
    buys = site.chance(0.3)
    buy(site, buys)
    happen(site, ACTIONS, buys, 59_900, view="2", position="2", page="'/thanks'")
    happen(site, VIEWS, buys, 59_900, view="2", lcp="9000")
    fail(site, buys, 61_000, view="2")
    assert impact(site.project, TODAY, GOAL).factors == []


def test_a_failed_call_is_compared_with_the_same_call_going_well(site):
    calls, fails = site.chance(0.2), site.chance(0.3)
    status = {"status": np.where(fails, 503, 200)}
    happen(site, REQUESTS, calls, 59_900, status, kind="'api'", endpoint="'example.com/pay'", duration="90")
    buy(site, calls & ~fails)
    factor = only_factor(site)
    assert (factor.factor, factor.value, factor.effect) == ("endpoint", "example.com/pay", pytest.approx(-100))


def test_a_script_is_judged_within_the_browsers_that_report_it(site):
    chrome = site.where(browser="Chrome")
    for host in ("chat.example.net", "static.example.com"):
        happen(site, BLOCKING, chrome & site.chance(0.5), host=f"'{host}'", blocked="400")
    buy(site, site.chance(np.where(chrome, 0.1, 0.4)))
    factor = only_factor(site)
    assert (factor.value, factor.significant) == ("chat.example.net", False)


@pytest.mark.parametrize("chance", [0.001, 1])
def test_says_not_enough_data_for_what_hardly_anyone_or_everyone_meets(site, chance):
    fail(site, site.chance(chance))
    buy(site, site.chance(0.2))
    factor = only_factor(site)
    assert (factor.enough_data, factor.significant, factor.effect, factor.lost_conversions) == (
        False,
        False,
        None,
        None,
    )


def test_filters_select_visits(site):
    slow = site.chance(0.3)
    load_in(site, slow)
    buy(site, site.chance(0.3))
    filters = parse_filters([["device", "is", ["Mobile"]], ["page", "is_not", ["/docs"]]])
    assert (
        only_factor(site, filters=filters).visits
        == (slow & site.where(device="Mobile") & ~site.where(page="/docs")).sum()
    )


def test_a_sample_stands_for_everyone(site, monkeypatch):
    slow = site.chance(0.3)
    load_in(site, slow)
    buy(site, bought := site.chance(np.where(slow, 0.1, 0.3)))
    monkeypatch.setattr(study, "MAX_ROWS", 9000)
    found = impact(site.project, TODAY, GOAL)
    assert (found.visits, found.conversions, found.sampled) == (len(site), bought.sum(), pytest.approx(33, abs=1))
    assert found.factors[0].visits == pytest.approx(slow.sum(), rel=0.08)
    assert found.factors[0].low < -20 < found.factors[0].high


def test_ranks_the_harms_of_a_whole_shop(project):
    harms = [("error", "checkout"), ("script", "chat.example.net")]
    shop = make_shop(seed=1, harms=harms, visits=30_000, days=7)
    shop.store(project)
    first, second, *others = impact(project, shop.period, GOAL).factors
    assert {(one.factor, one.value) for one in (first, second) if one.significant} == set(harms)
    assert first.lost_conversions >= second.lost_conversions
    assert not any(one.significant for one in others)


def test_reads_what_ingest_wrote(project):
    lines = []
    for who in range(300):
        start, broken = datetime.fromisoformat("2026-03-10T10:00:00Z"), who % 3 == 0
        events = [
            traffic.PAGEVIEW,
            traffic.vital("LCP", 5000 if broken else 900),
            *[traffic.error("Broken")] * (who % 2 == 0),
        ]
        lines.append(traffic.line(start, "/", *events, who=who))
        if not broken and who % 2:
            lines.append(traffic.line(start + timedelta(minutes=1), "/thanks", who=who))
    traffic.load(project, lines)
    goal = parse_filter(["page", "is", ["/thanks"]])
    found = impact(project, TODAY, goal)
    assert [(one.factor, one.effect, one.lost_conversions) for one in found.factors] == [
        ("error", pytest.approx(-200 / 3), 100),
        ("lcp", -50, 50),
    ]
    bands = [tuple(vars(band).values()) for band in lcp_bands(project, TODAY, goal) if band.visits]
    assert bands == [(None, 1000, 200, 50, 50), (4000, 6000, 100, 0, 100)]


def test_an_empty_project_has_no_factors(project):
    assert (impact(project, TODAY, GOAL).factors, lcp_bands(project, TODAY, GOAL)) == ([], [])


@pytest.mark.parametrize(
    "goal", [["country", "is", ["SE"]], ["did_not", ["page", "is", ["/"]]], ["status", "is", [200]]]
)
def test_a_goal_must_be_an_action(project, goal):
    with pytest.raises(InvalidQuery, match=r"goal must pick an action|no dimension status"):
        impact(project, TODAY, parse_filter(goal))


def test_more_factors_ask_for_more_evidence():
    fair, nothing = Estimate(0.1, -0.022, 0.01), Estimate(0.1, 0, 0.01)
    assert surely_costly([fair, None]) == [True, False]
    assert surely_costly([fair, nothing, nothing]) == [False] * 3
    assert surely_costly([Estimate(0.1, 0.09, 0.01)]) == [False]
