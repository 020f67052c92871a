"""Each event as it came, to the event that is stored."""

import re
from itertools import islice

from ingest import hit, wire
from ingest.site import Site
from ingest.steps.endpoints import find_endpoint
from ingest.steps.errors import errors
from ingest.steps.grouping import VERSION
from ingest.steps.labels import clean

MAX_NAME = 120  # of an event, an operation, a property and a vital's part
MAX_PROPS = 30
MAX_PROP_VALUE = 500
MAX_TARGET = 255
MAX_PARTS = 10
MAX_CLS = 100

_METHOD = re.compile(r"[A-Za-z-]{1,20}")


def convert_events(site: Site, report: wire.Report, since_midnight: int) -> tuple[list[hit.Event], dict[str, int]]:
    """The events that are kept, and the number of the others by reason."""
    kept: list[hit.Event] = []
    drops: dict[str, int] = {}
    viewed = False
    for event in report.events:
        result: hit.Event | str = "invalid"
        if event is not None:
            age = min(int(event.age), wire.MAX_AGE_MS) if event.age else 0
            if type(event) is wire.PageView:
                if not (viewed and report.view):
                    kept.append(hit.PageView(age and min(age, since_midnight)))
                    viewed = True
                    continue
            elif type(event) is wire.Custom:
                result = _custom(event, min(age, since_midnight))
            else:
                result = _measurement(event, age, site, report.url)
        if isinstance(result, str):
            drops[result] = drops.get(result, 0) + 1
        else:
            kept.append(result)
    return kept, drops


def _measurement(event: wire.Event, age: int, site: Site, page_url: str) -> hit.Event | str:
    if type(event) is wire.Request:
        return _request(event, age, site, page_url)
    if type(event) is wire.Vital:
        return _vital(event, age)
    if isinstance(event, wire.Engagement):
        scroll = None if event.scroll is None else round(event.scroll)
        return hit.Engagement(age, int(event.ms), scroll, type(event) is wire.MoreEngagement)
    if type(event) is wire.Blocking:
        script = find_endpoint(site, event.url, page_url)
        return hit.Blocking(age, *script, event.ms) if script else "invalid"
    assert type(event) is wire.Error
    if not (error := errors[event.name, event.message, event.stack]):
        return "noise"
    group, name, message, stack = error
    return hit.Error(age, group, VERSION, name, message, stack, event.kind or "error", event.count or 1)


def _custom(event: wire.Custom, age: int) -> hit.Custom | str:
    name = clean(event.name.strip(), MAX_NAME)
    if not name:
        return "invalid"
    custom = hit.Custom(age, name)
    if event.props:
        given = ((key, value) for key, value in event.props.items() if key and value is not None)
        custom.props = {clean(key, MAX_NAME): _as_text(value) for key, value in islice(given, MAX_PROPS)}
    if event.revenue:
        custom.amount, custom.currency = float(event.revenue.amount), event.revenue.currency.upper()
    return custom


def _as_text(value: str | float) -> str:
    if isinstance(value, str):
        return clean(value, MAX_PROP_VALUE)
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value).removesuffix(".0")[:MAX_PROP_VALUE]


def _vital(event: wire.Vital, age: int) -> hit.Vital | str:
    if event.name == "CLS" and event.value > MAX_CLS:
        return "invalid"
    vital = hit.Vital(age, event.name.lower(), event.value, clean(event.target, MAX_TARGET))
    if event.parts:
        vital.parts = {clean(name, MAX_NAME): ms for name, ms in islice(event.parts.items(), MAX_PARTS)}
    return vital


def _request(event: wire.Request, age: int, site: Site, page_url: str) -> hit.Request | str:
    if not (endpoint := find_endpoint(site, event.url, page_url)):
        return "invalid"
    return hit.Request(
        age,
        event.kind,
        *endpoint,
        event.duration,
        event.method.upper() if event.method and _METHOD.fullmatch(event.method) else "",
        event.status,
        clean(event.operation, MAX_NAME),
        event.failed or False,
        event.bytes,
        event.dns,
        event.tcp,
        event.tls,
        event.ttfb,
        event.download,
    )
