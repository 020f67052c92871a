"""One installation with the demo, set up as the README says, for every test in this folder."""

import csv
import io
import json
import re
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import TIMEOUT_MS
from tests.support.people import PASSWORD
from tests.support.server import Installation

MAX_CLICKS = 3
FILTER = ["device", "is_not", ["Tablet"]]


class Demo:
    def __init__(self, raah, browser):
        self.raah = raah
        today = datetime.now(UTC).date()
        # Four whole weeks, which have four more before them
        self.dates = {"from": str(today - timedelta(28)), "to": str(today - timedelta(1))}
        self.id = re.search(r"proj_\w+", raah.run("demo").stdout)[0]
        self.home = f"{raah.url}/p/{self.id}/"
        with browser.new_context() as context:
            context.set_default_timeout(TIMEOUT_MS)
            page = context.new_page()
            page.goto(re.search(r"http\S+/setup/\S+", raah.log.read_text())[0])
            page.get_by_label("E-mail address").fill("ada@example.org")
            page.get_by_label("Password").fill(PASSWORD)
            page.get_by_role("button", name="Create the account").click()
            expect(page.get_by_role("link", name="Demo shop")).to_be_visible()
            page.goto(f"{self.home}settings/keys/")
            page.get_by_label("Name").fill("Reader")
            page.get_by_role("button", name="Add the key").click()
            self.key = page.text_content("pre")
            self.signed_in = context.storage_state()

    def ask(self, endpoint, **fields):
        body = {"project": self.id, "filters": [FILTER], **self.dates, **fields}
        reply = self.raah.http.post(f"/api/v1/{endpoint}", json=body, headers={"Authorization": f"Bearer {self.key}"})
        return reply.raise_for_status().json()


class Walk:
    """Starts on the overview, with dates and a filter. Each click counts, and must keep them."""

    def __init__(self, demo, page):
        self.demo, self.page, self.clicks = demo, page, 0
        self.open("")

    def open(self, path):
        self.page.goto(f"{self.demo.home}{path}?{urlencode(self.demo.dates | {'filter': json.dumps(FILTER)})}")

    def count_click(self):
        self.clicks += 1
        assert self.clicks <= MAX_CLICKS

    def click(self, name, within="main"):
        self.count_click()
        self.follow(self.page.locator(within).get_by_role("link", name=name).first)

    def follow(self, control):
        before = self.page.url
        control.click()
        self.page.wait_for_url(lambda url: url != before)
        expect(self.page.locator("[aria-busy]")).to_have_count(0)
        query = parse_qs(urlsplit(self.page.url).query)
        assert {key: query[key][0] for key in ("from", "to")} == self.demo.dates
        assert FILTER in map(json.loads, query["filter"])

    def go(self, name):
        self.click(name, within="#sidebar")

    def tile(self, label):
        tile = self.page.locator(".tile", has=self.page.get_by_text(label, exact=True))
        return _figure(tile.locator(".tile-value").inner_text())

    def rows(self, part):
        """A table's rows by their names, each with its cells by their headings."""
        self.page.locator(f"#{part}").scroll_into_view_if_needed()
        table = self.page.locator(f"#{part} table").first
        heads, *rows = table.evaluate("t => [...t.rows].map(row => [...row.cells].map(cell => cell.innerText.trim()))")
        return {row[0]: dict(zip(heads, map(_figure, row), strict=True)) for row in rows}

    def download(self, part):
        address = self.page.locator(f"#{part} a[download]").evaluate("link => link.href")
        return list(csv.DictReader(io.StringIO(self.page.request.get(address).body().decode("utf-8-sig"))))


def _figure(text):
    """Without its rating, or its change since the period before."""
    return re.split(r"\s+(?:\((?:good|needs work|poor)\)|[↑↓]|0%$|0 pt$)", text)[0].strip()


@pytest.fixture(scope="package")
def demo(tmp_path_factory, browser):
    with Installation(tmp_path_factory.mktemp("demo")) as raah:
        yield Demo(raah, browser)


@pytest.fixture
def walk(demo, new_page):
    page, faults = new_page(storage_state=demo.signed_in), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    yield Walk(demo, page)
    assert not faults
