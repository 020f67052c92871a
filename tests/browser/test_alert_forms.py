from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from tests.support.people import client_as
from tests.support.traffic import PAGEVIEW, line, load, request


@pytest.fixture
def visit(live_server, project, page):
    session = client_as(project.team).cookies["raah_session"].value
    page.context.add_cookies([{"name": "raah_session", "value": session, "url": live_server.url}])
    return lambda path: page.goto(f"{live_server.url}/p/{project.public_id}/{path}")


def test_the_form_replays_a_rule_as_it_is_typed(store, project, page, visit):
    failure, yesterday = request("https://api.example.com/cart", 80, status=500), timezone.now() - timedelta(1)
    load(project, [line(yesterday, "/", PAGEVIEW, *[failure] * 20)])
    visit("alerts/new/")
    page.get_by_label("Name", exact=True).fill("Cart")
    page.get_by_label("Above", exact=True).fill("5")
    expect(page.get_by_text("It would have fired once")).to_be_visible()
    for row, (dimension, value) in enumerate([("Endpoint", "api.example.com/cart"), ("Country", "Sweden")]):
        page.get_by_label("Dimension").nth(row).select_option(label=dimension)
        page.get_by_label("Values").nth(row).fill(value)
    expect(page.get_by_text("never enough data")).to_be_visible()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("where Endpoint is api.example.com/cart and Country is Sweden")).to_be_visible()
    expect(page.get_by_text("never enough data")).to_be_visible()


def test_components_are_chosen_named_and_moved(project, page, visit):
    for name in "ABC":
        project.monitors.create(name=name, url="http://service.test/")
    visit("status-pages/new/")
    page.get_by_label("B", exact=True).uncheck()
    page.get_by_label("Public name of C").fill("Shop")
    for _ in range(2):
        page.get_by_label("Move C up").click()
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="View the page").click()
    expect(page.locator(".parts h3")).to_have_text(["Shop", "A"])
