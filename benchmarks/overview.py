"""The overview's six queries through the API, against the same six on the flat table."""

from functools import partial

from benchmarks.support.bench import FULL_SIZE, Bench, median_ms
from benchmarks.support.dataset import FINISHED, LIVE

CLICK, OTHER = ("the overview with a clicked row", 5), ("the overview with other filters", 1)


def click(dimension: str, value: str) -> tuple:
    return f"{dimension} {value}", FINISHED, [[dimension, "is", [value]]], f"{dimension} = '{value}'", CLICK


def other(name: str, condition: str, *filters: list) -> tuple:
    return name, FINISHED, list(filters), condition, OTHER


# Name, period, filters, the same as SQL, and the target with how many times as fast as the flat table it asks for
CASES = [
    ("30 finished days", FINISHED, [], "true", ("the overview", 15)),
    ("30 days that end today", LIVE, [], "true", ("the live overview", 8)),
    click("page", "/articles/topic-2"),
    click("page", "/articles/topic-9"),
    click("source", "Google"),
    click("source", "site8.example"),
    click("country", "DE"),
    click("country", "JP"),
    click("browser", "Chrome"),
    click("browser", "Opera"),
    other(
        "a country and a device",
        "country = 'US' AND device = 'Mobile'",
        ["country", "is", ["US"]],
        ["device", "is", ["Mobile"]],
    ),
    other(
        "a page and a source",
        "page = '/articles/topic-3' AND source = 'Google'",
        ["page", "is", ["/articles/topic-3"]],
        ["source", "is", ["Google"]],
    ),
    other("a network", "isp = 'Network 102'", ["isp", "is", ["Network 102"]]),
    other("a campaign", "utm_campaign = 'campaign-2'", ["utm_campaign", "is", ["campaign-2"]]),
    other("three countries", "country IN ('DE', 'GB', 'FR')", ["country", "is", ["DE", "GB", "FR"]]),
    other("all but one source", "source != 'Google'", ["source", "is_not", ["Google"]]),
    other(
        "visits that saw a page",
        f"visit IN (SELECT visit FROM flat WHERE day >= '{FINISHED['from']}' AND page = '/articles/topic-9')",
        ["did", ["page", "is", ["/articles/topic-9"]]],
    ),
    other("pages that contain a text", "page ILIKE '%topic-1%'", ["page", "contains", ["topic-1"]]),
]


def overview(bench: Bench, period: dict[str, str], filters: list) -> None:
    ask = partial(bench.large.ask, "query", filters=filters, **period)
    ask(metrics=["visitors", "visits", "pageviews"])
    ask(metrics=["visitors", "pageviews"], dimensions=["time:day"])
    for dimension in ("page", "source", "country", "browser"):
        assert ask(metrics=["visitors"], dimensions=[dimension], limit=10)["rows"]


def run(bench: Bench) -> None:
    runs = 5 if bench.page_views <= FULL_SIZE else 3
    for name, period, filters, condition, (target, speedup) in CASES:
        baseline = median_ms(partial(bench.flat.overview, condition, period), runs)
        ms = median_ms(partial(overview, bench, period, filters), runs)
        bench.time(name, ms, baseline, speedup, target)
