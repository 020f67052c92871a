"""The hard cases of the behaviour reports, whole, against the flat table's overview."""

from functools import partial

from benchmarks.support.bench import Bench

TOP, NEXT = "/articles/topic-1", "/articles/topic-2"
GOALS = [
    {"name": "Bought", "kind": "event", "value": "Purchase"},
    {"name": "Read one page", "kind": "page", "value": TOP},
    {"name": "Read a section", "kind": "page", "value": f"{TOP}*"},
]
FUNNELS = {
    "three steps": [TOP, NEXT, "Purchase"],
    "eight steps that every visit enters": ["/articles/*"] * 7 + ["Purchase"],
}


def run(bench: Bench) -> None:
    raah = bench.large
    bench.page("the overview page, filtered by a country", "?" + 'filter=["country","is",["DE"]]')
    bench.page("pages, searched and sorted by LCP", "reports/page/?page.search=topic-1&page.sort=-lcp_p75")
    bench.page("pages, as CSV", "reports/page/?csv=page")

    for goal in GOALS:
        made = raah.site.api("POST", f"projects/{raah.site.id}/goals/", goal).raise_for_status().json()
        bench.page(f"the goal {goal['value']}", f"goals/{made['id']}/")
    bench.page("goals", "goals/")
    bench.page("the top campaign", "campaigns/?" + 'filter=["utm_campaign","is",["campaign-1"]]')

    for name, steps in FUNNELS.items():
        fields = {f"step{place}": step for place, step in enumerate(steps, 1)}
        fields |= {"name": name, "csrfmiddlewaretoken": raah.http.cookies["raah_csrf"]}
        saved = raah.http.post(f"/p/{raah.site.id}/funnels/new/", data=fields)
        bench.page(f"a funnel of {name}", saved.headers["Location"])
    steps = [["page", "is", [TOP]], ["page", "is", [NEXT]], ["event", "is", ["Purchase"]]]
    bench.request("a funnel by country, through the API", partial(raah.ask, "funnel", steps=steps, dimension="country"))

    bench.page("journeys after the top page", "journeys/")
    bench.page("journeys five steps before an event", "journeys/?start=Purchase&direction=before&depth=5")
