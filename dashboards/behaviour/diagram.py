"""A flow, with the labels and links that its template draws."""

from typing import Any

from django.utils.text import Truncator

from dashboards.behaviour.flow import BAR, WIDTH, Node, Ribbon, lay_out
from dashboards.behaviour.paths import stop_name, stop_text, visits_url
from dashboards.parts import State, format_value
from raah.stats.journeys import END, JourneyQuery, Journeys


def diagram(state: State, query: JourneyQuery, found: Journeys) -> dict[str, Any]:
    flow = lay_out(found, query.backwards)

    def size(visits: int) -> str:
        return f"{format_value(visits, 'count')} · {format_value(100 * visits / found.totals[0], 'percent')}"

    def drawn(node: Node) -> dict[str, Any]:
        name, stop = stop_name(query, node.stop), node.stop
        return {
            "node": node,
            "kind": stop.kind if stop else "others",
            "label": Truncator(name).chars(22),
            "name": name,
            "size": size(node.visits),
            "url": state.url({"start": stop_text(stop)}) if stop and stop != END and node.step else None,
        }

    def tip(ribbon: Ribbon) -> str:
        first, second = (ribbon.end, ribbon.start) if query.backwards else (ribbon.start, ribbon.end)
        return f"{stop_name(query, first.stop)} → {stop_name(query, second.stop)}\n{size(ribbon.visits)}"

    word = "before" if query.backwards else "after"
    return {
        "width": WIDTH,
        "height": flow.height,
        "bar": BAR,
        "headings": [
            (column[0].x, f"{step} step{'s' * (step > 1)} {word}") for step, column in enumerate(flow.columns) if step
        ],
        "nodes": [drawn(node) for column in flow.columns for node in column],
        "ribbons": [
            {
                "outline": ribbon.outline,
                "ends": ribbon.end.stop == END,
                "tip": tip(ribbon),
                "url": visits_url(state, query, {node.step: node.stop for node in (ribbon.start, ribbon.end)}),
            }
            for ribbon in flow.ribbons
        ],
    }
