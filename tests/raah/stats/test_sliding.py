from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from raah.stats import engine
from raah.stats.query import Period, Query
from raah.stats.sliding import sliding
from tests.support.traffic import PAGEVIEW, line, load, request, vital


def test_each_window_is_what_a_query_of_it_gives(store, project):
    random, start = Random(1), datetime(2026, 3, 10, 23, 30, tzinfo=UTC)
    load(project, [
        line(start + timedelta(seconds=30 * random.randrange(100)), "/", PAGEVIEW, vital("LCP", random.randrange(5000)),
             request("https://example.com/api", 50, status=random.choice([200, 500])), who=random.randrange(20))
        for _ in range(150)
    ])  # fmt: skip
    names, window = ["visitors", "bounce_rate", "lcp_p75", "error_rate"], timedelta(minutes=10)
    found = sliding(Query(project, Period(start, start + timedelta(minutes=70)), names), window, 2)
    assert list(found) == [start + timedelta(minutes=5 * step) for step in range(1, 15)]
    for end, row in found.items():
        assert row == pytest.approx(engine.run(Query(project, Period(end - window, end), names)).rows[0]), end
