"""Imported totals leave some counts unknown, which every report must be able to show."""

import json

import pytest
from django.urls import reverse

from raah.projects.models import Role
from tests.support.exports import run_import
from tests.support.people import client_as
from tests.support.traffic import PAGEVIEW, custom, line, load

pytestmark = pytest.mark.usefixtures("store")

GOALS = [("event", "Signup"), ("page", "/café")]
PERIOD = {"from": "2026-03-09", "to": "2026-03-15"}
GOOGLE = {"filter": json.dumps(["source", "is", ["Google"]])}


@pytest.fixture
def show(project, plausible_zip):
    run_import(project, plausible_zip)
    load(project, [line("2026-03-14T10:00:00Z", "/", PAGEVIEW, custom("Signup"), referrer="https://google.com/")])
    client = client_as(project, Role.VIEWER)

    def show(name, query, **arguments):
        answer = client.get(reverse(name, kwargs={"project_id": project.public_id} | arguments), PERIOD | query)
        assert answer.status_code == 200
        return answer.text

    return show


def test_reports_show_imported_days_or_say_that_they_cannot(project, show):
    goals = [project.goals.create(name=value, kind=kind, value=value) for kind, value in GOALS]
    overview = show("overview", {})
    assert ("1,007" in overview, "These figures leave out" in overview) == (True, False)
    assert "These figures leave out 2 days" in show("overview", GOOGLE)
    for query in ({}, GOOGLE, {"from": "2026-03-12", "to": "2026-03-14"}):
        for name in ("overview", "campaigns", "goals"):
            show(name, query)
        for dimension in ("source", "page", "country"):
            show("report", query, dimension=dimension)
        for goal in goals:
            show("goal", query, pk=goal.pk)
