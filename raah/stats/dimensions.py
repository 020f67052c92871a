"""Every dimension, declared once."""

from dataclasses import dataclass
from difflib import get_close_matches

from raah.stats.query import InvalidQuery

GROUPS = ("traffic", "vitals", "requests", "blocking", "errors")
TIME_UNITS = ("minute", "hour", "day", "week", "month")
PROP_PREFIX = "prop:"


@dataclass(frozen=True)
class Dimension:
    name: str
    label: str
    description: str
    groups: tuple[str, ...] = GROUPS  # the families of metrics that have it
    numeric: bool = False
    unknown: str | int | None = ""  # as it is stored
    of_custom_events: bool = False  # naming it narrows a query to them
    made_from: str = ""  # the column, where that has another name

    @property
    def column(self) -> str:
        return self.made_from or self.name

    @property
    def time_unit(self) -> str:
        return self.name.removeprefix("time:") if self.name.startswith("time:") else ""


def _time(unit: str) -> Dimension:
    if unit in ("minute", "hour"):
        return Dimension(f"time:{unit}", unit.title(), "The local start, with its offset.", made_from="time")
    description = "The first local date." + " Weeks start on Monday." * (unit == "week")
    return Dimension(f"time:{unit}", unit.title(), description, made_from="day")


def _utm(field: str) -> Dimension:
    return Dimension(f"utm_{field}", f"UTM {field}", f"The visit's utm_{field}, decoded and otherwise as typed.")


_TRAFFIC, _REQUESTS, _SCRIPTS, _ERRORS = ("traffic",), ("requests",), ("requests", "blocking"), ("errors",)

DIMENSIONS = {
    dimension.name: dimension
    for dimension in (
        *map(_time, TIME_UNITS),
        Dimension("page", "Page", "The path, decoded once, without query, fragment or trailing slash."),
        Dimension("hostname", "Hostname", "The host that served the page."),
        Dimension("route", "Route", "The framework's pattern for the page, or else the page with its ids replaced."),
        Dimension("release", "Release", "The site's version, from the tag's data-release."),
        Dimension("entry_page", "Entry page", "The page of the visit's first action."),
        Dimension("exit_page", "Exit page", "The page of the visit's last action.", _TRAFFIC),
        Dimension("source", "Source", "From utm_source, else ref, else the referrer; Direct without any."),
        Dimension("channel", "Channel", "The kind of source: Organic Search, Paid Social, Email and so on."),
        Dimension("referrer", "Referrer", "The host and path of the page that linked to the site."),
        *map(_utm, ("source", "medium", "campaign", "term", "content")),
        Dimension("country", "Country", "The two-letter code, such as SE."),
        Dimension("region", "Region", "The state or province, in English."),
        Dimension("city", "City", "The city, in English."),
        Dimension("isp", "ISP", "The owner of the visitor's network."),
        Dimension("asn", "ASN", "The number of the visitor's network.", numeric=True, unknown=0),
        Dimension("device", "Device", "Desktop, Mobile or Tablet."),
        Dimension("browser", "Browser", "The browser, with its mobile builds under the same name."),
        Dimension("browser_version", "Browser version", "The major version, as text."),
        Dimension("os", "System", "The operating system."),
        Dimension("language", "Language", "The browser's primary language tag, such as de."),
        Dimension("event", "Event", "A custom event's name.", _TRAFFIC, of_custom_events=True),
        Dimension("currency", "Currency", "The currency of a custom event's revenue.", _TRAFFIC, of_custom_events=True),
        Dimension("target", "Element", "The element at fault.", ("vitals",)),
        Dimension("kind", "Request kind", "document, api or script.", _REQUESTS),
        Dimension("endpoint", "Endpoint", "The host and path, with ids replaced by :id.", _REQUESTS),
        Dimension("operation", "Operation", "The name that the page gave the request, as GraphQL needs.", _REQUESTS),
        Dimension("method", "Method", "The HTTP method.", _REQUESTS),
        Dimension("status", "Status", "The HTTP status; 0 if the network failed.", _REQUESTS, True, unknown=None),
        Dimension("host", "Host", "The host that was called, or that served the script.", _SCRIPTS),
        Dimension("vendor", "Vendor", "A known third party's name.", _SCRIPTS),
        Dimension(
            "party", "Party", "first for the project's own domains and hosts, else third.", _SCRIPTS, made_from="host"
        ),
        Dimension("script", "Script", "The host and path of the script that held the main thread.", ("blocking",)),
        Dimension("error_group", "Error group", "A stable id for one bug.", _ERRORS),
        Dimension("error_name", "Error name", "The error's class, such as TypeError.", _ERRORS),
        Dimension("error_message", "Error message", "The error's message.", _ERRORS),
        Dimension("error_kind", "Error kind", "error, or rejection for an unhandled promise.", _ERRORS),
    )
}


def find(name: str) -> Dimension:
    """A declared dimension, or a custom events' property."""
    if name in DIMENSIONS:
        return DIMENSIONS[name]
    if name.startswith(PROP_PREFIX) and (label := name.removeprefix(PROP_PREFIX)):
        return Dimension(name, label, "A custom event's property.", _TRAFFIC, of_custom_events=True, made_from="props")
    raise unknown_name("dimension", name, list(DIMENSIONS))


def unknown_name(kind: str, name: str, known: list[str]) -> InvalidQuery:
    hint = "".join(f" Did you mean {match}?" for match in get_close_matches(name[:100], known, n=1))
    return InvalidQuery(f"There is no {kind} named {name[:100]!r}.{hint}")
