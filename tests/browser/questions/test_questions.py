"""Eight questions, each answered within three clicks of the overview. raah/demo/story.py plants the answers."""

import re

import pytest
from playwright.sync_api import expect

from raah.demo import story

pytestmark = pytest.mark.xdist_group("demo")
BROKEN_CHECKOUT = "wallet.methods"


def number(text):
    value = float(re.match(r"[\d,.]+", text)[0].replace(",", ""))
    return 1000 * value if text.endswith(" s") else value


def test_how_many_came_from_where_and_to_which_pages(walk):
    (totals,) = walk.demo.ask("query", metrics=["visitors"])["rows"]
    assert number(walk.tile("Visitors")) == totals["visitors"] > 15_000
    assert [*walk.rows("source")][:2] == ["Google", "Direct"]
    assert next(iter(walk.rows("country"))) == "United States"
    assert [*walk.rows("page")][:2] == ["/", "/shop"]
    assert walk.clicks == 0


def test_which_pages_are_slow_and_why(walk):
    walk.go("Web Vitals")
    name, slowest = next(iter(walk.rows("page").items()))
    assert (name, slowest["Element at fault"]) == ("/products/house-espresso", "div.gallery>img.zoom")
    walk.click(name, within="#page")
    assert walk.tile("LCP p75") == slowest["p75"]
    assert number(slowest["p75"]) > 2500
    expect(walk.page.locator("#split")).to_contain_text("The largest part is the download of the image")


def test_which_endpoints_are_slowest_and_for_whom(walk):
    walk.go("Network")
    walk.click("p95", within="#endpoint")
    endpoints = walk.rows("endpoint")
    name, worst = next(iter(endpoints.items()))
    assert name.endswith(story.DISTANT_ENDPOINT)
    assert number(worst["p99"]) == max(number(row["p99"]) for row in endpoints.values())
    walk.click(story.DISTANT_ENDPOINT, within="#endpoint")
    expect(walk.page.get_by_role("heading", level=1)).to_be_in_viewport()
    assert (walk.tile("Duration p95"), walk.tile("Duration p99")) == (worst["p95"], worst["p99"])
    assert next(iter(walk.rows("country"))) == "Australia"


def test_where_errors_are_concentrated(walk):
    walk.go("Errors")
    assert {f"Release: {story.BAD_RELEASE}", "Browser: Safari", "Browser: Firefox"} <= {*walk.rows("concentrations")}
    walk.click(BROKEN_CHECKOUT, within="#groups")
    assert walk.rows("concentrations")[f"Release: {story.BAD_RELEASE}"]["Of affected visits"] == "100%"
    expect(walk.page.locator("#concentrations .card-foot")).to_contain_text(re.compile("no .*place or ISP that"))


def test_whether_a_campaign_engaged_and_where_it_dropped_off(walk):
    walk.go("Campaigns")
    campaigns = walk.rows("campaigns")
    paid, newsletter = campaigns["gift-ideas"], campaigns["new-harvest"]
    assert number(paid["Bounce rate"]) > 60 > 40 > number(newsletter["Bounce rate"])
    assert number(paid["Engaged time"]) < number(newsletter["Engaged time"])
    assert number(paid["Conversion rate"]) < 3 < 20 < number(newsletter["Conversion rate"])
    walk.click("gift-ideas")
    assert next(iter(walk.rows("exit_page"))) == "/"
    walk.click("Checkout", within=".grid")
    expect(walk.page.get_by_role("group", name="Filters")).to_contain_text("UTM campaign is gift-ideas")
    reached = [*map(number, walk.page.locator("#steps .tile-value").all_inner_texts())]
    assert reached[1] < 0.3 * reached[0]  # most leave at the product
    assert reached[-1] == pytest.approx(number(paid["Conversions"]), abs=1)  # midnight may cut a visit in two


def test_which_third_party_script_hurts_most(walk):
    walk.go("Third parties")
    (name, worst), (_, second), *_ = walk.rows("parties").items()
    assert name in story.COSTLY_SCRIPT
    assert number(worst["Blocking per view"]) > 10 * number(second["Blocking per view"])
    walk.click(name, within="#parties")
    assert [story.COSTLY_SCRIPT.endswith(script) for script in walk.rows("script")] == [True]


def test_why_conversion_fell(walk):
    rate = walk.rows("goals")["Bought"]["Conversion rate"]
    walk.click("Bought", within="#goals")
    walk.click("What costs conversions")
    verdict = walk.page.get_by_role("region", name="Conversion rate")
    expect(verdict.get_by_role("heading")).to_have_text(re.compile(f"fell from .* to {rate}"))
    # The script costs more, but no more than it did before.
    expect(verdict.locator(".notice")).to_have_text([re.compile(f"Error: .*{BROKEN_CHECKOUT}.* is new")])
    costs = [re.compile("chatterbox"), re.compile(BROKEN_CHECKOUT), re.compile("Poor LCP")]
    expect(walk.page.locator(".losses h3")).to_have_text(costs)
    walk.click(BROKEN_CHECKOUT)
    expect(walk.page.get_by_role("region", name="About the error")).to_contain_text(f"in {story.BAD_RELEASE}")


def test_what_an_alert_found_and_what_customers_see(walk):
    walk.go("Incidents")
    walk.click("The cart is slow")
    expect(walk.page.locator("main")).to_contain_text(f"{story.SLOW_ENDPOINT} on {story.SLOW_ISP}")
    told = walk.page.get_by_role("region", name="What customers see")
    expect(told).to_contain_text("Shopping experience is degraded")
    walk.count_click()  # A public page has no dates or filters.
    told.get_by_role("link", name="View").click()
    expect(walk.page.get_by_role("article").filter(has_text="is degraded")).to_contain_text("has been repaired")
    expect(walk.page.locator("body")).not_to_contain_text(story.SLOW_ISP)


def test_dates_and_filters_outlast_the_pages_that_do_not_use_them(walk):
    visitors = walk.tile("Visitors")
    for name in [
        *("Incidents", "The cart is slow", "Open the alert", "Edit", "Cancel", "Channels"),
        *("Uptime", "API", "Status pages", "Demo shop", "Settings", "Privacy", "Alerts", "New error", "Edit"),
    ]:
        walk.follow(walk.page.locator("#frame").get_by_role("link", name=name, exact=True).first)
    walk.follow(walk.page.get_by_role("button", name="Save"))
    walk.go("Overview")
    assert walk.tile("Visitors") == visitors
