import json
import re

import numpy as np
import pytest
from django.urls import reverse

from benchmarks.planted.rows import pick, store
from raah.store.tables import ACTIONS, BLOCKING, ERRORS, VIEWS
from tests.support.pages import text_of
from tests.support.people import client_as, key_client
from tests.support.planted import ENDPOINTS, Site

pytestmark = pytest.mark.usefixtures("store")
DAY = {"from": "2026-03-10", "to": "2026-03-10"}
MARKUP = "<b>Net</b>"


def page(project, name, **query):
    return client_as(project.team).get(reverse(name, kwargs={"project_id": project.public_id}), DAY | query)


def ask(project, endpoint, **fields):
    body = {"project": project.public_id, **DAY, **fields}
    return key_client(project, "read").post(f"/api/v1/{endpoint}", body, content_type="application/json")


@pytest.fixture
def incident(project):
    site = Site(project, isp=[MARKUP, "Beta", "Gamma", "Delta"]).calling()
    site.store_calls(duration=site.timings(1 + 5 * site.today(isp=MARKUP, endpoint=ENDPOINTS[0])))
    store(
        project,
        ERRORS,
        pick(site.rows, site.today(isp=MARKUP)),
        error_group="'abc'",
        error_message="'Cart is late'",
        occurrences="1",
    )
    return project


@pytest.fixture
def shop(project):
    site = Site(project, visits=3000, days=1)
    site.store_views(bounce=np.ones(len(site), dtype=int))
    blocked = site.chance(0.3)
    store(project, BLOCKING, pick(site.rows, blocked), view="1", host="'<i>chat</i>.example.net'", blocked="300")
    store(project, VIEWS, site.rows | {"lcp": np.where(site.chance(0.002), 5000.0, 1200.0)}, view="1")
    buys = pick(site.rows | {"time": site.rows["time"] + 5000}, site.chance(np.where(blocked, 0.1, 0.3)))
    store(project, ACTIONS, buys, custom="true", event="'Buy'", position="2", amount="10", currency="'EUR'")
    project.goals.create(name="Bought", value="Buy")
    return project


def test_the_explain_page_shows_the_cause_as_text(incident):
    html = page(incident, "explain", metric="duration_p95").text
    assert "Duration p95 rose from" in html
    assert f"of that is {ENDPOINTS[0]} on &lt;b&gt;Net&lt;/b&gt;, which rose" in html
    assert MARKUP not in html
    assert "Cart is late" in html

    elsewhere = page(incident, "explain", metric="duration_p95", filter=json.dumps(["endpoint", "is", [ENDPOINTS[1]]]))
    assert "of that is" not in elsewhere.text
    assert "no data in the baseline" in page(incident, "explain", metric="duration_p95", baseline="week").text


@pytest.mark.parametrize(
    ("query", "problem"), [({"metric": "speed"}, "no metric named"), ({"baseline_from": "2026-03-01"}, "Give both")]
)
def test_the_explain_page_names_a_mistake(project, query, problem):
    response = page(project, "explain", **query)
    assert (response.status_code, problem in response.text) == (400, True)


def test_the_explain_api(incident):
    found = ask(incident, "explain", metric="duration_p95").json()
    assert [cause["segment"] for cause in found["causes"]] == [{"endpoint": ENDPOINTS[0], "isp": MARKUP}]
    assert found["causes"][0]["value"] > found["value"] > found["baseline"]
    assert found["baseline_from"] == "2026-03-09T00:00:00+00:00"
    given = ask(incident, "explain", metric="duration_p95", baseline_from="2026-03-01", baseline_to="2026-03-02").json()
    assert (given["verdict"], given["baseline"], given["causes"]) == ("no_data", None, [])


@pytest.mark.parametrize(
    ("endpoint", "fields", "problem"),
    [
        ("explain", {}, "metric is required"),
        ("explain", {"metric": "lcp_p75", "filters": [["status", "is", [500]]]}, "has no dimension status"),
        ("explain", {"metric": "revenue"}, "currency"),
        ("explain", {"metric": "visits", "baseline_from": "2026-03-01", "baseline_to": "2026-03-10"}, "overlap"),
        ("explain", {"metric": "visits", "from": "1980-01-01"}, "too long"),
        ("impact", {}, "goal is required"),
        ("impact", {"goal": ["Buy"]}, "A filter is"),
    ],
)
def test_the_api_names_a_mistake(project, endpoint, fields, problem):
    response = ask(project, endpoint, **fields)
    assert (response.status_code, problem in response.json()["detail"]) == (400, True)


@pytest.mark.parametrize("endpoint", ["explain", "impact"])
def test_a_key_asks_only_about_its_own_project(project, make_project, endpoint):
    body = {"project": project.public_id, **DAY}
    response = key_client(make_project()).post(f"/api/v1/{endpoint}", body, content_type="application/json")
    assert response.status_code in (403, 404)


def test_the_impact_page_and_api_agree(shop):
    script, lcp = ask(shop, "impact", goal=["event", "is", ["Buy"]]).json()["factors"]
    assert (script["factor"], script["significant"], lcp["enough_data"]) == ("script", True, False)
    html = page(shop, "impact").text
    assert f">{script['lost_conversions']}</span> conversions lost" in html
    assert f"About {10 * script['lost_conversions']:,} EUR" in html
    assert "&lt;i&gt;chat&lt;/i&gt;.example.net" in html
    assert all(text in html for text in ("associations", "Not enough data", "1–1.5 s"))


def test_the_impact_page_asks_for_a_goal_and_then_for_data(project):
    assert "Impact needs a goal" in page(project, "impact").text
    project.goals.create(name="Bought", value="Buy")
    assert "Not enough data" in page(project, "impact").text


def test_a_sum_that_neither_period_has_is_no_data(project):
    assert ask(project, "explain", metric="bytes").json()["verdict"] == "no_data"


@pytest.mark.parametrize(
    ("blocked_before", "appeal_today", "verdict"),
    [
        (0, 1, "fell from .* chat.example.net is new. That accounts for about"),
        (0.1, 1, r"fell from .* chat.example.net is [45]\.\d times as common as before"),
        (0.5, 0.6, "fell from .* No costly slowness, error or script became commoner"),
        (0.5, 1, "The conversion rate is"),
    ],
)
def test_a_fall_is_put_down_to_what_grew_and_not_to_what_always_cost(project, blocked_before, appeal_today, verdict):
    site = Site(project, visits=6000, days=2)
    site.store_views(bounce=np.ones(len(site), dtype=int))
    blocked = site.chance(np.where(site.today(), 0.5, blocked_before))
    store(project, BLOCKING, pick(site.rows, blocked), view="1", host="'chat.example.net'", blocked="300")
    buys = site.chance(np.where(blocked, 0.1, 0.4) * np.where(site.today(), appeal_today, 1))
    later = site.rows | {"time": site.rows["time"] + 5000}
    store(project, ACTIONS, pick(later, buys), custom="true", event="'Buy'", position="2")
    project.goals.create(name="Bought", value="Buy")
    text = text_of(page(project, "impact"))
    assert re.search(verdict, text)
    if explained := re.search(r"about ([\d,]+) fewer.* accounts for about ([\d,]+)", text):
        fewer, accounted_for = (int(count.replace(",", "")) for count in explained.groups())
        assert accounted_for == pytest.approx(fewer, rel=0.3)
    assert "fell from" not in text_of(page(project, "impact", compare="off"))
    # Only actions have an exit page, and the factors are in other tables.
    assert re.search(verdict, text_of(page(project, "impact", filter='["exit_page","is_not",["/nowhere"]]')))
