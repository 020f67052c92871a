"""Ready-made rules."""

from collections.abc import Container, Iterable
from typing import Any

from django.db import transaction

from alerts.models import Channel, Rule
from raah.projects.models import Project

_API = [["kind", "is", ["api"]], ["party", "is", ["first"]]]
PRESETS: dict[str, dict[str, Any]] = {
    "api_errors": {"name": "API calls fail", "metric": "error_rate", "filters": _API, "above": 5, "min_samples": 50},
    "api_slow": {
        "name": "API calls are slow",
        "metric": "duration_p95",
        "filters": _API,
        "above": 2000,
        "min_samples": 50,
    },
    "lcp": {"name": "Pages load slowly", "metric": "lcp_p75", "above": 4000, "window_minutes": 30},
    "inp": {"name": "Pages react slowly", "metric": "inp_p75", "above": 500, "window_minutes": 30},
    "new_error": {"name": "New error", "kind": "new_error", "metric": "errors"},
    "silence": {"name": "Traffic has stopped", "kind": "silence", "metric": "pageviews", "window_minutes": 30},
    "traffic_drop": {
        "name": "Traffic has halved",
        "kind": "change",
        "metric": "visits",
        "below": 50,
        "window_minutes": 60,
        "min_samples": 50,
    },
}


def draft(key: str, project: Project) -> Rule:
    return Rule(project=project, preset=key, **PRESETS[key])


@transaction.atomic
def add(keys: Container[str], projects: Iterable[Project]) -> int:
    """Each new rule tells all of its project's channels. A project that has a preset already keeps its own."""
    added, wanted = 0, [key for key in PRESETS if key in keys]
    for project in projects:
        present, channels = set(project.rules.values_list("preset", flat=True)), list(Channel.of(project))
        for rule in (draft(key, project) for key in wanted if key not in present):
            rule.save()
            rule.channels.set(channels)
            added += 1
    return added
