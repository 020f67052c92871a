"""Opens every page that tests/access names, in a project where every text that anyone can choose is markup."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Error, expect

from raah.projects.models import User
from raah.projects.recovery import reset_link
from raah.projects.setup import owner_link
from tests.access import AUDIENCES, all_expectations
from tests.access.world import MARK, UTM, World
from tests.support.people import PASSWORD, client_of, totp_code
from tests.support.server import ROOT

# Each of these fields of a beacon must be seen somewhere, or the search would prove nothing.
SHOWN = {
    *("page", "hash", "route", "referrer", "ref", *UTM, "release", "event", "property", "value", "target"),
    *("document", "endpoint", "operation", "script", "error", "message", "function", "file", "stack"),
}
INJECTED = f'{MARK}, [{MARK}], [href^="javascript:" i], [src^="javascript:" i]'
# Charts and tips write their text from script, and only under the pointer.
POINT_AT_EVERYTHING = """async () => {
  for (const element of document.querySelectorAll("[data-tip], .u-over")) {
    const { left, top, width, height } = element.getBoundingClientRect();
    const at = { bubbles: true, clientX: left + width * 0.99, clientY: top + height / 2 };
    for (const type of ["pointerover", "mouseover", "mouseenter", "mousemove"]) {
      element.dispatchEvent(new PointerEvent(type, at));
    }
    await null;
    if (document.querySelector("MARK")) return;
  }
}""".replace("MARK", MARK)
AXE = ROOT / "node_modules/axe-core/axe.min.js"
SERIOUS_VIOLATIONS = """async (options) => {
  const { violations } = await axe.run({ ...options, resultTypes: ["violations"] });
  return violations
    .filter((violation) => ["serious", "critical"].includes(violation.impact))
    .map((violation) => `${violation.id} at ${violation.nodes[0].html.slice(0, 200)}`);
}"""


class Tour:
    """An admin's way through the pages, and a stranger's through the public ones."""

    def __init__(self, world, server, new_page):
        self.world, self.server = world, server
        self.expectations = all_expectations(world)
        world.owner.is_admin = True
        world.owner.save()
        self.signed_in, self.stranger = new_page(reduced_motion="reduce"), new_page(reduced_motion="reduce")
        session = client_of(world.owner).cookies["raah_session"].value
        self.signed_in.context.add_cookies([{"name": "raah_session", "value": session, "url": server.url}])
        self.errors = []
        for tab in self.signed_in, self.stranger:
            tab.on("pageerror", lambda error: self.errors.append(str(error)))
            tab.on("console", lambda line: "Content Security Policy" in line.text and self.errors.append(line.text))

    def pages(self, once_each=False):
        """Yields the address and the tab of each whole page. Downloads and fragments are not pages."""
        seen = set()
        for entry in self.expectations:
            opens = 200 in entry.statuses and {"admin", "stranger"} & set(AUDIENCES[entry.audience])
            if not opens or (once_each and entry.name in seen):
                continue
            seen.add(entry.name)
            tab = self.stranger if entry.audience == "public" else self.signed_in
            url = entry.url(self.world.project)
            if self._open(tab, url):
                yield url, tab

    def _open(self, tab, url):
        try:
            answer = tab.goto(self.server.url + url)
        except Error as error:
            if "Download is starting" in str(error):
                return False
            raise
        assert answer.ok, url
        tab.wait_for_selector(".htmx-request", state="detached")
        return "html" in answer.headers["content-type"]


@pytest.fixture
def tour(store, live_server, make_project, new_page):
    return Tour(World(make_project), live_server, new_page)


def test_markup_in_every_field_is_shown_as_text(tour):
    faults, shown = [], set()
    for url, tab in tour.pages():
        tab.evaluate(POINT_AT_EVERYTHING)
        faults += [
            f"{url}: {element.evaluate('e => e.outerHTML')[:200]}" for element in tab.query_selector_all(INJECTED)
        ]
        faults += [f"{url}: {tour.errors.pop()}" for _ in range(len(tour.errors))]
        text = tab.text_content("body")
        shown.update(re.findall(rf"<{MARK}>(\w+?);", text.lower()))
        if f"&lt;{MARK}" in text:
            faults.append(f"{url}: text is escaped twice")
    assert not faults, "\n".join(faults)
    assert sorted(SHOWN - shown) == []


def test_no_page_has_a_serious_barrier(tour):
    faults, checked = [], 0
    for tab in tour.signed_in, tour.stranger:
        tab.add_init_script(path=AXE)
    for url, tab in tour.pages(once_each=True):
        if tab.evaluate("document.doctype === null"):
            continue
        checked += 1
        faults += [f"{url}: {fault}" for fault in barriers_on(tab)]
    assert not faults, "\n".join(faults)
    assert checked > 30


def test_nor_has_a_page_on_the_way_into_an_account(store, live_server, page):
    """These exist only midway through a flow, so no address leads straight to them."""
    page.add_init_script(path=AXE)

    def check_and_send(heading, fields):
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
        assert barriers_on(page) == []
        for name, value in fields.items():
            page.fill(f"[name={name}]", value)
        if fields:
            page.keyboard.press("Enter")

    page.goto(live_server.url + urlsplit(owner_link()).path)
    check_and_send("Welcome", {"email": "ada@example.org", "password": PASSWORD})
    check_and_send("Add a site", {})
    page.goto(f"{live_server.url}/account/two-factor/on/")
    check_and_send("Confirm that it is you", {"password": PASSWORD})
    check_and_send("Turn on two-factor", {"code": totp_code(page.text_content("pre"))})
    check_and_send("Recovery codes", {})
    recovery_code = page.text_content("pre").split()[0]
    page.context.clear_cookies()
    page.goto(live_server.url + urlsplit(reset_link(User.objects.get())).path)
    check_and_send("Choose a password", {"password1": PASSWORD, "password2": PASSWORD})
    check_and_send("Enter your code", {"code": recovery_code})
    check_and_send("No sites yet", {})


def barriers_on(tab):
    found = tab.evaluate(SERIOUS_VIOLATIONS, {})
    tab.emulate_media(color_scheme="dark")
    found += [f"in the dark, {fault}" for fault in tab.evaluate(SERIOUS_VIOLATIONS, {"runOnly": "color-contrast"})]
    tab.emulate_media(color_scheme="light")
    return found
