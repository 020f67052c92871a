"""The files of a status page. They link to each other by relative addresses, and so work on a custom domain too."""

import json
import re
from collections.abc import Iterator
from datetime import timedelta
from functools import cache

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.feedgenerator import Atom1Feed
from django.utils.html import linebreaks

from alerts.models import Rendering
from alerts.status import statuspage
from alerts.status.logos import logo_type
from alerts.status.snapshot import Snapshot

HTML = "text/html; charset=utf-8"
RECENT = timedelta(days=14)
STALE_MARK = "<!--stale-->"
BADGE_COLOURS = {"good": "#17803d", "info": "#2456b8", "warn": "#a36200", "bad": "#c22e2e", "none": "#667180"}
BADGE_WORDS = {"good": "operational", "info": "maintenance", "warn": "degraded", "bad": "outage", "none": "unknown"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def files_of(snapshot: Snapshot) -> Iterator[Rendering]:
    page = snapshot.page

    def file(path: str, content_type: str, body: str, stale: str = "") -> Rendering:
        return Rendering(page=page, path=path, content_type=content_type, body=body.encode(), stale_body=stale.encode())

    past = [notice for notice in snapshot.notices if notice.resolved_at]
    recent = [notice for notice in past if notice.started_at > snapshot.at - RECENT][:10]
    context = {"page": page, "snapshot": snapshot, "past": past, "recent": recent}
    with timezone.override(page.project.timezone):
        warning = render_to_string("alerts/public/stale.html", context)
        for path, template in (("", "page"), ("history", "history")):
            html = render_to_string(f"alerts/public/{template}.html", context)
            yield file(path, HTML, html.replace(STALE_MARK, ""), html.replace(STALE_MARK, warning))
    stale = statuspage.documents(snapshot, stale=True)
    for path, document in statuspage.documents(snapshot, stale=False).items():
        yield file(
            path, "application/json", *(json.dumps(one, cls=DjangoJSONEncoder) for one in (document, stale[path]))
        )
    yield file("feed.atom", "application/atom+xml; charset=utf-8", _feed(snapshot))
    yield file("badge.svg", "image/svg+xml", _badge(snapshot.headline[1]), _badge("none"))
    yield file("icon.svg", "image/svg+xml", _icon(snapshot.headline[1]), _icon("none"))
    yield file("style.css", "text/css; charset=utf-8", _styles())
    if logo := bytes(page.logo):
        yield Rendering(page=page, path="logo", content_type=logo_type(logo), body=logo)


@cache
def _styles() -> str:
    return (settings.RAAH_BUILT_DIR / "static/alerts/status.css").read_text()


def _badge(tone: str) -> str:
    width = 14 + round(6.3 * len(BADGE_WORDS[tone]))
    context = {
        "words": BADGE_WORDS[tone],
        "colour": BADGE_COLOURS[tone],
        "width": 46 + width,
        "middle": 46 + width // 2,
    }
    return render_to_string("alerts/public/badge.svg", context)


def _icon(tone: str) -> str:
    circle = f'<circle cx="8" cy="8" r="7" fill="{BADGE_COLOURS[tone]}"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">{circle}</svg>'


def _feed(snapshot: Snapshot) -> str:
    page = snapshot.page
    title = _xml(page.title)
    feed = Atom1Feed(title, page.url, "", feed_url=f"{page.url}feed.atom", feed_guid=page.own_url, author_name=title)
    entries = [
        (
            update.created_at,
            f"{update.get_status_display()}: {notice.title}",
            update.body,
            f"history#incident-{notice.pk}",
            f"update-{update.pk}",
        )
        for notice in snapshot.notices
        for update in notice.updates.all()
    ]
    for window in snapshot.windows:
        text = f"From {window.start:%Y-%m-%d %H:%M %Z} until {window.end:%Y-%m-%d %H:%M %Z}.\n\n{window.description}"
        key = f"maintenance-{window.id}"
        entries.append((window.created_at, f"Planned maintenance: {window.title}", text, f"#{key}", key))
    for at, heading, body, link, key in sorted(entries, reverse=True)[:50]:
        summary = linebreaks(_xml(body), autoescape=True)
        feed.add_item(_xml(heading), page.url + link, summary, updateddate=at, unique_id=f"{page.own_url}#{key}")
    return feed.writeString("utf-8")


def _xml(text: str) -> str:
    return _NOT_IN_XML.sub("", text)
