"""A hit: one accepted request, enriched, with nothing left in it that names a person.

Buffers store hits as MessagePack arrays, and a buffer may outlive an upgrade: add fields at the end, with a default.
An unknown text is "", and an unknown measurement is None.
"""

from typing import NamedTuple

from msgspec import Struct, msgpack


class Page(NamedTuple):
    hostname: str
    page: str
    route: str


class Source(NamedTuple):
    source: str = ""
    channel: str = ""
    referrer: str = ""
    utm_source: str = ""
    utm_medium: str = ""
    utm_campaign: str = ""
    utm_term: str = ""
    utm_content: str = ""


class Place(NamedTuple):
    country: str = ""
    region: str = ""
    city: str = ""
    isp: str = ""
    asn: int = 0


class Device(NamedTuple):
    device: str = ""
    browser: str = ""
    browser_version: str = ""
    os: str = ""


class BaseEvent(Struct, array_like=True, gc=False):
    age: int  # ms before the hit's time


class PageView(BaseEvent, tag=0):
    pass


class Custom(BaseEvent, tag=1):
    name: str
    props: dict[str, str] = {}
    amount: float = 0  # below 1e12 either way; stored with four decimals
    currency: str = ""


class Engagement(BaseEvent, tag=2):
    ms: int
    scroll: int | None = None
    adds: bool = False  # `ms` is the time since the last report, not a running total


class Vital(BaseEvent, tag=3):
    name: str  # lcp, inp, cls, fcp or ttfb
    value: float
    target: str = ""
    parts: dict[str, float] = {}


class Request(BaseEvent, tag=4):
    kind: str
    endpoint: str
    host: str
    vendor: str
    duration: float
    method: str = ""
    status: int | None = None
    operation: str = ""
    failed: bool = False
    bytes: int | None = None
    dns: float | None = None
    tcp: float | None = None
    tls: float | None = None
    ttfb: float | None = None
    download: float | None = None


class Blocking(BaseEvent, tag=5):
    script: str  # host and path, as an endpoint
    host: str
    vendor: str
    ms: float


class Error(BaseEvent, tag=6):
    group: str
    grouping_version: int
    name: str
    message: str
    stack: str = ""
    kind: str = "error"
    count: int = 1


Event = PageView | Custom | Engagement | Vital | Request | Blocking | Error


class Head(Struct, array_like=True, gc=False):
    """What places a hit among others. It is read in a fraction of the whole hit's time."""

    project: int  # the project's primary key
    time: int  # when the request came, in Unix ms
    zone: str  # the project's time zone at that moment
    visitor: int  # 64 bits of the day's keyed hash
    view: int  # 64 bits of a hash of the project and the sender's view id; 0 without one


class Hit(Head):
    seq: int | None  # below 2**31; None if the sender gave none, and then no request is a repeat
    page: Page
    release: str
    source: Source
    place: Place
    device: Device
    language: str
    events: list[Event]


encode_hit = msgpack.Encoder().encode
decode_hit = msgpack.Decoder(Hit).decode
decode_head = msgpack.Decoder(Head).decode
