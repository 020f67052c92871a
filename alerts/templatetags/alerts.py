from datetime import datetime

from django import template
from django.utils import timezone
from django.utils.dateformat import format as format_date
from django.utils.html import format_html
from django.utils.safestring import SafeString

from alerts import charts
from alerts.addresses import without_secrets
from alerts.models import Incident, Watch
from alerts.rules.sentences import describe
from alerts.wording import duration_text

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
