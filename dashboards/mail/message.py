"""A project's report, as an e-mail."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.conf import settings
from django.core.mail import EmailMultiAlternatives
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import strip_tags

from dashboards.mail.schedule import last_whole
from dashboards.models import Subscription
from dashboards.parts import Column, format_value
from dashboards.parts.columns import RATINGS, columns_of, needed_by
from dashboards.parts.dates import Dates
from raah.projects.models import Project
from raah.stats import engine
from raah.stats.conversions import count_goals
from raah.stats.query import Query

FIGURES = ["visitors", "pageviews", "bounce_rate", "visit_duration", "lcp_p75", "inp_p75", "cls_p75", "errors"]
LISTS = {"Top sources": "source", "Top pages": "page"}
LISTED = 5


def report_message(subscription: Subscription, now: datetime) -> EmailMultiAlternatives:
    project = subscription.project
    dates = last_whole(subscription.frequency, project.timezone, now)
    between = {"from": dates.first_day, "to": dates.last_day}
    unsubscribe = settings.RAAH_URL + reverse("unsubscribe", args=[subscription.token])
    context = {
        "project": project,
        "dates": dates,
        "unit": "week" if subscription.frequency == "weekly" else "month",
        "figures": _figures(project, dates, last_whole(subscription.frequency, project.timezone, dates.start)),
        "lists": [(title, rows) for title, rows in _lists(project, dates).items() if rows],
        "url": settings.RAAH_URL + reverse("overview", args=[project.public_id], query=between),
        "unsubscribe": unsubscribe,
    }
    message = EmailMultiAlternatives(
        " ".join(f"{project.name}: your {subscription.frequency} report, {dates.span}".split()),
        render_to_string("mail/report.txt", context),
        to=[subscription.email],
        headers={"List-Unsubscribe": f"<{unsubscribe}>", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click"},
    )
    message.attach_alternative(render_to_string("mail/report.html", context), "text/html")
    return message


def _figures(project: Project, dates: Dates, earlier: Dates) -> list[dict[str, Any]]:
    columns = columns_of(FIGURES)
    row, before = (engine.run(Query(project, each.period, needed_by(columns))).rows[0] for each in (dates, earlier))
    return [
        {
            "label": "Visitors (sum of daily)" if column.key == "visitors" else column.label,
            "value": column.text(row),
            "rating": "few samples" if column.has_few(row) else RATINGS.get(column.rating(row), "").lower(),
            "change": strip_tags(column.change(row, before)),
        }
        for column in columns
        if row[column.key] is not None
    ]


def _lists(project: Project, dates: Dates) -> dict[str, Sequence[tuple[str, str]]]:
    lists: dict[str, Sequence[tuple[str, str]]] = {}
    for title, dimension in LISTS.items():
        rows = engine.run(Query(project, dates.period, ["visitors"], [dimension], limit=LISTED)).rows
        lists[f"{title}, by visitors"] = [
            (Column.of(dimension).text(row), format_value(row["visitors"], "count")) for row in rows
        ]
    goals = list(project.goals.all())
    counts = count_goals(project, dates.period, [goal.match for goal in goals]).rows
    ranked = sorted(zip(goals, counts, strict=True), key=lambda pair: -(pair[1]["visits"] or 0))[:LISTED]
    return lists | {
        "Goals, by conversions": [(goal.name, format_value(row["visits"], "count")) for goal, row in ranked]
    }
