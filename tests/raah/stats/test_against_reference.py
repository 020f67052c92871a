"""Random queries on random traffic give what a plain reading of the definitions gives, with and without summaries."""

from datetime import timedelta
from random import Random

import pytest
import time_machine

from ingest.buffers.sqlite import SqliteBuffer
from ingest.hit import encode_hit
from ingest.writer import memory
from ingest.writer.loop import Writer
from raah.stats import catalog, planner
from raah.stats.query import Period
from raah.store import summaries
from tests.support.random_traffic import DAYS, START, random_hits
from tests.support.reference import COUNTS, OF_ENGAGEMENT, OF_ERRORS, OF_REQUESTS, OF_VISITS, Reference
from tests.support.traffic import rows

TRAFFIC = ["visitors", "visits", "pageviews", "events", "conversion_rate", *OF_VISITS, *OF_ENGAGEMENT]
VITALS = ["lcp_p50", "lcp_p75", "lcp_samples", "lcp_good", "lcp_poor", "cls_p75", "cls_good", "cls_poor"]
TIMES = ["time:minute", "time:hour", "time:day", "time:day", "time:week", "time:month"]
VALUES = {
    "page": ["/", "/Pricing", "/docs/100%", "/o'neil\\x", "/ÄRGER"],
    "route": ["/orders/:id", "/"],
    "hostname": ["example.com", "docs.example.com"],
    "release": ["1.0", None],
    "entry_page": ["/", "/Pricing"],
    "exit_page": ["/", "/orders/17"],
    "source": ["Google", "Direct", "news", None],
    "channel": ["Referral", "Direct"],
    "utm_campaign": ["Spring", None],
    "country": ["SE", "DE", None],
    "city": ["Lund", None],
    "asn": [64500, None],
    "device": ["Mobile", "Desktop"],
    "browser": ["Chrome", "Safari"],
    "language": ["de", None],
    "event": ["Signup", "Buy"],
    "prop:plan": ["pro", None],
    "currency": ["EUR", None],
    "target": ["img", None],
    "kind": ["api"],
    "status": [0, 200, None],
    "party": ["first", "third"],
    "endpoint": ["api.example.com/a/:id"],
    "error_message": ["another"],
}
PATTERNS = {"contains": ["o", "är", "_", "%", "\\", "0"], "matches": ["*", "/*", "*o*", "/docs/a_b", "/docs/_*", "2*"]}
PATTERNS["not_contains"] = PATTERNS["contains"]


def random_filter(random, names):
    if random.random() < 0.15:
        return [random.choice(["did", "did_not"]), random_match(random, ["page", "event", "prop:plan", "exit_page"])]
    return random_match(random, names)


def random_match(random, names):
    name, operator = random.choice(names), random.choice(["is"] * 6 + ["is_not", *PATTERNS])
    options = PATTERNS.get(operator, VALUES[name])
    return [name, operator, random.sample(options, min(len(options), random.choice([1, 1, 2])))]


def random_query(random):
    pool = random.choice(
        [TRAFFIC, TRAFFIC, ["visitors", "visits"], VITALS, OF_REQUESTS, [*TRAFFIC, *VITALS, *OF_ERRORS]]
    )
    metrics = random.sample(pool, random.randint(1, min(4, len(pool))))
    names = [name for name in VALUES if all(catalog.supports(metric, name) for metric in metrics)]
    if random.random() < 0.4:
        names = ["page", "source", "country", "device", "browser"]  # those that summaries hold in pairs
    dimensions = random.sample(names, random.choice([0, 1, 1, 1, 2])) + random.choices(TIMES, k=random.random() < 0.3)
    if "currency" in dimensions:
        metrics.append("revenue")
    filters = [random_filter(random, names) for _ in range(random.choice([0, 0, 1, 1, 2]))]
    start = START + timedelta(minutes=random.randrange(-1500, 3000))
    end = start + timedelta(minutes=random.randrange(1500, DAYS * 1440))
    return (
        metrics,
        dimensions,
        filters,
        Period(start, end) if random.random() < 0.25 else Period(start.date(), end.date()),
    )


def agrees(found, expected):
    if isinstance(expected, list):
        return found is not None and any(low <= found <= high for low, high in expected)
    return found == (None if expected is None else pytest.approx(expected))


def check(project, reference, query):
    metrics, dimensions, filters, period = query
    expected = reference.answer(*query)
    answer = rows(project, " ".join(metrics), " ".join(dimensions), filters, period, limit=10_000)
    found = {tuple(row[name] for name in dimensions): row for row in answer}
    assert len(found) == len(answer)
    if len(dimensions) == 1 and dimensions[0].startswith("time:"):
        expected = {key: {name: 0 if COUNTS.fullmatch(name) else None for name in metrics} for key in found} | expected
    assert found.keys() == expected.keys(), query
    for key, row in found.items():
        assert all(agrees(row[name], expected[key][name]) for name in metrics), f"{query} {row} {expected[key]}"


def write_live(hits, random, folder):
    """In batches of any size, with restarts between some."""
    buffer = SqliteBuffer(folder / "buffer.sqlite3", 1 << 30)
    writer = Writer(buffer)
    for hit in hits:
        buffer.append([(hit.project, encode_hit(hit))])
        if random.random() < 0.025:
            writer.drain()
            writer = Writer(buffer) if random.random() < 0.3 else writer
    writer.drain()
    assert (buffer.check(), buffer.set_aside_count()) == (0, 0)
    buffer.close()


@pytest.mark.parametrize(("seed", "zone"), [(1, "Europe/Berlin"), (2, "Asia/Kathmandu"), (3, "America/Los_Angeles")])
def test_random_queries(store, make_project, tmp_path, monkeypatch, seed, zone):
    monkeypatch.setattr(memory, "GENERATION_BYTES", 20_000)
    random, project = Random(seed), make_project(timezone=zone)
    hits = random_hits(project, random)
    reference, queries = Reference(hits, zone), [random_query(random) for _ in range(110)]
    write_live(hits[:-60], random, tmp_path)
    with time_machine.travel(START + timedelta(days=30)):
        summaries.summarise(project)
        write_live(hits[-60:], random, tmp_path)  # late for their days' summaries
        for query in queries[:30]:
            check(project, reference, query)
        summaries.summarise(project)

    reads = []
    original = planner.Plan._summary
    monkeypatch.setattr(planner.Plan, "_summary", lambda *arguments: reads.append(1) or original(*arguments))
    for query in queries:
        check(project, reference, query)
    assert len(reads) > 20

    monkeypatch.setattr(planner.Plan, "_grouping", lambda *_: None)
    for query in queries:
        check(project, reference, query)
