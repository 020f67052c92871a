"""Plausible's own tracker, from npm, against a running Raah."""

from tests.support.server import ROOT, Installation, eventually

PAGE = """<!doctype html><title>Shop</title>
<button class="plausible-event-name=Sign+Up plausible-event-plan=Pro">Sign up</button>
<script type="module">
  import { init } from "/plausible.js";
  init({ domain: "example.com", endpoint: "%s/api/event" });
</script>"""


def test_the_tracker_works_unchanged(tmp_path, site, page):
    raah = Installation(tmp_path)
    project = raah.project()
    with raah:
        site.add("/plausible.js", (ROOT / "node_modules/@plausible-analytics/tracker/plausible.js").read_text())
        site.add("/", PAGE % raah.url)
        page.clock.install()
        page.clock.pause_at(page.evaluate("Date.now() / 1000") + 60)

        def sent(action):
            with page.expect_response("**/api/event") as answer:
                action()
            assert answer.value.status == 202

        sent(lambda: page.goto(site.url("/?utm_source=newsletter")))
        sent(lambda: page.get_by_role("button").click())
        sent(lambda: page.evaluate("plausible('Buy', { revenue: { currency: 'EUR', amount: 19.9 } })"))
        # The tracker reports the time since its last report whenever the page loses the focus.
        for ms in (4000, 5000):
            page.evaluate("document.hasFocus = () => true; dispatchEvent(new Event('focus'))")
            page.clock.run_for(ms)
            sent(lambda: page.evaluate("document.hasFocus = () => false; dispatchEvent(new Event('blur'))"))
        sent(lambda: page.evaluate("history.pushState(null, '', '/pricing')"))

        eventually(lambda: project.total("pageviews") == (2,))
        assert project.total("visitors visits events engaged_time scroll_depth") == (1, 1, 2, 9, 100)
        assert project.rows("pageviews", "page source") == [
            {"page": "/", "source": "newsletter", "pageviews": 1},
            {"page": "/pricing", "source": "newsletter", "pageviews": 1},
        ]
        assert project.rows("revenue", "event prop:plan currency") == [
            {"event": "Buy", "prop:plan": None, "currency": "EUR", "revenue": 19.9},
            {"event": "Sign Up", "prop:plan": "Pro", "currency": None, "revenue": None},
        ]
