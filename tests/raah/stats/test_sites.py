from datetime import UTC, datetime

import time_machine

from raah.stats.sites import SiteSummary, site_summaries
from raah.store import summaries
from tests.support.traffic import PAGEVIEW, error, line, load, vital


@time_machine.travel(datetime(2026, 3, 11, 20, tzinfo=UTC))
def test_each_site_has_its_own_days_and_figures(store, make_project):
    west, east, empty = make_project(), make_project(timezone="Asia/Tokyo"), make_project()
    for project in (west, east):
        today = [line("2026-03-11T19:00:00Z", who=who) for who in range(2)]
        load(
            project,
            [line("2026-03-09T10:00:00Z"), line("10:00", "/", PAGEVIEW, vital("LCP", 1000), error("boom")), *today],
        )
    expected = {
        west.pk: SiteSummary([1, 1, 2], 4, 4, 1, 1000),
        east.pk: SiteSummary([1, 0, 2], 3, 3, 1, 1000),
        empty.pk: SiteSummary([0, 0, 0]),
    }
    assert site_summaries([west, east, empty], 3) == expected
    summaries.summarise_due()
    assert site_summaries([west, east, empty], 3) == expected
