"""What a page can tell the beacon."""

import re
from pathlib import Path

STAY = "<script>addEventListener('click', event => event.target.closest('a') && event.preventDefault()); onsubmit = () => false</script>"
DOCS = Path(__file__).parents[3] / "docs/beacon.md"


def custom(collector):
    return [(event["name"], event["props"]) for event in collector.events("custom") if "mark" not in event["name"]]


def recipe(heading):
    """The first HTML example under a heading of the docs."""
    return re.search(rf"# {heading}\n.*?```html\n(.*?)```", DOCS.read_text(), re.DOTALL)[1]


def test_calls_are_sent_whether_queued_before_or_after_the_script_loads(visit, collector):
    visit.open(
        head="""<script>window.raah = {q: [["track", "Early", {plan: "pro"}], ["nonsense"], ["error", new Error("Caught")]]}</script>"""
    )
    visit.run(
        "raah.q.push(['track', 'Late']); raah.track('Paid', {seats: 3}, {revenue: {amount: 9.5, currency: 'EUR'}})"
    )
    visit.flush()

    assert custom(collector) == [("Early", {"plan": "pro"}), ("Late", {}), ("Paid", {"seats": 3})]
    assert collector.events("custom", name="Paid")[0]["revenue"] == {"amount": 9.5, "currency": "EUR"}
    assert collector.events("error", message="Caught")


def test_an_event_that_cannot_be_written_loses_nothing_else(visit, collector):
    visit.open().run("const loop = {}; loop.loop = loop; raah.track('Bad', loop); raah.track('Good')")
    visit.mark()

    assert (custom(collector), visit.crashes) == ([("Good", {})], [])


def test_marked_elements_send_events(visit, collector):
    visit.open(
        """<button data-raah-event=Upgrade data-raah-prop-plan=pro><b>Upgrade</b></button>
        <form data-raah-event=Subscribe><input name=email value=a@b.c></form>
        <a href=http://other.test/>Off by default</a>""",
        head=STAY,
    )
    for target in ["b", "input", "a"]:
        visit.page.click(target)
    visit.page.click("b", button="right")
    visit.page.press("input", "Enter")
    visit.mark()

    assert custom(collector) == [("Upgrade", {"plan": "pro"}), ("Subscribe", {})]


def test_outbound_links_and_downloads_when_asked_for(visit, collector, site):
    links = [
        "http://user:pw@other.test/a?b=c",
        "/report.PDF?sig=1",
        "http://shop.example.com/",
        "mailto:a@b.c",
        "/v1.2",
    ]
    visit.open("".join(f"<a href='{link}'>link</a> " for link in links), tag="data-outbound data-downloads", head=STAY)
    visit.run("document.querySelectorAll('a').forEach(link => link.click())")
    visit.mark()

    assert custom(collector) == [
        ("Outbound Link: Click", {"url": "http://other.test/a"}),
        ("File Download", {"url": site.url("/report.PDF")}),
    ]


def test_a_hook_edits_and_drops_events(visit, collector, site):
    visit.open(
        path="/users/ada",
        head="""<script>window.raah = {q: [["beforeSend", (event, page) => {
            page.url = page.url.replace("/users/", "/users/x-").replace("ada", "");
            if (event.name === "Secret") return null;
            if (event.name === "Faulty") throw new Error("in the hook");
            if (event.name === "Old") return {...event, name: "New"};
        }]]}</script>""",
    ).run("['Secret', 'Faulty', 'Old'].forEach(name => raah.track(name))")
    visit.mark()

    assert custom(collector) == [("New", {})]
    assert {body["url"] for body in collector.bodies} == {site.url("/users/x-")}


def test_the_opt_out_recipe_stops_every_request(new_page, site, collector):
    page = new_page()
    site.add("/", recipe("Letting a visitor opt out") + collector.tag())
    page.goto(site.url())
    collector.wait("pageview")
    page.get_by_role("checkbox").check()
    page.evaluate("raah.track('While out')")
    page.reload()
    page.get_by_role("checkbox", checked=True).uncheck()
    page.evaluate("raah.track('Back in')")
    collector.wait("custom", name="Back in")

    assert (custom(collector), collector.pages()) == ([("Back in", {})], ["/"])
    assert collector.events("engagement") == []


def test_the_consent_recipe_loads_nothing_until_the_visitor_agrees(page, site, collector):
    html = recipe("Waiting for consent").replace("https://raah.example.com", collector.url("", "raah.test"))
    site.add("/", html + "<h1>Hello</h1>")
    page.goto(site.url("/?utm_source=news"))
    assert collector.requests == []
    page.evaluate("startRaah(); startRaah()")

    assert collector.wait("pageview")[0]["body"]["url"] == site.url("/?utm_source=news")
    assert collector.wait("vital", name="TTFB")


def test_it_needs_only_the_documented_policy_and_stores_nothing(new_page, site, collector):
    origin = collector.url("", "raah.test")
    policy = f"default-src 'none'; script-src {origin}; connect-src {origin}; require-trusted-types-for 'script'"
    site.add("/", collector.tag(), headers={"Content-Security-Policy": policy})
    page = new_page()
    page.context.add_cookies([{"name": "session", "value": "1", "url": origin}])
    page.goto(site.url())
    collector.wait("pageview")

    assert page.context.storage_state(indexed_db=True)["origins"] == []
    assert page.evaluate("[document.cookie, sessionStorage.length]") == ["", 0]
    assert [request.method for request in collector.requests[:2]] == ["GET", "POST"]
    assert not {"Cookie", "Referer"} & set(collector.requests[1].headers)
