import random
from bisect import bisect_left
from collections import Counter

import pytest

from raah.stats.distribution import histogram
from raah.stats.parse import parse_filters
from raah.store import summaries
from tests.support.traffic import ALL_TIME, PAGEVIEW, line, load, vital

pytestmark = pytest.mark.usefixtures("store")

EDGES = [500, 1000, 2500, 4000]


def shares(project, metric="lcp_p75", filters=(), edges=EDGES):
    return [row["share"] for row in histogram(project, ALL_TIME, parse_filters(filters), metric, edges).rows]


def test_shares_are_near_the_exact_ones_from_rows_and_from_summaries(project):
    chance = random.Random(1)
    values = [chance.lognormvariate(7.4, 0.8) for _ in range(1500)]
    load(project, [line(f"2026-03-1{n % 3}T10:00:00Z", "/", vital("LCP", value)) for n, value in enumerate(values)])
    exact = Counter(bisect_left(EDGES, value) for value in values)
    raw = shares(project)
    assert raw == pytest.approx([100 * exact[place] / len(values) for place in range(5)], abs=0.7)
    assert sum(raw) == pytest.approx(100)
    summaries.summarise(project)
    assert shares(project) == raw


def test_no_samples_give_no_bars_and_a_zero_is_a_sample(project):
    assert shares(project) == []
    load(project, [line("10:00", "/a", PAGEVIEW, vital("CLS", 0)), line("10:01", "/b", PAGEVIEW, vital("CLS", 0.3))])
    assert shares(project) == []
    assert shares(project, "cls_p75", edges=[0.1, 0.25]) == [50, 0, 50]
    assert shares(project, "cls_p75", [["page", "is", ["/a"]]], [0.1]) == [100, 0]
    assert shares(project, "cls_p75", [["page", "is", ["/none"]]]) == []
