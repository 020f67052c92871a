"""Stops and paths, in words and in addresses."""

from collections.abc import Mapping

from dashboards.behaviour.actions import action_text, read_action
from dashboards.parts import State
from raah.stats.journeys import END, JourneyQuery, Stop


def parameters_of(query: JourneyQuery) -> dict[str, str]:
    return {
        "start": stop_text(query.anchor),
        "direction": "before" if query.backwards else "after",
        "depth": str(query.depth),
    }


def read_stop(text: str) -> Stop:
    kind, name = read_action(text)
    return END if not name else Stop("page" if kind == "page" else "event", name)


def stop_text(stop: Stop) -> str:
    """The end is spelt as an event with no name, which no real event can be."""
    return action_text("event" if stop == END else stop.kind, stop.name)


def stop_name(query: JourneyQuery, stop: Stop | None) -> str:
    if stop == END:
        return "Entered the site" if query.backwards else "Left the site"
    return stop.name if stop else "Others"


def path_name(query: JourneyQuery, steps: Mapping[int, Stop]) -> str:
    names = [stop_name(query, steps[step]) if step in steps else "…" for step in range(max(steps) + 1)]
    return " → ".join(reversed(names) if query.backwards else names)


def visits_url(state: State, query: JourneyQuery, steps: Mapping[int, Stop | None]) -> str | None:
    if None in steps.values():
        return None
    chosen = {f"step{step}": stop_text(stop) for step, stop in steps.items() if step and stop}
    return state.link("journey_visits", query=parameters_of(query) | chosen)
