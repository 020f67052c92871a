from datetime import UTC, date, datetime

import numpy as np
import pytest

from benchmarks.planted.incidents import START
from benchmarks.planted.rows import DAY_MS, HOUR_MS, Texts, pick, store
from benchmarks.planted.scoring import Score, incidents
from raah.stats.explain import explain
from raah.stats.parse import parse_filters
from raah.stats.query import Period
from raah.store.tables import ACTIONS, ERRORS
from tests.support import traffic
from tests.support.planted import ENDPOINTS, TODAY, Site

pytestmark = pytest.mark.usefixtures("store")
CART, SEARCH, _ = ENDPOINTS


def segments(found):
    return [cause.segment for cause in found.causes]


def p95(site, factor, **options):
    site.store_calls(duration=site.timings(factor))
    return explain(site.project, "duration_p95", TODAY, **options)


@pytest.fixture
def site(project):
    return Site(project).calling()


def test_names_a_pair_and_the_phase_that_grew(site):
    slow = site.today(isp="Beta", endpoint=CART)
    wait, dns = site.timings(), site.timings(0.1) + 900 * slow
    site.store_calls(duration=wait + dns, ttfb=wait, dns=dns)
    found = explain(site.project, "duration_p95", TODAY)
    (cause,) = found.causes
    assert (cause.segment, cause.kind, cause.phase.name) == ({"endpoint": CART, "isp": "Beta"}, "change", "dns")
    assert cause.share > 95
    assert cause.visits == slow.sum()
    assert cause.value == pytest.approx(np.percentile((wait + dns)[slow], 95), rel=0.02)
    assert (found.baseline, found.value) == tuple(
        traffic.total(site.project, "duration_p95", period=Period(day, day)) for day in (date(2026, 3, 9), TODAY.start)
    )
    assert f"of that is {CART} on Beta, which rose from" in cause.sentence
    assert "the DNS look-up" in cause.sentence


def test_finds_two_causes_that_share_a_value(site):
    slow = site.today(isp="Beta", endpoint=CART) | site.today(isp="Gamma", endpoint=CART)
    found = p95(site, 1 + 4 * slow)
    assert sorted(cause.segment["isp"] for cause in found.causes) == ["Beta", "Gamma"]
    assert [cause.share for cause in found.causes] == [pytest.approx(50, abs=12)] * 2


def test_one_cause_has_one_name(site):
    site.rows["country"] = Texts(["SE", "DE", "DE", "US", "US"], site.rows["isp"].codes)
    (cause,) = p95(site, 1 + 3 * site.today(isp="Alpha")).causes
    assert (cause.segment, cause.aliases) == ({"isp": "Alpha"}, [{"country": "SE"}])


def test_prefers_a_country_to_a_list_of_its_networks(site):
    site.rows["country"] = Texts(["SE", "DE", "DE", "US", "US"], site.rows["isp"].codes)
    assert segments(p95(site, 1 + 3 * site.today(country="DE"))) == [{"country": "DE"}]


def test_explains_a_recovery(site):
    found = p95(site, 1 + 4 * (site.where(browser="Safari") & ~site.today()))
    assert segments(found) == [{"browser": "Safari"}]
    assert "fell" in found.summary


def test_sees_a_few_time_outs_that_hardly_move_the_typical_call(site):
    site.store_calls(duration=np.where(site.today(endpoint=CART) & site.chance(0.05), 30_000, site.timings()))
    assert segments(explain(site.project, "duration_p99", TODAY)) == [{"endpoint": CART}]


