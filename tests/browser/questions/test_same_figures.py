"""A figure is the same on every page, in downloads and in the API."""

import pytest
from playwright.sync_api import expect

from raah.stats.values import format_value
from tests.browser.questions.conftest import FILTER

pytestmark = pytest.mark.xdist_group("demo")
VITALS = {"LCP p75": ("lcp_p75", "ms"), "INP p75": ("inp_p75", "ms"), "CLS p75": ("cls_p75", "score")}
TOTALS = VITALS | {
    "Visitors": ("visitors", "count"),
    "Visits": ("visits", "count"),
    "Page views": ("pageviews", "count"),
    "Bounce rate": ("bounce_rate", "percent"),
    "Visits with errors": ("error_visits", "count"),
}
PURCHASE = ["event", "is", ["Purchase"]]


def total(rows, heading):
    return f"{sum(int(row[heading]) for row in rows):,}"


def test_the_totals(walk):
    (asked,) = walk.demo.ask("query", metrics=[metric for metric, _ in TOTALS.values()])["rows"]
    shown = {label: walk.tile(label) for label in TOTALS}
    assert shown == {label: format_value(asked[metric], unit) for label, (metric, unit) in TOTALS.items()}
    assert total(walk.download("chart"), "Visitors") == shown["Visitors"]
    walk.open("reports/page/")
    assert total(walk.download("page"), "Page views") == shown["Page views"]
    walk.open("reports/source/")
    assert total(walk.download("source"), "Visits") == shown["Visits"]
    walk.open("releases/")
    assert total(walk.download("releases"), "Visits") == shown["Visits"]
    walk.open("vitals/")
    assert [*map(walk.tile, VITALS)] == [shown[label] for label in VITALS]
    expect(walk.page.locator(".tile").first).to_contain_text(f"{shown['Page views']} samples")
    walk.open("errors/")
    assert walk.tile("Visits with errors") == shown["Visits with errors"]
    assert total(walk.download("groups"), "Errors") == walk.tile("Errors")


def test_a_rows_figures(walk):
    name, figures = "/shop", ["Visitors", "LCP p75", "INP p75"]
    listed = walk.rows("page")[name]
    walk.click(name, within="#page")
    assert [*map(walk.tile, figures)] == [listed[label] for label in figures]
    walk.open("reports/page/")
    assert walk.rows("page")[name].items() >= listed.items()
    walk.open("vitals/")
    assert walk.rows("page")[name]["p75"] == listed["LCP p75"]


def test_the_conversions(walk):
    ask = walk.demo.ask
    (asked,) = ask("query", metrics=["visits", "conversion_rate"], filters=[FILTER, PURCHASE])["rows"]
    conversions, rate = f"{asked['visits']:,}", format_value(asked["conversion_rate"], "percent")
    listed, visits = walk.rows("goals")["Bought"], walk.tile("Visits")
    assert (listed["Conversions"], listed["Conversion rate"]) == (conversions, rate)
    walk.go("Goals")
    assert walk.rows("goals")["Bought"] == listed
    assert walk.rows("event")["Purchase"]["Conversion rate"] == rate
    walk.click("Bought")
    assert (walk.tile("Conversions"), walk.tile("Conversion rate")) == (conversions, rate)
    assert total(walk.download("chart"), "Conversions") == conversions
    walk.click("Campaigns", within="#panel0")
    by_goal = walk.rows("utm_campaign")["new-harvest"]
    walk.open("campaigns/")
    assert walk.rows("campaigns")["new-harvest"].items() >= by_goal.items()
    walk.open("impact/")
    expect(walk.page.locator("main")).to_contain_text(f"{conversions} of {visits} visits converted")
    walk.open("funnels/")
    # A visit that midnight cuts in two can buy without having seen a product.
    steps = [["page", "matches", ["/products/*"]], ["page", "is", ["/cart"]], ["page", "is", ["/checkout"]], PURCHASE]
    reached = ask("funnel", steps=steps)["rows"][0]["visits"]
    assert walk.page.locator("#steps .tile-value").all_inner_texts() == [f"{count:,}" for count in reached]
    assert 0.99 * asked["visits"] <= reached[-1] <= asked["visits"]


def test_the_list_of_sites(walk):
    page = walk.page
    page.goto(walk.demo.raah.url)
    listed = next(iter(walk.rows("main").values()))
    page.get_by_role("link", name="Demo shop").click()
    assert [walk.tile(label) for label in ("Visitors", *VITALS)] == [listed[label] for label in ("Visitors", *VITALS)]
    page.locator("#sidebar").get_by_role("link", name="Errors").click()
    assert walk.tile("Errors") == listed["Errors"]
