"""Explain and impact on the large installation. Each may take three times the flat table's overview."""

import json
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from pathlib import Path

from benchmarks.support.bench import Bench, median_ms
from benchmarks.support.dataset import TODAY
from benchmarks.support.visitors import AGENTS, network

SPEEDUP = 1 / 3
GOAL = ["event", "is", ["Purchase"]]
METRICS = ("visitors", "pageviews", "bounce_rate", "lcp_p95", "duration_p95", "error_rate", "errors")


def run(bench: Bench) -> None:
    raah, baseline_ms = bench.large, bench.flat_overview_ms
    # The steady traffic has nothing to explain until an incident is added.
    raah.run("import", _incident(bench.scratch(), max(5000, bench.page_views // 100)), "--project", raah.site.id)
    raah.await_summaries()

    def time(name: str, work: Callable[[], object]) -> None:
        bench.time(name, median_ms(work, runs=3), baseline_ms, SPEEDUP, "explain and impact")

    # Together, the two halves hold as many rows as the flat table.
    explain, halves = partial(raah.ask, "explain"), _days(15, 1) | _days(30, 16, "baseline_")
    for metric in METRICS:
        assert explain(metric=metric, **halves)["causes"], metric
        time(f"explain {metric}, 15 days against 15", partial(explain, metric=metric, **halves))
    time("explain duration_p95, one day", partial(explain, metric="duration_p95", **_days(2, 2)))
    impact = partial(raah.ask, "impact", goal=GOAL)
    time("impact, 30 days", impact)
    time("impact, 30 days on phones", partial(impact, filters=[["device", "is", ["Mobile"]]]))
    time("impact, 7 days", partial(impact, **_days(7, 1)))
    goal = raah.site.api("POST", f"projects/{raah.site.id}/goals/", {"name": "Buy", "value": "Purchase"})
    time("the Impact page", partial(raah.load_page, f"impact/?goal={goal.raise_for_status().json()['id']}"))


def _days(first_ago: int, last_ago: int, prefix: str = "") -> dict[str, str]:
    return {f"{prefix}from": str(TODAY - timedelta(first_ago)), f"{prefix}to": str(TODAY - timedelta(last_ago))}


def _incident(folder: Path, visits: int) -> Path:
    """Event lines of a campaign whose visitors all have a bad time."""
    call = {"type": "request", "kind": "api", "url": "https://api.example.com/offer", "duration": 4000, "status": 503}
    events = [{"type": "pageview"}, {"type": "vital", "name": "LCP", "value": 9000}, call]
    body = {
        "time": f"{TODAY - timedelta(2)}T12:00:00Z",
        "user_agent": AGENTS[0],
        "url": "https://example.com/offer?utm_campaign=surge",
        "events": [*events, {"type": "error", "message": "No offer"}],
    }
    path = folder / "incident.jsonl"
    with path.open("w") as file:
        for number in range(visits):
            print(json.dumps(body | {"ip": f"{network(number >> 8)}.{number & 255}", "view": f"v{number}"}), file=file)
    return path
