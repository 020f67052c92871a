import re
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.pages import url_of
from tests.support.traffic import IPHONE, PAGEVIEW, line, load, vital


@pytest.fixture(autouse=True)
def _traffic(project, store):
    load(project, [
        line("10:00", "/", PAGEVIEW, vital("LCP", 1000), referrer="https://www.google.com/"), line("10:01", "/pricing"),
        line("11:00", "/docs", agent=IPHONE), line("11:30", "/docs", who=1),
    ])  # fmt: skip


def query_of(url):
    return {key: values[0] for key, values in parse_qs(urlsplit(url).query).items()}


def test_clicks_update_the_page_in_place_and_back_undoes_them(open_as_member, project):
    page = open_as_member(url_of("overview", project))
    page.evaluate("window.loadedOnce = true")
    assert page.locator("#source .scroll").evaluate("box => box.scrollWidth === box.clientWidth")
    visitors = page.locator(".tile-value").first
    page.locator("#devices").get_by_role("link", name="Types").click()
    expect(page.locator("#devices")).to_contain_text("Mobile")
    page.locator("#pages").get_by_role("link", name="/docs").click()
    expect(visitors).to_have_text("2")
    expect(page.locator("#devices")).to_contain_text("Mobile")
    assert query_of(page.url)["devices.tab"] == "device"
    expect(page.locator("time-chart canvas")).to_have_count(1)
    assert "filter" in query_of(page.get_by_role("link", name="Campaigns").first.get_attribute("href"))

    page.go_back()
    expect(visitors).to_have_text("3")
    page.get_by_text("10 Mar 2026", exact=True).first.click()
    page.get_by_label("From", exact=True).fill("2026-03-01")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("sum of daily visitors")).to_be_visible()
    assert page.evaluate("window.loadedOnce")

    page.get_by_text("Filter", exact=True).click()
    page.get_by_label("Filter by").select_option("source")
    page.get_by_label("Value").fill("goo")
    expect(page.locator("#filter-values-0 option:only-child")).to_have_attribute("value", "Google")
    page.get_by_label("Value").fill("Google")
    page.keyboard.press("Enter")
    expect(visitors).to_have_text("1")
    chip = page.locator(".chip")
    chip.locator("summary").click()
    chip.get_by_label("Test").select_option("is_not")
    chip.get_by_role("button", name="Change the filter").click()
    expect(visitors).to_have_text("2")
    page.get_by_label("Remove the filter Source is not Google").click()
    expect(visitors).to_have_text("3")


def test_the_chart_and_the_explanations_by_keyboard_and_pointer(open_as_member, project):
    page = open_as_member(url_of("overview", project))
    page.locator(".tile", has_text="Bounce rate").focus()
    expect(page.get_by_role("tooltip")).to_contain_text("one page view and no custom event")

    chart = page.locator("time-chart")
    expect(chart.locator("canvas")).to_be_visible()
    chart.focus()
    for key in ["Home", *["ArrowRight"] * 10, "Shift+ArrowRight"]:
        page.keyboard.press(key)
    expect(chart).to_contain_text(re.compile(r"Tue 10 Mar, 11:00\s*Visitors 2"))
    page.keyboard.press("Enter")
    chosen = query_of(chart.locator("a:focus").get_attribute("href"))
    assert (chosen["from"], chosen["to"]) == ("2026-03-10T10:00:00+00:00", "2026-03-10T12:00:00+00:00")
    page.keyboard.press("Escape")

    box = chart.locator(".u-over").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 11 / 23, box["y"] + 100)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 13 / 23, box["y"] + 100, steps=3)
    page.mouse.up()
    zoom = query_of(chart.get_by_role("link", name="Zoom in").get_attribute("href"))
    assert zoom == {"from": "2026-03-10T11:00:00+00:00", "to": "2026-03-10T14:00:00+00:00"}
    chart.get_by_role("link", name="Zoom in").click()
    expect(page.locator(".tile-value").first).to_have_text("2")


def test_a_table_is_searched_while_typing(open_as_member, project):
    load(project, [line("12:00", f"/{number}") for number in range(10)])
    page = open_as_member(url_of("reports", project))
    search, names = page.get_by_label("Search this table"), page.locator("tbody th")
    search.press_sequentially("c")
    expect(names).to_have_text(["/docs", "/pricing"])
    page.keyboard.type("s")
    expect(names).to_have_text(["/docs"])
    expect(search).to_be_focused()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert download.value.suggested_filename == "example-page-2026-03-10-2026-03-10.csv"
    assert len(download.value.path().read_text().splitlines()) == 2


def test_real_time_updates_by_itself(open_as_member, project):
    page = open_as_member(url_of("realtime", project))
    expect(page.locator("#page")).to_contain_text("Nobody is on the site now.")
    load(project, [line(datetime.now(UTC) - timedelta(seconds=5), "/just-now")])
    expect(page.locator("#page")).to_contain_text("/just-now")


def test_on_a_phone_nothing_runs_off_the_screen(open_as_member, project):
    project.funnels.create(name="Funnel", steps=[["page", "is", ["/"]], ["page", "is", ["/pricing"]]])
    page = open_as_member(url_of("overview", project), viewport={"width": 360, "height": 740})
    for name in ("Reports", "Campaigns", "Goals", "Funnels", "Journeys", "Real time", "Overview"):
        page.get_by_role("button", name="Pages").click()
        page.locator("#sidebar").get_by_role("link", name=name).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(name)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, name

    page.get_by_label("Account and appearance").click()
    page.get_by_role("button", name="Dark").click()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_the_api_reference_works_under_the_policy(open_as_member):
    page = open_as_member("/api/docs/")
    page.get_by_text("/api/v1/query").first.click()
    expect(page.get_by_text("utm_campaign").first).to_be_visible()
