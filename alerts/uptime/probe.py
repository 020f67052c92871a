"""One HTTP check."""

import re
from dataclasses import dataclass, field
from datetime import datetime

import webencodings
from django.utils import timezone

from alerts.models import Monitor
from alerts.models.monitors import status_ranges
from raah import outbound

_CHARSET = re.compile(r'charset="?([\w:.-]+)', re.ASCII)


@dataclass(frozen=True)
class Result:
    monitor: Monitor  # as it was when the check began
    at: datetime
    error: str = ""
    status: int | None = None
    phases: dict[str, float] = field(default_factory=dict)
    certificate: outbound.Certificate | None = None

    @property
    def duration(self) -> float | None:
        return sum(self.phases.values()) if self.phases else None


def probe(monitor: Monitor) -> Result:
    at = timezone.now()
    try:
        reply = outbound.call(
            monitor.url,
            method=monitor.method,
            headers=monitor.headers,
            body=monitor.body.encode() if monitor.method == "POST" else b"",
            # One check ends before the next begins.
            seconds=min(monitor.timeout_seconds, monitor.interval_seconds),
            follow_redirects=monitor.follow_redirects,
        )
    except outbound.CallFailed as error:
        return Result(monitor, at, str(error)[:400])
    return Result(monitor, at, _fault(monitor, reply), reply.status, reply.phases, reply.certificate)


def _fault(monitor: Monitor, reply: outbound.Reply) -> str:
    if not any(reply.status in accepted for accepted in status_ranges(monitor.expected_status)):
        return f"HTTP {reply.status}, not {monitor.expected_status}"
    if monitor.keyword and (monitor.keyword.casefold() in _text(reply).casefold()) == monitor.keyword_absent:
        return f"The answer {'holds' if monitor.keyword_absent else 'lacks'} “{monitor.keyword}”"
    return ""


def _text(reply: outbound.Reply) -> str:
    """Only in the web's encodings: the server picks one, and some of Python's own codecs fail on any page."""
    named = _CHARSET.search(reply.headers.get("content-type", "").lower().replace("latin-", "latin"))
    return webencodings.decode(reply.body, (named and webencodings.lookup(named[1])) or webencodings.UTF8)[0]
