"""Traffic for tests that run in this process, through the real steps and the real store.

    load(project, [line("10:00", "/pricing", PAGEVIEW, vital("LCP", 900))])
    assert total(project, "pageviews lcp_p75") == (1, 900)

Such tests need the `store` fixture.
"""

import itertools
import json
import secrets
from datetime import date, datetime

from ingest.imports import loading
from ingest.pipeline import LineReader, Site
from raah.stats import engine
from raah.stats.parse import parse_filters
from raah.stats.query import Period, Query
from raah.store.models import Origin
from tests.support.server import CHROME

FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:143.0) Gecko/20100101 Firefox/143.0"
IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.6 Mobile/15E148 Safari/604.1"
DAY = date(2026, 3, 10)
ALL_TIME = Period(date(2020, 1, 1), date(2099, 1, 1))
PAGEVIEW = {"type": "pageview"}

_views = itertools.count(1)


def address(number):
    return f"2001:db8::{number >> 16:x}:{number & 0xFFFF:x}"


def custom(name, **props):
    return {"type": "custom", "name": name, "props": props}


def vital(name, value, **fields):
    return {"type": "vital", "name": name, "value": value, **fields}


def request(url, duration, kind="api", **fields):
    return {"type": "request", "kind": kind, "url": url, "duration": duration, **fields}


def error(message, **fields):
    return {"type": "error", "name": "TypeError", "message": message, **fields}


def line(when, path="/", *events, who=0, agent=CHROME, **fields):
    """An event line. `when` is a datetime, ISO text, or a UTC time on DAY; `who` numbers the address."""
    if isinstance(when, datetime):
        when = when.isoformat()
    elif "T" not in when:
        when = f"{DAY}T{when}+00:00"
    return {
        "time": when,
        "ip": address(who),
        "user_agent": agent,
        "url": path if "://" in path else f"https://example.com{path}",
        "view": f"view{next(_views)}",
        "seq": 0,
        "events": list(events) or [PAGEVIEW],
    } | fields


def hits_of(project, lines, secret=None):
    reader = LineReader(Site.of(project), secret or secrets.token_bytes(32))
    return [hit for one in lines if (hit := reader.read(json.dumps(one).encode())[0])]


def load(project, lines):
    """Stores lines as an import does, and leaves their days unsummarised."""
    load_hits(project, hits_of(project, lines))


def load_hits(project, hits):
    loading.load(Origin.objects.create(project=project), [sorted(hits, key=lambda hit: (hit.time, hit.seq or 0))])


def rows(project, metrics, dimensions="", filters=(), period=ALL_TIME, **fields):
    return engine.run(
        Query(project, period, metrics.split(), dimensions.split(), parse_filters(filters), **fields)
    ).rows


def total(project, metrics, **fields):
    """One metric's value, or a tuple of several."""
    return _pick(rows(project, metrics, **fields)[0], metrics)


def by(project, dimensions, metrics="pageviews", **fields):
    return {_pick(row, dimensions): _pick(row, metrics) for row in rows(project, metrics, dimensions, **fields)}


def _pick(row, names):
    values = tuple(row[name] for name in names.split())
    return values if len(values) > 1 else values[0]