def test_tells_a_shift_of_traffic_from_a_slowdown(site):
    visit_is_kept = np.repeat(site.rng.random(len(site) // 3) < 0.1, 3)
    site.keep(~site.where(isp="Beta") | site.today() | visit_is_kept)
    (cause,) = p95(site, 1 + 3 * site.where(isp="Beta")).causes
    assert (cause.segment, cause.kind) == ({"isp": "Beta"}, "mix")
    assert (cause.baseline_traffic, cause.traffic) == (pytest.approx(2.4, abs=1.5), pytest.approx(20, abs=3))
    assert "a shift of traffic toward Beta" in cause.sentence


@pytest.mark.parametrize(("factor", "verdict"), [(1, "noise"), (1.6, "everywhere")])
def test_blames_no_one_for_noise_or_for_a_change_in_everything(site, factor, verdict):
    # Nearly all slow calls are the search's, before and after.
    found = p95(site, (1 + 3 * site.where(endpoint=SEARCH)) * np.where(site.today(), factor, 1))
    assert (found.verdict, found.causes) == (verdict, [])
    assert verdict in found.summary


def test_one_visitor_is_one_observation(site):
    site.keep(np.r_[np.arange(len(site)), np.zeros(600, dtype=int)])
    found = p95(site, np.where(site.rows["visit"] == site.rows["visit"][0], 20, 1))
    assert found.value > 5 * found.baseline
    assert (found.verdict, found.causes) == ("noise", [])


@pytest.mark.parametrize(
    ("fault", "named"),
    [({"release": "2"}, False), ({"release": "2", "browser": "Safari"}, False), ({"isp": "Beta"}, True)],
)
def test_a_new_release_is_blamed_only_for_its_own_faults(site, fault, named):
    site.rows["release"] = Texts(["1", "2"], site.today() * (site.rows["visit"] >> 6 & 1))
    found = p95(site, 1 + 3 * site.today(**fault))
    assert (segments(found), found.new_releases) == ([fault], ["2"])
    assert ("Release 2 went out" in found.summary) == named


def test_a_release_that_reached_everyone_is_mentioned(site):
    site.rows["release"] = Texts(["1", "2"], site.today().astype(int))
    found = p95(site, 1 + site.today())
    assert (found.verdict, found.new_releases) == ("everywhere", ["2"])


def test_explains_a_rate_that_was_zero(site):
    site.store_calls(status=np.where(site.today(isp="Beta", endpoint=CART) & site.chance(0.6), 503, 200))
    found = explain(site.project, "error_rate", TODAY)
    assert (found.baseline, segments(found)) == (0, [{"endpoint": CART, "isp": "Beta"}])


def test_explains_errors_where_there_were_none(project):
    site = Site(project)
    site.store_views()
    store(project, ERRORS, pick(site.rows, site.today(browser="Safari") & site.chance(0.4)), occurrences="2")
    assert segments(explain(project, "errors", TODAY)) == [{"browser": "Safari"}]


@pytest.mark.parametrize("seed", range(6))
def test_a_handful_of_errors_before_makes_no_segment_look_new(project, seed):
    site = Site(project, seed=seed)
    site.store_views()
    store(project, ERRORS, pick(site.rows, site.chance(np.where(site.today(), 0.025, 0.003))), occurrences="1")
    assert segments(explain(project, "errors", TODAY)) == []


@pytest.mark.parametrize("metric", ["visitors", "visits", "pageviews"])
def test_explains_lost_traffic(project, metric):
    site = Site(project)
    site.keep(~site.today(isp="Beta"))
    site.store_views()
    (cause,) = explain(project, metric, TODAY).causes
    assert (cause.segment, cause.kind, cause.value) == ({"isp": "Beta"}, "volume", 0)


def test_explains_a_conversion_rate(project):
    site = Site(project, visits=3000)
    site.store_views()
    buys = pick(site.rows, site.chance(np.where(site.today(browser="Safari"), 0.03, 0.3)))
    store(project, ACTIONS, buys, custom="true", event="'Buy'", position="2")
    found = explain(project, "conversion_rate", TODAY, parse_filters([["event", "is", ["Buy"]]]))
    assert segments(found) == [{"browser": "Safari"}]


@pytest.mark.parametrize(("days", "verdict"), [((0, 1), "usual"), ((0,), "causes")])
def test_a_country_that_wakes_up_each_day_is_no_cause(project, days, verdict):
    site = Site(project, visits=12_000, country=["JP", "US", "DE"])
    hour, ago = site.rows["time"] % DAY_MS // HOUR_MS, (START + DAY_MS - 1 - site.rows["time"]) // DAY_MS
    site.keep(~site.where(country="JP") | site.chance(0.1) | (hour >= 12) & np.isin(ago, days))
    site.store_views()
    found = explain(project, "pageviews", Period(*(datetime(2026, 3, 10, at, tzinfo=UTC) for at in (12, 16))))
    assert (found.verdict, found.cycle) == (verdict, "day")
    assert segments(found) == [{"country": "JP"}] * (verdict == "causes")


def test_a_longer_baseline_is_scaled(project):
    Site(project, visits=500, days=5).store_views()
    found = explain(project, "pageviews", TODAY, baseline=Period(date(2026, 3, 6), date(2026, 3, 9)))
    assert (found.baseline, found.value, found.verdict) == (500, 500, "noise")


def test_searches_within_the_filters(site):
    slow = site.today(isp="Beta", endpoint=CART) | site.today(browser="Safari", endpoint=SEARCH)
    found = p95(site, 1 + 4 * slow, filters=parse_filters([["endpoint", "is", [CART]]]))
    assert segments(found) == [{"isp": "Beta"}]


@pytest.mark.parametrize("metric", ["duration_p95", "requests"])
def test_says_when_there_is_nothing_to_compare(project, metric):
    site = Site(project, days=1).calling()
    site.store_calls(duration=site.timings())
    found = explain(project, metric, TODAY)
    assert (found.verdict, found.causes) == ("no_data", [])
    assert "no data in the baseline" in found.summary


def test_every_shape_of_metric_can_be_explained(project):
    def events(bad):
        size = 20 if bad else 1
        phases = dict.fromkeys(("dns", "tcp", "tls", "ttfb", "download"), 10 * size)
        call = traffic.request(
            "https://api.example.com/a", 100 * size, status=500 if bad else 200, bytes=size, **phases
        )
        yield from (traffic.PAGEVIEW, call, {"type": "engagement", "ms": 1000 * size, "scroll": 4 * size})
        yield from (traffic.vital("LCP", 400 * size, parts={"ttfb": size}), traffic.vital("CLS", 0.02 * size))
        yield {"type": "blocking", "url": "https://cdn.example.net/a.js", "ms": 60 * size}
        if bad:
            yield from (traffic.error("Broken"), traffic.custom("Buy") | {"revenue": {"amount": 5, "currency": "EUR"}})

    agents = (traffic.CHROME, traffic.FIREFOX)
    traffic.load(
        project,
        [
            traffic.line(
                f"2026-03-{day:02}T12:00:00Z", "/", *events(day == 10 and who % 2), who=who, agent=agents[who % 2]
            )
            for day in (9, 10)
            for who in range(200)
        ],
    )
    moved = "bounce_rate engaged_time scroll_depth events revenue lcp_p75 lcp_good lcp_ttfb_avg lcp_slow_views cls_p75"
    moved += " bytes phase_dns_p95 blocking_time error_visits"
    for metric in moved.split():
        filters = parse_filters([["currency", "is", ["EUR"]]] * (metric == "revenue"))
        assert segments(explain(project, metric, TODAY, filters)) == [{"browser": "Firefox"}], metric


def test_is_right_on_the_benchmarks_kinds_of_case(make_project):
    score = Score()
    for incident in incidents(first_seed=1, count=6):
        incident.store(project := make_project())
        score.add(incident, segments(explain(project, incident.metric, incident.period)))
    assert (score.f1, score.cases_without) == (1, 2)
