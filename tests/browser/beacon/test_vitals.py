import pytest

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="600" height="400"><text y="20">{}</text></svg>'.format(
    "detail " * 2000
)
PAINTED = "observed('largest-contentful-paint')"


def latest(events):
    return max(events, key=lambda event: event["body"]["seq"])


def test_a_slow_image_is_named_and_its_time_split(visit, site):
    site.add("/hero.svg", PICTURE, delay=0.3)
    visit.open("<main id=top><img class='hero wide' src=/hero.svg alt='private words'></main>").run(PAINTED)
    lcp = latest(visit.collect("vital", name="LCP"))

    assert lcp["target"] == "#top>img.hero.wide"
    assert list(lcp["parts"]) == ["ttfb", "load_delay", "load_duration", "render_delay"]
    assert lcp["parts"]["load_duration"] >= 290
    assert sum(lcp["parts"].values()) == lcp["value"]


def test_a_slow_handler_is_named_and_its_time_split(visit):
    visit.open("<button class=buy onclick='spin(200)'>Buy</button>").run(PAINTED)
    visit.page.click("button")
    visit.run("observed('event', entry => entry.name === 'click')")
    inp = latest(visit.collect("vital", name="INP"))

    assert inp["target"] == "body>button.buy"
    assert list(inp["parts"]) == ["input_delay", "processing", "presentation_delay"]
    assert inp["parts"]["processing"] >= 190
    assert sum(inp["parts"].values()) == inp["value"]


def test_an_element_that_its_handler_removes_is_still_named(visit):
    visit.open("<h1>Hello</h1><button id=close onclick='spin(200); this.remove()'>Close</button>").run(PAINTED)
    visit.page.click("button")
    visit.run("observed('event', entry => entry.name === 'click')")

    assert latest(visit.collect("vital", name="INP"))["target"] == "#close"


def test_a_growing_shift_is_reported_again_under_a_higher_number(visit, collector):
    visit.open("<p id=text style='height: 300px'>Hello</p>").run(PAINTED)
    shift = """top => { const since = performance.now(); document.body.style.paddingTop = top;
        return observed('layout-shift', entry => entry.startTime > since) }"""
    visit.run(shift, "50px")
    visit.flush()
    first = latest(collector.events("vital", name="CLS"))
    visit.run(shift, "300px")
    visit.flush()
    second = latest(collector.events("vital", name="CLS"))

    assert 0 < first["value"] < second["value"]
    assert first["body"]["view"] == second["body"]["view"]
    assert second["target"] in {"#text", "body"}


def test_a_still_page_has_a_shift_of_zero_and_no_interaction(visit, collector):
    visit.open().run(PAINTED)

    assert visit.collect("vital", name="CLS")[0]["value"] == 0
    assert sorted(event["name"] for event in collector.events("vital")) == ["CLS", "FCP", "LCP", "TTFB"]


@pytest.mark.parametrize("first_byte", [0, -5, 1e9])
def test_an_impossible_first_byte_is_unknown(visit, collector, first_byte):
    visit.open(
        head=f"<script>Object.defineProperty(PerformanceResourceTiming.prototype, 'responseStart', {{value: {first_byte}}})</script>"
    ).flush()

    assert collector.events("vital", name="TTFB") == collector.events("request", kind="document") == []


APP = """<button onclick="history.pushState(0, '', '{}'); spin(60); main.innerHTML = '<h2 id=next>The next page</h2>'">Go</button>
    <main id=main><h1 id=first>The first page</h1></main>"""


def test_a_soft_navigation_has_vitals_of_its_own(visit, collector, site):
    visit.open(APP.format("/next")).run(PAINTED)
    visit.page.click("button")
    visit.run("observed('soft-navigation')")

    soft = visit.collect("vital", name="LCP", target="#next")[0]
    assert soft["body"]["url"] == site.url("/next")
    assert soft["value"] >= 60
    assert collector.events("vital", name="LCP", target="#first")[0]["body"]["url"] == site.url("/")
    assert [event["body"]["url"] for event in collector.events("vital", name="TTFB")] == [site.url("/")]


def test_a_new_query_does_not_replace_the_load_of_its_view(visit, collector):
    visit.open(APP.format("?tab=2")).run(PAINTED)
    visit.page.click("button")
    visit.run("observed('soft-navigation')")
    visit.collect("vital", name="INP")

    assert {event["target"] for event in collector.events("vital", name="LCP")} == {"#first"}
    assert len(collector.events("vital", name="FCP")) == 1


def test_without_soft_navigations_vitals_belong_to_the_loading_view(visit, site):
    visit.open(APP.format("/next"), head="<script>delete window.PerformanceSoftNavigation</script>").run(PAINTED)
    visit.page.click("button")

    assert visit.collect("vital", name="INP")[0]["body"]["url"] == site.url("/")
