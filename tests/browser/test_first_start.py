"""From an empty data folder to a visitor's figures, as a new user goes."""

import re

from playwright.sync_api import expect

from tests.support.people import PASSWORD
from tests.support.server import Installation, eventually, midday_zone


def test_from_the_first_start_to_figures_on_the_overview(tmp_path, new_page, site):
    with Installation(tmp_path) as raah:
        link = eventually(lambda: re.search(r"http\S+/setup/\S+", raah.log.read_text()))[0]
        owner = new_page(timezone_id="Europe/Berlin", permissions=["clipboard-read", "clipboard-write"])
        owner.goto(link)
        owner.get_by_label("E-mail address").fill("ada@example.org")
        owner.get_by_label("Password").fill(PASSWORD)
        owner.get_by_role("button", name="Create the account").click()

        expect(owner.get_by_label("Time zone")).to_have_value("Europe/Berlin")
        owner.get_by_label("Time zone").select_option(midday_zone())
        owner.get_by_label("Domain").fill("https://www.example.com/")
        owner.get_by_role("button", name="Add the site").click()
        check = owner.get_by_role("region", name="Install check")
        expect(check).to_contain_text("Waiting for the first event")
        expect(owner.get_by_text("will not work from a public site")).to_be_visible()
        owner.get_by_role("button", name="Copy").first.click()
        tag = eventually(lambda: owner.evaluate("navigator.clipboard.readText()"))

        stray = {
            "pid": re.search(r"proj_\w+", tag)[0],
            "url": "http://localhost/",
            "events": [{"type": "pageview"}] * 12,
        }
        raah.http.post("/api/v1/ingest", json=stray)
        expect(check).to_contain_text("12 from localhost: add this domain?")

        site.add("*", f"<!doctype html><title>Shop</title>{tag}<h1>Welcome</h1><a href=/pricing>Pricing</a>")
        visitor = new_page()
        with visitor.expect_response("**/api/v1/ingest"):
            visitor.goto(site.url("/?utm_source=newsletter"))
        expect(check).to_contain_text("Events are arriving")
        visitor.get_by_role("link", name="Pricing").click()

        owner.get_by_role("link", name="Open the overview").click()
        owner.wait_for_url(re.compile(r"/p/\w+/$"))
        figures = r"Visitors\s+1\s.*Page views\s+2\s.*LCP p75\s+[\d.]+ m?s.*newsletter.*/pricing"
        eventually(lambda: owner.reload() and re.search(figures, owner.inner_text("main"), re.DOTALL))
        assert raah.http.get(link).status_code == 404
