import random
from collections import Counter
from fnmatch import fnmatchcase

import pytest

from raah.stats import funnels
from raah.stats.funnels import FunnelQuery, count, experience, parse_steps
from raah.stats.parse import parse_filters
from raah.stats.query import InvalidQuery
from raah.store.models import StoredDay
from tests.support.traffic import ALL_TIME, DAY, PAGEVIEW, custom, error, line, load, request, vital
from tests.support.walks import load_walks

pytestmark = pytest.mark.usefixtures("store")

CART, PAY, BUY = ["page", "is", ["/cart"]], ["page", "is", ["/pay"]], ["event", "is", ["Buy"]]


def funnel(project, *steps, filters=()):
    return FunnelQuery(project, ALL_TIME, parse_steps(list(steps)), parse_filters(filters))


def depth(actions, steps):
    reached = 0
    for page, event in actions:
        if reached < len(steps):
            dimension, _, patterns = steps[reached]
            value = page if dimension == "page" else event
            reached += value is not None and any(fnmatchcase(value, pattern) for pattern in patterns)
    return reached


def test_random_funnels_agree_with_a_plain_reading(project):
    walks, rng = load_walks(project, seed=1), random.Random(2)
    choices = [["page", "is", [f"/{page}"]] for page in "abc"]
    choices += [BUY, ["event", "is", ["Buy", "Join"]], ["page", "matches", ["/*"]]]
    for _ in range(15):
        steps = rng.choices(choices, k=rng.randint(2, 8))
        reached = Counter((device, step) for device, actions in walks for step in range(depth(actions, steps)))
        expected = {device: [reached[device, step] for step in range(len(steps))] for device in ("Desktop", "Mobile")}
        assert {row["device"]: row["visits"] for row in count(funnel(project, *steps), "device").rows} == expected
        mobile = funnel(project, *steps, filters=[["device", "is", ["Mobile"]]])
        assert count(mobile).rows == [{"visits": expected["Mobile"]}]


def test_steps_of_two_visits_do_not_add_up(project):
    load(project, [line("10:00", "/cart"), line("10:31", "/pay")])
    assert count(funnel(project, CART, PAY)).rows == [{"visits": [1, 0]}]
    assert count(funnel(project, CART, PAY), "exit_page").rows == [{"exit_page": "/cart", "visits": [1, 0]}]
    assert count(funnel(project, CART, PAY), "country").rows == [{"country": None, "visits": [1, 0]}]


def test_no_traffic_gives_zeros_or_no_rows(project):
    assert count(funnel(project, CART, PAY)).rows == [{"visits": [0, 0]}]
    assert count(funnel(project, CART, PAY), "device").rows == []


def test_sealed_days_are_named(project):
    StoredDay.objects.create(project=project, table="actions", day=DAY, sealed=True)
    assert count(funnel(project, CART, PAY)).omitted_days == [DAY]


@pytest.mark.parametrize(
    ("steps", "dimension", "cause"),
    [
        ([CART], None, "2 to 8"),
        ([CART] * 9, None, "2 to 8"),
        ([CART, PAY], "page", "split by 'page'"),
        ([CART, ["status", "is", [500]]], None, "status"),
    ],
)
def test_a_bad_funnel_names_its_fault(project, steps, dimension, cause):
    with pytest.raises(InvalidQuery, match=cause):
        count(funnel(project, *steps), dimension)


def test_experience_is_that_of_the_step_s_own_page_view(project):
    failed, missing = (
        request("https://example.com/api", 10, status=503),
        request("https://example.com/api", 10, status=404),
    )
    load(project, [
        line("10:00", "/", PAGEVIEW, vital("LCP", 8000), error("elsewhere"), who=1),
        line("10:01", "/cart", PAGEVIEW, vital("LCP", 1000), missing, who=1),
        line("10:02", "/pay", PAGEVIEW, error("at pay"), custom("Buy"), who=1),
        line("10:00", "/cart", PAGEVIEW, vital("LCP", 4096), failed, failed, error("a"), error("b"), who=2),
        line("10:00", "/cart", who=3),
    ])  # fmt: skip
    found = experience(funnel(project, CART, PAY, BUY), entered=3)
    keys = ("step", "went_on", "visits", "lcp_p75", "lcp_samples", "failed_requests", "met_errors")
    assert [tuple(row[key] for key in keys) for row in found] == [
        (0, False, 2, 4096, 1, 50, 50),
        (0, True, 1, 1000, 1, 0, 0),
        (1, True, 1, None, 0, 0, 100),
    ]


def test_experience_samples_a_large_funnel(project, monkeypatch):
    load(project, [line("10:00", "/cart", PAGEVIEW, error("always"), who=who) for who in range(600)])
    monkeypatch.setattr(funnels, "SAMPLED_VISITS", 150)
    (row,) = experience(funnel(project, CART, PAY), entered=600)
    assert 75 < row["visits"] < 225  # seven standard deviations
    assert row["met_errors"] == 100
