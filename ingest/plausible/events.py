"""Reads one of Plausible's events as a report of Raah's own."""

import re
from typing import Any
from urllib.parse import urlsplit

from ingest import wire
from ingest.decoding import Decoder, load_leniently
from ingest.refusals import InvalidBody

MAX_DOMAINS = 10

# The apps' SDKs have no host to name, and send app://localhost/screen.
_APP_ORIGIN = re.compile(r"\A(?!https?:)[a-z][a-z0-9+.-]{0,31}://localhost(?=[/?#]|\Z)", re.IGNORECASE)
_reports = Decoder(wire.Report)


class Event:
    def __init__(self, body: bytes) -> None:
        given = load_leniently(body)
        if not isinstance(given, dict):
            raise InvalidBody("The JSON must be an object.")
        self._given = given
        self._name, self._url = self._required("name", "n"), self._required("url", "u")
        self.domains = [_host(domain) for domain in self._required("domain", "d").split(",", MAX_DOMAINS)]
        if len(self.domains) > MAX_DOMAINS:
            raise InvalidBody(f"The field domain names more than {MAX_DOMAINS} sites.")

    def report(self, host: str, language: str | None) -> wire.Report:
        """`host` stands in for an app's."""
        report = _reports.repair(
            {
                "url": _APP_ORIGIN.sub(f"https://{host}", self._url),
                "referrer": self._field("referrer", "r"),
                "hash": self._field("hashMode", "h") in (1, "1", "true"),
                "language": language,
                "events": [self._event()],
            }
        )
        if isinstance(event := report.events[0], wire.Engagement):
            report.events = [wire.MoreEngagement(ms=event.ms, scroll=event.scroll)]
        return report

    def _event(self) -> dict[str, Any]:
        if self._name == "pageview":
            return {"type": "pageview"}
        if self._name == "engagement":
            scroll = self._field("sd")
            # A page that shrinks after it was scrolled reports over 100.
            scroll = min(scroll, 100) if isinstance(scroll, int | float) else None
            return {"type": "engagement", "ms": self._field("e") or 0, "scroll": scroll}
        props = self._object("props", "p", "meta", "m")
        return {
            "type": "custom",
            "name": self._name,
            "props": {key: value for key, value in props.items() if value != ""},
            "revenue": self._object("revenue", "$"),
        }

    def _field(self, *names: str) -> Any:
        return next((self._given[name] for name in names if self._given.get(name) is not None), None)

    def _required(self, *names: str) -> str:
        value = self._field(*names)
        if not isinstance(value, str | int) or not str(value).strip():
            raise InvalidBody(f"The field {names[0]} (or {names[1]}) is missing or is not text.")
        return str(value)

    def _object(self, *names: str) -> dict[str, Any]:
        """Older scripts send an object as JSON text."""
        value = self._field(*names)
        try:
            value = load_leniently(value.encode()) if isinstance(value, str) else value
        except InvalidBody:
            return {}
        return value if isinstance(value, dict) else {}


def _host(domain: str) -> str:
    """Plausible lets a site's name have a path. A project's id passes unchanged."""
    domain = domain.strip()
    try:
        return domain if domain.startswith("proj_") else urlsplit(f"//{domain.split('://')[-1]}").hostname or ""
    except ValueError:
        return ""
