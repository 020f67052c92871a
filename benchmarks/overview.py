"""The overview's six queries through the API, against the same six on the flat table."""

from functools import partial

from benchmarks.support.bench import Bench, median_ms
from benchmarks.support.dataset import FINISHED, LIVE

PAGE = "/articles/topic-2"

# Name, period, filters, the same as SQL, and how many times as fast as the flat table
CASES = [
    ("30 finished days", FINISHED, [], "true", 15),
    ("30 days that end today", LIVE, [], "true", 8),
    ("a click on a page", FINISHED, [["page", "is", [PAGE]]], f"page = '{PAGE}'", 5),
    ("a click on a source", FINISHED, [["source", "is", ["Google"]]], "source = 'Google'", 5),
    ("a click on a country", FINISHED, [["country", "is", ["DE"]]], "country = 'DE'", 5),
    ("a click on a browser", FINISHED, [["browser", "is", ["Chrome"]]], "browser = 'Chrome'", 5),
    (
        "two filters",
        FINISHED,
        [["country", "is", ["US"]], ["device", "is", ["Mobile"]]],
        "country = 'US' AND device = 'Mobile'",
        1,
    ),
    ("a network", FINISHED, [["isp", "is", ["Network 102"]]], "isp = 'Network 102'", 1),
    ("all but one source", FINISHED, [["source", "is_not", ["Google"]]], "source != 'Google'", 1),
    ("pages that contain a text", FINISHED, [["page", "contains", ["topic-1"]]], "page ILIKE '%topic-1%'", 1),
]


def overview(bench: Bench, period: dict[str, str], filters: list) -> None:
    ask = partial(bench.large.ask, "query", filters=filters, **period)
    ask(metrics=["visitors", "visits", "pageviews"])
    ask(metrics=["visitors", "pageviews"], dimensions=["time:day"])
    for dimension in ("page", "source", "country", "browser"):
        assert ask(metrics=["visitors"], dimensions=[dimension], limit=10)["rows"]


def run(bench: Bench) -> None:
    for name, period, filters, condition, speedup in CASES:
        baseline = median_ms(partial(bench.flat.overview, condition, period))
        bench.time(name, median_ms(partial(overview, bench, period, filters)), baseline, speedup)
    bench.page("the whole overview page", "")
    bench.page("the whole overview page, filtered by a country", "?" + 'filter=["country","is",["DE"]]')
