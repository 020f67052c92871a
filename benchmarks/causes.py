"""Explain and impact on the large installation. Each may take three times the flat table's overview."""

import json
from datetime import timedelta
from functools import partial
from pathlib import Path

from benchmarks.support.bench import Bench, median_ms
from benchmarks.support.dataset import TODAY, Dataset
from benchmarks.support.visitors import AGENTS, network

SPEEDUP = 1 / 3
GOAL = ["event", "is", ["Purchase"]]
METRICS = ("visitors", "pageviews", "bounce_rate", "lcp_p95", "duration_p95", "error_rate", "errors")


def run(bench: Bench) -> None:
    baseline_ms = bench.flat_overview_ms
    # A copy of its own, since the steady traffic has nothing to explain until an incident is added.
    with Dataset(bench.scratch(), bench.page_views) as raah:
        raah.run(
            "import", str(_incident(bench.scratch(), max(5000, bench.page_views // 100))), "--project", raah.site.id
        )

        def time(name: str, endpoint: str, **fields: object) -> None:
            bench.time(name, median_ms(partial(raah.ask, endpoint, **fields), runs=3), baseline_ms, SPEEDUP)

        # Together, the two halves hold as many rows as the flat table.
        halves = _days(15, 1) | _days(30, 16, "baseline_")
        for metric in METRICS:
            assert raah.ask("explain", metric=metric, **halves)["causes"], metric
            time(f"explain {metric}, 15 days against 15", "explain", metric=metric, **halves)
        time("explain duration_p95, one day", "explain", metric="duration_p95", **_days(2, 2))
        time("impact, 30 days", "impact", goal=GOAL)
        time("impact, 30 days on phones", "impact", goal=GOAL, filters=[["device", "is", ["Mobile"]]])
        time("impact, 7 days", "impact", goal=GOAL, **_days(7, 1))
        raah.site.api(
            "POST", f"projects/{raah.site.id}/goals/", {"name": "Buy", "value": "Purchase"}
        ).raise_for_status()
        bench.time("the Impact page", median_ms(partial(raah.load_page, "impact/"), runs=3), baseline_ms, SPEEDUP)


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
