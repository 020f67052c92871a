"""What users type, ask and link to, and what the servers that they name answer."""

import json
from contextlib import suppress
from functools import cache
from types import SimpleNamespace
from unittest.mock import patch
from urllib.parse import urlencode

import httpx
from django.core.exceptions import ValidationError
from django.http import QueryDict

from alerts import addresses
from alerts.channels.kinds import KINDS, NotSent
from alerts.models import Monitor
from alerts.uptime.probe import probe
from dashboards.parts import filters
from dashboards.parts.state import State
from ingest.site import Site
from raah import outbound
from raah.errors import RaahError
from raah.faults import groups
from raah.hosts import display_host, normalize_host
from raah.projects.cleaning import LISTS
from raah.projects.models import Project, Team
from raah.stats.parse import parse_filters, parse_period
from tests.fuzzing.store import PROJECT
from tests.fuzzing.targets.base import EXAMPLE, json_of, target, text_of
from tests.fuzzing.targets.visitors import EVENTS
from tests.support import traffic
from tests.support.people import client_as, key_client


@target("https://ann:secret@Bücher.example:8443/a/:id/%C3%A9*?token=1", "bücher.example", "10.0.0.0/8", "/admin/*")
def typed_settings(data):
    """Nothing here resolves a name or opens a connection."""
    text = text_of(data)
    for name, clean in LISTS.items():
        with suppress(ValidationError):
            Site.of(Project(**{"pk": 1, "team": Team(), "domains": []} | {name: clean([text])}))
    try:
        host = normalize_host(text)
    except ValueError:
        pass
    else:
        assert normalize_host(host) == host
        display_host(host)
    with suppress(outbound.Refused):
        outbound.parse(text, base=outbound.parse("https://example.com/a"))
    with suppress(outbound.Refused):
        outbound.parse(text)
        addresses.host_only(text), addresses.without_password(text)


_FILTERS = [
    ["did", ["prop:plan", "is", ["Pro", 3.0, None]]],
    ["asn", "is_not", [13335]],
    ["country", "matches", ["S*"]],
]


@target(["2026-03-01", "2026-03-31T12:00:00+02:00", _FILTERS])
def queries(data):
    match json_of(data):
        case [start, end, given]:
            parsed = parse_filters(given)
            assert parse_filters(json.loads(json.dumps([one.as_json() for one in parsed]))) == parsed
            parse_period(start, end)


@target(
    *(f"from=2026-09-06&to=2026-09-30&compare=year&filter={json.dumps(one)}" for one in _FILTERS),
    "from=2026-03-01T10:00:00 02:00&to=2026-03-02T10:00:00Z",
    "period=month&add.dimension=country&add.operator=is&add.value=Sweden&add.property=a",
)
def page_addresses(data):
    query = QueryDict(data, encoding="utf-8") if data.count(b"&") < 1000 else QueryDict()
    state = State(SimpleNamespace(GET=query), EXAMPLE, "visitors")
    for dates in filter(None, (state.dates, state.earlier, state.dates.step(1), state.dates.step(-1))):
        assert dates.start < dates.end
        assert dates.label and dates.parameters and dates.intervals and dates.interval  # noqa: PT018
    for condition in state.chosen_filters:
        assert filters.decode_filter(filters.encode_filter(condition)) == condition
    state.filtered()
    if "add.dimension" in query:
        state.url_with_only(filters.with_edit(state.chosen_filters, query))


@target(
    ["text/html; charset=latin-1", "Wed, 21 Oct 2026 07:28:00 GMT", '{"retry_after": 1.5} ok'],
    ["text/plain; charset=punycode", "120", "a"],
)
def answers_of_servers(data):
    match json_of(data):
        case [str(content_type), str(wait), str(body)]:
            content_type, wait, body = (text.encode(errors="replace") for text in (content_type, wait, body))
            reply = outbound.Reply(429, httpx.Headers({b"content-type": content_type, b"retry-after": wait}), body)
            with patch.object(outbound, "call", return_value=reply):
                probe(Monitor(expected_status="429", keyword="ok"))
                with suppress(NotSent):
                    KINDS["discord"].post("", {})


def _site():
    if not Project.objects.filter(pk=PROJECT - 1).exists():  # Each test starts from an empty database.
        _new_site.cache_clear()
    return _new_site()


@cache
def _new_site():
    """A project with events of every kind, its owner's browser, and a client with its key."""
    project = Project.objects.create(pk=PROJECT - 1, team=Team.objects.create(), domains=["example.com"])
    traffic.load(
        project, [traffic.line(f"10:0{n}", f"/{n % 2}", *EVENTS, who=n // 2, release=f"1.{n % 2}") for n in range(8)]
    )
    groups.refresh(project)
    project.goals.create(name="Buy", kind="event", value="Buy")
    return project, client_as(project.team), key_client(project)


_DAY = {"from": "2026-03-10", "to": "2026-03-10T12:00:00Z", "filters": [["page", "contains", ["/"]]]}


@target(
    ["query", _DAY | {"metrics": ["visitors", "lcp_p75"], "dimensions": ["time:hour"], "limit": 5, "offset": 0}],
    [
        "query",
        _DAY | {"metrics": ["revenue"], "dimensions": ["prop:plan", "currency"], "order_by": [["revenue", "asc"]]},
    ],
    ["query", _DAY | {"metrics": ["error_rate"], "dimensions": ["status"], "filters": _FILTERS}],
    ["funnel", _DAY | {"steps": [["page", "matches", ["/*"]], ["event", "is", ["Buy"]]], "dimension": "device"}],
    ["explain", _DAY | {"metric": "duration_p95", "baseline_from": "2026-03-09", "baseline_to": "2026-03-09"}],
    ["impact", _DAY | {"goal": ["prop:plan", "is", ["Pro"]]}],
)
def questions(data):
    match json_of(data):
        case ["query" | "funnel" | "explain" | "impact" as name, dict(body)]:
            project, _, api = _site()
            answer = api.post(f"/api/v1/{name}", json.dumps(body | {"project": project.public_id}), "application/json")
            if answer.status_code != 200:
                assert answer.status_code < 500
                raise RaahError(answer.json()["detail"])


_PAGES = {
    "": {"metric": "lcp_p75", "compare": "year"},
    "reports/page/": {"report.search": "a", "report.page": "2"},
    "filter-values/": {"add.dimension": "page", "add.value": "a"},
    "goals/event/": {"name": "Buy"},
    "journeys/": {"start": "/0", "depth": "2"},
    "visits/": {"having": "lcp_p75", "over": "800", "ids": "0"},
    "vitals/": {},
    "network/": {},
    "errors/": {},
    "releases/": {},
    "impact/": {},
    "explain/": {"metric": "duration_p95"},
    "alerts/new/": {"metric": "error_rate"},
}


@target(
    *(
        [path, {"from": "2026-03-10", "to": "2026-03-10", "filter": _DAY["filters"][0]} | more]
        for path, more in _PAGES.items()
    )
)
def pages(data):
    match json_of(data):
        case [str(path), dict(query)] if path in _PAGES:
            project, browser, _ = _site()
            texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in query.items()}
            answer = browser.get(f"/p/{project.public_id}/{path}?{urlencode(texts, errors='surrogatepass')}")
            if answer.status_code != 200:
                assert answer.status_code < 500
                raise RaahError
