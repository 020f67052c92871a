"""Lays out journeys as a flow diagram: a column of bars for each step, and ribbons between them."""

from dataclasses import dataclass
from itertools import pairwise

from raah.stats.journeys import END, Journeys, Stop

WIDTH, BAR, LABEL_ROOM = 1040, 10, 200
TOP, FULL_HEIGHT, MIN_SLOT, GAP = 34, 260, 34, 8

# None stands for all the stops that are too rare to show.
Place = Stop | None


@dataclass
class Node:
    step: int
    stop: Place
    visits: int
    x: float
    y: float
    height: float
    entered: float = 0  # how much of its height the ribbons on each side have taken
    left: float = 0


@dataclass(frozen=True)
class Ribbon:
    start: Node
    end: Node
    visits: int
    outline: str


@dataclass(frozen=True)
class Flow:
    columns: list[list[Node]]
    ribbons: list[Ribbon]
    height: float


def lay_out(journeys: Journeys, backwards: bool) -> Flow:
    """Time runs from left to right, so looking back puts the anchor last."""
    scale, count = FULL_HEIGHT / journeys.totals[0], len(journeys.totals)
    columns, height = [], 0.0
    for step, stops in enumerate(journeys.stops):
        x = (count - 1 - step if backwards else step) * (WIDTH - LABEL_ROOM) / max(1, count - 1)
        sizes: dict[Place, int] = {stop: visits for stop, visits in stops.items() if stop != END}
        sizes |= {None: journeys.totals[step] - sum(stops.values()), END: stops.get(END, 0)}
        column, y = [], float(TOP)
        for stop, visits in sizes.items():
            if visits:
                column.append(Node(step, stop, visits, x, y, max(1.5, visits * scale)))
                y += max(MIN_SLOT, visits * scale) + GAP
        columns.append(column)
        height = max(height, y)
    ribbons = [
        _ribbon(start, end, visits, scale)
        for (starts, ends), links in zip(pairwise(columns), journeys.links, strict=True)
        for start, end, visits in _flows(starts, ends, links)
    ]
    return Flow(columns, ribbons, height)


def _flows(starts: list[Node], ends: list[Node], links: dict[tuple[Stop, Stop], int]) -> list[tuple[Node, Node, int]]:
    """What the named links leave over of each bar goes to, or comes from, the rare stops."""
    flows: dict[tuple[Place, Place], int] = {(one, other): visits for (one, other), visits in links.items()}
    onward = [start for start in starts if start.stop != END]
    for end in ends:
        if end.stop is not None:
            flows[None, end.stop] = end.visits - sum(visits for (_, to), visits in links.items() if to == end.stop)
    for start in onward:
        flows[start.stop, None] = start.visits - sum(visits for (one, _), visits in flows.items() if one == start.stop)
    return [
        (start, end, visits) for start in onward for end in ends if (visits := flows.get((start.stop, end.stop), 0)) > 0
    ]


def _ribbon(start: Node, end: Node, visits: int, scale: float) -> Ribbon:
    x1, x2 = (start.x + BAR, end.x) if start.x < end.x else (start.x, end.x + BAR)
    y1, y2, middle, width = start.y + start.left, end.y + end.entered, (x1 + x2) / 2, max(0.5, visits * scale)
    start.left += visits * scale
    end.entered += visits * scale
    outline = (
        f"M{x1:.1f} {y1:.1f}C{middle:.1f} {y1:.1f} {middle:.1f} {y2:.1f} {x2:.1f} {y2:.1f}v{width:.1f}"
        f"C{middle:.1f} {y2 + width:.1f} {middle:.1f} {y1 + width:.1f} {x1:.1f} {y1 + width:.1f}z"
    )
    return Ribbon(start, end, visits, outline)
