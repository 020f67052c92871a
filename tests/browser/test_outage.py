"""A monitor, a channel and a status page, made through the forms, see a service break and recover across a kill."""

import signal

from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.support.people import PASSWORD
from tests.support.receiver import Receiver
from tests.support.server import Installation, eventually

NAME = "A & <b>B</b>"


def test_an_incident_opens_and_closes(tmp_path, new_page):
    with (
        Installation(tmp_path, RAAH_ALLOW_PRIVATE_TARGETS="127.0.0.1/32") as raah,
        Receiver() as service,
        Receiver() as hook,
    ):
        site = raah.project()
        raah.run("user", "create", "ada@example.org", "--password-stdin", stdin=PASSWORD)
        owner, reader = new_page(), new_page(java_script_enabled=False, viewport={"width": 360, "height": 700})

        def click(*names, role="link"):
            for name in names:
                owner.get_by_role(role, name=name, exact=True).click()

        def fill(**fields):
            for name, value in fields.items():
                owner.locator(f"main [name={name}]").fill(value)
            click("Save", role="button")

        def shows(text):
            return lambda: reader.goto(f"{raah.url}/status/acme/") and text in reader.inner_text("main")

        owner.goto(f"{raah.url}/p/{site.id}/uptime/")
        owner.locator("[name=login]").fill("ada@example.org")
        owner.locator("[name=password]").fill(PASSWORD)
        owner.keyboard.press("Enter")
        click("Add a monitor")
        fill(name=NAME, url=service.url, interval_seconds="5", failures_to_alert="1", successes_to_recover="1")
        expect(owner.locator("#state")).to_have_text("Up")
        click("Alerts", "Channels", "Webhook")
        fill(url=hook.url)
        secret = owner.locator(".copyable pre").inner_text()
        click("Status pages", "Add a status page")
        fill(slug="acme")
        eventually(shows("All Systems Operational"))

        hook.status, service.status = 503, 500
        eventually(shows(f"{NAME} is down"))
        assert reader.evaluate("document.documentElement.scrollWidth") <= 360
        click("Incidents")
        expect(owner.get_by_text("Open for")).to_be_visible()
        eventually(lambda: hook.calls)
        click(NAME)
        eventually(lambda: owner.reload() and "Next try" in owner.inner_text("main"))

        raah.stop(signal.SIGKILL)
        hook.status = service.status = 200
        raah.start()
        eventually(lambda: len(hook.types()) == 2, 90)
        eventually(shows("It is working normally again."))
        eventually(shows("All Systems Operational"))
        owner.reload()
        expect(owner.get_by_text("Ended", exact=True)).to_be_visible()

        assert [Webhook(secret).verify(call.body, call.headers)["type"] for call in hook.calls[-2:]] == hook.types()
        assert hook.types() == ["monitor.down", "monitor.up"]
        assert len({call.headers["webhook-id"] for call in hook.calls[:-1]}) == 1
        assert reader.context.cookies() == []
