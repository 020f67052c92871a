import pytest

from tests.support.browser import launch
from tests.support.server import eventually

NO_NAVIGATION_API = "<script>delete window.navigation</script><nav id=navigation></nav>"
FAST_CLOCK = """<script>
    const [now, wait] = [performance.now.bind(performance), setTimeout];
    performance.now = () => now() * 20;
    setTimeout = (work, ms) => wait(work, ms / 20);
</script>"""


@pytest.mark.parametrize("head", ["", NO_NAVIGATION_API], ids=["navigation-api", "history-wrappers"])
def test_each_change_of_path_is_one_view(visit, collector, head):
    visit.open(path="/a", head=head)
    for step in [
        "history.pushState(0, '', '/b')",
        "history.replaceState(0, '', '/c')",
        "history.pushState(0, '', '/d'); history.replaceState(0, '', '/d')",
        "history.pushState(0, '', '/private'); history.replaceState(0, '', '/login')",
        "history.replaceState(0, '', '/login/?next=1'); history.replaceState(0, '', '#top')",
        "new Promise(done => { onpopstate = () => done(); history.back() })",
    ]:
        visit.run(step)
        visit.mark()

    assert collector.pages() == ["/a", "/b", "/c", "/d", "/login", "/d"]
    assert len({event["body"]["view"] for event in collector.events("pageview")}) == 6


@pytest.mark.parametrize(("tag", "pages"), [("", ["/app"]), ("data-hash", ["/app#/a", "/app#/b"])])
def test_fragments_are_pages_only_with_hash_routing(visit, collector, tag, pages):
    visit.open(path="/app#/a?token=secret", tag=tag).mark()
    for fragment in ["#/b", "#/b?tab=2"]:
        visit.run("fragment => { location.hash = fragment }", fragment)
        visit.mark()

    assert collector.pages() == pages
    assert collector.bodies[0].get("hash", False) is bool(tag)


def test_a_tag_included_twice_counts_once(visit, collector):
    visit.open(head=collector.tag()).run("fetch('/api').then(response => response.text())")

    assert len(visit.collect("request", kind="api")) == 1
    assert collector.pages() == ["/"]


def test_only_campaign_parameters_leave_the_page(visit, collector, site):
    visit.open(
        path="/p?email=a@b.c&utm_source=n%26ws&ref=x&gclid=Cj0K&token=1#access_token=2",
        tag='data-release="1.4.2"',
        referer=site.url("/search?q=secret", "search.test"),
    )
    body = collector.wait("pageview")[0]["body"]

    assert body["url"] == site.url("/p?utm_source=n%26ws&ref=x&gclid=1")
    assert body["referrer"] == site.url("/search", "search.test")
    assert (body["pid"], body["seq"], body["release"], body["language"]) == ("proj_test", 0, "1.4.2", "en-US")
    assert not {"bot", "touch", "gpc", "capped"} & body.keys()


def test_a_later_view_does_not_repeat_the_outside_referrer(visit, collector, site):
    visit.open(path="/a?utm_source=x", referer="http://search.test/").run("history.pushState(0, '', '/b')")

    assert collector.wait("pageview", 2)[1]["body"]["referrer"] == site.url("/a")


def test_a_view_waits_for_its_route(visit, collector):
    visit.open(path="/blog/one", tag="data-route", head="<script>performance.now = () => 1</script>")
    visit.run("painted().then(() => raah.route('/blog/[slug]'))")
    collector.wait("pageview")
    visit.run("history.pushState(0, '', '/shop/7'); painted().then(() => raah.route('/shop/[id]'))")

    assert [event["body"]["route"] for event in collector.wait("pageview", 2)] == ["/blog/[slug]", "/shop/[id]"]


def test_a_view_whose_route_never_comes_is_still_counted(visit, collector):
    visit.open(tag="data-route", head=FAST_CLOCK)

    assert "route" not in collector.wait("pageview")[0]["body"]


@pytest.mark.parametrize("host", ["other.test", "example.com.evil.test"])
def test_a_foreign_host_sends_nothing_and_says_why(visit, collector, host):
    visit.open(host=host).run("raah.track('Signup'); painted()")
    visit.hide()

    assert visit.warnings == [f'Raah: nothing is sent: {host} is not in data-domain="example.com"']
    assert visit.run("performance.getEntriesByType('resource').filter(entry => /ingest/.test(entry.name))") == []
    assert (collector.attempts, visit.crashes) == ([], [])


@pytest.mark.parametrize(
    ("domain", "host"),
    [("other.test, https://www.Example.com/", "shop.example.com"), ("bücher.test", "xn--bcher-kva.test")],
)
def test_domains_are_read_as_people_write_them(page, site, collector, domain, host):
    site.add("/", collector.tag(domain=domain))
    page.goto(site.url("/", host))

    assert collector.wait("pageview")


def test_what_only_the_browser_knows_is_passed_on(visit, collector):
    visit.open(
        head="""<script>
            Object.defineProperties(navigator, {maxTouchPoints: {value: 5}, globalPrivacyControl: {value: true}});
            window.Cypress = {};
        </script>"""
    )

    assert {"touch": True, "gpc": True, "bot": True}.items() <= collector.wait("pageview")[0]["body"].items()


def test_a_driven_browser_is_marked_as_a_bot(playwright, site, collector):
    site.add("/", collector.tag())
    with launch(playwright, webdriver=True) as driven:
        driven.new_page().goto(site.url())

        assert eventually(lambda: collector.bodies)[0]["bot"] is True
