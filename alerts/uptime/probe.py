"""One HTTP check."""

from dataclasses import dataclass, field
from datetime import datetime

import httpx
from django.utils import timezone

from alerts.models import Monitor
from alerts.models.monitors import status_ranges
from raah import outbound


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
    if monitor.keyword:
        charset = httpx.Headers({"content-type": reply.headers.get("content-type", "")})
        text = httpx.Response(reply.status, headers=charset, content=reply.body).text
        if (monitor.keyword.casefold() in text.casefold()) == monitor.keyword_absent:
            return f"The answer {'holds' if monitor.keyword_absent else 'lacks'} “{monitor.keyword}”"
    return ""
