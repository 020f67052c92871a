"""One visit's views and steps, in words."""

from typing import Any

from django.utils.dateformat import format as format_date

from dashboards.experience.timings import PHASES, VITAL_PARTS, parts_bar
from dashboards.parts import Column, State, format_value
from dashboards.parts.filters import is_
from raah.stats.query import Row
from raah.stats.rows import instant
from raah.stats.visit_steps import View
from raah.store.tables import VITALS

_REQUEST_KINDS = {"api": "Request", "document": "Document", "script": "Script"}


def shown_views(state: State, views: list[View]) -> list[dict[str, Any]]:
    return [
        {
            "view": view,
            "clock": format_date(state.dates.local(instant(view.time)), "H:i:s"),
            "engaged": None if view.measured.get("engaged") is None else view.measured["engaged"] / 1000,
            "vitals": [_vital(name, view.measured) for name in VITALS if view.measured.get(name) is not None],
            "steps": [
                {"offset": _offset(step["time"] - view.time)} | _STEPS[step["type"]](state, step) for step in view.steps
            ],
        }
        for view in views
    ]


def _offset(ms: int) -> str:
    return ("+" if ms >= 0 else "−") + format_value(abs(ms), "ms")


def _vital(name: str, measured: Row) -> Row:
    column, parts = Column.of(f"{name}_p75"), measured[f"{name}_parts"]
    means = {f"{name}_{part}_avg": ms for part, ms in parts.items()}
    return {
        "name": name.upper(),
        # Stored in single precision, in which 0.1 is a little more than that.
        "value": column.html({column.key: round(measured[name], 6)}),
        "target": measured[f"{name}_target"],
        "bar": parts_bar(VITAL_PARTS[name], means) if parts and name in VITAL_PARTS else "",
    }


def _request(state: State, step: Row) -> Row:
    status = step["status"]
    failed = step["failed"] or status == 0 or (status or 0) >= 500
    outcome = (
        "network failure"
        if status == 0
        else " ".join(filter(None, (status and str(status), "failed" * step["failed"])))
    )
    return {
        "kind": _REQUEST_KINDS[step["kind"]],
        "text": " ".join(filter(None, (step["method"], step["endpoint"], step["operation"]))),
        "url": state.link("network", is_("endpoint", step["endpoint"]), query={"kind": step["kind"]}),
        "outcome": outcome,
        "outcome_tone": "bad" if failed else "warn" if (status or 0) >= 400 else "",
        "figure": format_value(step["duration"], "ms"),
        "bar": parts_bar(PHASES, {metric: step[metric.split("_")[1]] for metric in PHASES}),
    }


def _blocking(state: State, step: Row) -> Row:
    return {
        "kind": "Blocking",
        "tone": "warn",
        "text": step["script"],
        "detail": step["vendor"],
        "figure": format_value(step["blocked"], "ms"),
    }


def _error(state: State, step: Row) -> Row:
    return {
        "kind": "Error",
        "tone": "bad",
        "text": ": ".join(filter(None, (step["error_name"], step["error_message"]))),
        "url": state.link("error_group", key=step["error_group"]),
        "figure": f"{step['occurrences']:,} times" if step["occurrences"] > 1 else "",
    }


def _event(state: State, step: Row) -> Row:
    return {
        "kind": "Event",
        "tone": "info",
        "text": step["event"],
        "detail": ", ".join(f"{name}: {value}" for name, value in step["props"].items()),
        "figure": f"{format_value(step['amount'], 'money')} {step['currency']}" if step["currency"] else "",
    }


_STEPS = {"request": _request, "blocking": _blocking, "error": _error, "event": _event}
