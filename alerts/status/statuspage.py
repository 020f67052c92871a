"""A snapshot in the JSON of Statuspage's public API, which many tools can read."""

from typing import Any

from alerts.models import Notice
from alerts.models.status import Stage
from alerts.status.snapshot import Part, Snapshot, Window

Json = dict[str, Any]


def documents(snapshot: Snapshot, stale: bool) -> dict[str, Json]:
    page = snapshot.page
    head = {"id": str(page.pk), "name": page.title, "url": page.url, "time_zone": page.project.timezone}
    head_part = {"page": {**head, "updated_at": snapshot.at, "stale": stale}}
    status = {"status": {"indicator": snapshot.indicator, "description": snapshot.headline[0]}}
    by_id = {part.id: _component(snapshot, part, position) for position, part in enumerate(snapshot.parts, 1)}
    components = {"components": list(by_id.values())}
    incidents = [_incident(snapshot, notice, by_id) for notice in snapshot.notices[:50]]
    unresolved = {"incidents": [incident for incident in incidents if not incident["resolved_at"]]}
    windows = {"scheduled_maintenances": [_maintenance(snapshot, window, by_id) for window in snapshot.windows]}
    bodies: dict[str, Json] = {
        "status": status,
        "summary": {**status, **components, **unresolved, **windows},
        "components": components,
        "incidents": {"incidents": incidents},
        "incidents/unresolved": unresolved,
        "scheduled-maintenances": windows,
    }
    return {f"api/v2/{name}.json": {**head_part, **body} for name, body in bodies.items()}


def _component(snapshot: Snapshot, part: Part, position: int) -> Json:
    return {
        "id": str(part.id),
        "name": part.name,
        # Statuspage has no word for this, and its clients reject one that they do not know.
        "status": "operational" if part.status == "no_data" else part.status,
        "has_data": part.status != "no_data",
        "description": None,
        "position": position,
        "group": False,
        "group_id": None,
        "page_id": str(snapshot.page.pk),
        "showcase": True,
        "only_show_if_degraded": False,
        "start_date": None,
        "created_at": snapshot.page.created_at,
        "updated_at": snapshot.at,
    }


def _incident(snapshot: Snapshot, notice: Notice, components: dict[int, Json]) -> Json:
    updates = list(notice.updates.all())
    return {
        "id": str(notice.pk),
        "name": notice.title,
        "status": updates[0].status,
        "impact": notice.impact,
        "shortlink": f"{snapshot.page.url}history#incident-{notice.pk}",
        "page_id": str(snapshot.page.pk),
        "components": [components[one.pk] for one in notice.components.all() if one.pk in components],
        "created_at": notice.started_at,
        "started_at": notice.started_at,
        "updated_at": updates[0].created_at,
        "monitoring_at": next((one.created_at for one in updates if one.status == Stage.MONITORING), None),
        "resolved_at": notice.resolved_at,
        "incident_updates": [
            _update(str(one.pk), str(notice.pk), one.status, one.body, one.created_at) for one in updates
        ],
    }


def _maintenance(snapshot: Snapshot, window: Window, components: dict[int, Json]) -> Json:
    id, status = f"m{window.id}", "in_progress" if window.is_running else "scheduled"
    return {
        "id": id,
        "name": window.title,
        "status": status,
        "impact": "maintenance",
        "shortlink": f"{snapshot.page.url}#maintenance-{window.id}",
        "page_id": str(snapshot.page.pk),
        "components": [components[part.id] for part in window.parts],
        "created_at": window.created_at,
        "started_at": window.start,
        "updated_at": window.created_at,
        "monitoring_at": None,
        "resolved_at": None,
        "incident_updates": [_update(id, id, status, window.description, window.created_at)],
        "scheduled_for": window.start,
        "scheduled_until": window.end,
    }


def _update(id: str, incident: str, status: str, body: str, at: Any) -> Json:
    times = dict.fromkeys(("display_at", "created_at", "updated_at"), at)
    return {"id": id, "incident_id": incident, "status": status, "body": body, **times}
