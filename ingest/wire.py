"""What senders post. The types say what is usable; an optional field that is not is left out (see decoding.py)."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

MAX_BODY_BYTES = 256 * 1024
MAX_EVENTS = 500
MAX_AGE_MS = 24 * 3600 * 1000
MAX_VITAL_MS = 600_000

Ms = Annotated[float, Meta(ge=0, lt=2**32)]
Count = Annotated[int, Meta(ge=0, lt=2**32)]


class BaseEvent(Struct, tag_field="type", kw_only=True, gc=False):
    age: Annotated[float, Meta(ge=0, lt=1e300)] | None = None


class PageView(BaseEvent, tag="pageview"):
    pass


class Revenue(Struct, gc=False):
    amount: Annotated[float, Meta(gt=-1e12, lt=1e12)] | Annotated[str, Meta(pattern=r"^-?[0-9]{1,11}(\.[0-9]+)?$")]
    currency: Annotated[str, Meta(pattern=r"^[A-Za-z]{3}\Z")]


class Custom(BaseEvent, tag="custom"):
    name: str
    props: dict[str, str | bool | int | float | None] | None = None
    revenue: Revenue | None = None


class Engagement(BaseEvent, tag="engagement"):
    ms: Ms
    scroll: Annotated[float, Meta(ge=0, le=100)] | None = None


class MoreEngagement(Engagement):
    """Its `ms` is the time since the last report, as Plausible's tracker counts."""


class Vital(BaseEvent, tag="vital"):
    name: Literal["LCP", "INP", "CLS", "FCP", "TTFB"]
    value: Annotated[float, Meta(ge=0, le=MAX_VITAL_MS)]
    target: str | None = None
    parts: dict[str, Ms] | None = None


class Request(BaseEvent, tag="request"):
    kind: Literal["document", "api", "script"]
    url: str
    duration: Ms
    method: str | None = None
    status: Annotated[int, Meta(ge=0, le=999)] | None = None
    operation: str | None = None
    failed: bool | None = None
    bytes: Count | None = None
    dns: Ms | None = None
    tcp: Ms | None = None
    tls: Ms | None = None
    ttfb: Ms | None = None
    download: Ms | None = None


class Blocking(BaseEvent, tag="blocking"):
    url: str
    ms: Ms


class Error(BaseEvent, tag="error"):
    message: str
    name: str | None = None
    stack: str | None = None
    kind: Literal["error", "rejection"] | None = None
    count: Annotated[int, Meta(ge=1, lt=2**32)] | None = None


Event = PageView | Custom | Engagement | Vital | Request | Blocking | Error


class Capped(Struct, gc=False):
    """How many events the sender held back since its last request."""

    request: Count = 0
    error: Count = 0


class Report(Struct, kw_only=True, gc=False):
    """What one page has to tell, however it arrived."""

    url: str
    events: list[Event | None]  # None stands for an event that cannot be used
    view: str | None = None
    seq: Annotated[int, Meta(ge=0, lt=2**31)] | None = None
    referrer: str | None = None
    release: str | None = None
    route: str | None = None
    language: str | None = None
    hash: bool | None = None
    touch: bool | None = None
    bot: bool | None = None
    gpc: bool | None = None
    capped: Capped | None = None


class Body(Report, kw_only=True):
    pid: str


class Line(Report, kw_only=True):
    time: str
    ip: str
    user_agent: str
