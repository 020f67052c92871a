import re

import pytest

from tests.support.pages import link_to, table_of, text_of, url_of
from tests.support.traffic import IPHONE, PAGEVIEW, custom, line, load


@pytest.fixture(autouse=True)
def _traffic(project, store):
    load(project, [
        line("10:00", "/"), line("10:01", "/pay", PAGEVIEW, custom("Buy")),
        line("11:00", "/", agent=IPHONE), line("12:00", "/", who=1),
    ])  # fmt: skip


def listed(visits):
    return [" ".join(row) for row in table_of(visits, "visits")]


def test_paths_lead_from_the_top_page_to_their_visits(member, project):
    page = member.get(url_of("journeys", project))
    assert table_of(page, "paths") == [
        ["/ → Left the site", "2", "66.7%"],
        ["/ → /pay → Buy → Left the site", "1", "33.3%"],
    ]
    visits = member.get(link_to(page, "/ → Left the site"), follow=True)
    assert [re.search(r"\d\d:\d\d", row)[0] for row in listed(visits)] == ["12:00", "11:00"]


def test_looking_back_from_an_event(member, project):
    page = member.get(url_of("journeys", project, query={"start": "Buy", "direction": "before"}))
    assert table_of(page, "paths") == [["Entered the site → / → /pay → Buy", "1", "100%"]]
    assert len(listed(member.get(link_to(page, "Entered the site → / → /pay → Buy"), follow=True))) == 1
    nobody = member.get(url_of("journey_visits", project, query={"start": "/", "step2": "/x"}), follow=True)
    assert "No visit in this period took the path / → … → /x." in text_of(nobody)
    assert "No visit came by “/none”" in text_of(member.get(url_of("journeys", project, query={"start": "/none"})))


def test_no_single_visit_is_listed_when_timelines_are_off(member, project):
    project.privacy_choices = {"visit_timelines": False}
    project.save()
    assert "journeys/visits" not in member.get(url_of("journeys", project)).text
    assert member.get(url_of("journey_visits", project)).status_code == 403
