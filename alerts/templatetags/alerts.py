from datetime import datetime
from typing import Any

from django import template
from django.utils import timezone
from django.utils.dateformat import format as format_date
from django.utils.html import format_html
from django.utils.safestring import SafeString

from alerts import charts
from alerts.addresses import without_secrets
from alerts.models import Incident, Watch
from alerts.rules.sentences import describe
from raah.stats.values import duration_text

register = template.Library()
register.filter("duration", duration_text)
register.filter("describe", describe)
register.filter("without_secrets", without_secrets)
register.simple_tag(charts.bars, name="bars")

_STATES = {
    "ok": ("good", "OK"),
    "up": ("good", "Up"),
    "firing": ("bad", "Firing"),
    "down": ("bad", "Down"),
    "no_data": ("", "No data"),
    "unknown": ("", "No data"),
}


@register.filter
def moment(at: datetime, pattern: str = "j M Y, H:i") -> SafeString:
    return format_html(
        '<time datetime="{}">{}</time>', at.isoformat(timespec="seconds"), format_date(timezone.localtime(at), pattern)
    )


@register.filter
def lasted(incident: Incident) -> str:
    return duration_text((incident.ended_at or timezone.now()) - incident.started_at)


@register.inclusion_tag("alerts/incidents/notice.html", takes_context=True)
def incidents_notice(context: template.Context, start: datetime, end: datetime) -> dict[str, Any]:
    """For the overview: the incidents that are open, or else those of its period."""
    request, project = context["request"], context["project"]
    if request.access.is_shared:
        return {}
    incidents = project.incidents.defer("evidence").order_by("-started_at")
    shown = incidents.filter(ended_at=None) or incidents.filter(started_at__lt=end, ended_at__gt=start)
    latest = shown.first()
    return {"request": request, "project": project, "latest": latest, "more": latest and shown.count() - 1}


@register.simple_tag
def state_badge(watch: Watch) -> SafeString:
    tone, words = _STATES[watch.state]
    if watch.paused:
        tone, words = "", "Paused"
    elif watch.health == "maintenance":
        tone, words = "info", "Maintenance"
    elif watch.failing_since and tone != "bad":
        tone, words = "bad", "Firing, no data"
    elif watch.streak and not watch.failing_since:
        tone, words = "warn", "Pending"
    return format_html(
        '<span class="badge {}"><span class="dot"></span>{}{}</span>', tone, words, " · muted" * watch.is_muted
    )
