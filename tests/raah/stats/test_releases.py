from datetime import date

import pytest

from raah.stats.query import Period
from raah.stats.releases import history
from raah.store import summaries
from tests.support.traffic import DAY, line, load

pytestmark = pytest.mark.usefixtures("store")


def test_releases_are_in_the_order_in_which_they_appeared(project):
    assert history(project, Period(DAY, DAY)) == []
    seen = [
        ("2026-01-05T09:00:00Z", "z-old"),
        ("2026-01-05T10:00:00Z", "a-old"),
        ("09:00", "f3"),
        ("10:00", "0b"),
        ("11:00", "c7"),
        ("12:00", "z-old"),  # a tab that was left open
        ("13:00", None),
        ("2026-03-11T09:00:00Z", "later"),
    ]
    load(project, [line(when, who=who, release=release) for who, (when, release) in enumerate(seen)])
    found = history(project, Period(DAY, DAY))
    assert [release.name for release in found] == ["c7", "0b", "f3", "a-old", "z-old"]
    assert found[-1][1:] == (date(2026, 1, 5), DAY)
    summaries.summarise(project)
    assert history(project, Period(DAY, DAY)) == found
