"""The paths that visits take after, or before, their first time at a page or an event."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

from raah.projects.models import Project
from raah.stats.families import TRAFFIC
from raah.stats.query import Did, Filter, Match, Period
from raah.stats.scope import Scope
from raah.stats.sequences import ORDER, sealed_days

MAX_DEPTH = 5
STOPS_A_STEP = 6
# The commonest links of each step, and the commonest whole paths
_KEPT = 1000

# A stop travels as a number, since sorting millions of texts is slow. 0 is the visit's end, or looking back, its start.
_STOP = "if(custom, bitOr(cityHash64(event), 1), bitShiftLeft(cityHash64(page), 1))"


class Stop(NamedTuple):
    kind: Literal["page", "event", "end"]
    name: str = ""


END = Stop("end")
Path = tuple[Stop, ...]


@dataclass(frozen=True)
class JourneyQuery:
    project: Project
    period: Period
    anchor: Stop
    backwards: bool = False
    depth: int = 3
    filters: Sequence[Filter] = ()


@dataclass(frozen=True)
class Journeys:
    """Step 0 is the anchor. A page or event that repeats straight away counts once."""

    totals: list[int] = field(default_factory=list)  # the visits at each step, with those that end there
    stops: list[dict[Stop, int]] = field(default_factory=list)  # each step's commonest
    links: list[dict[tuple[Stop, Stop], int]] = field(default_factory=list)  # from each step's commonest to the next's
    paths: dict[Path, int] = field(default_factory=dict)
    omitted_days: list[date] = field(default_factory=list)


def follow(query: JourneyQuery) -> Journeys:
    scope = Scope(query.project, query.period)
    # One pass over the distinct paths counts each kind of piece of them.
    found = scope.fetch(f"""
        SELECT piece.1 AS kind, piece.2 AS step, piece.3 AS stops, sum(taken) AS visits,
            sum(visits) OVER (PARTITION BY kind, step)
        FROM (SELECT path, count() AS taken FROM ({_paths(scope, query)}) GROUP BY path)
        ARRAY JOIN arrayConcat(
            [('path', 0, path)],
            arrayMap(at -> ('stop', at, [path[at + 1]]), range(length(path))),
            arrayMap(at -> ('link', at, arraySlice(path, at + 1, 2)), arrayPopBack(range(length(path))))
        ) AS piece
        GROUP BY kind, step, stops
        ORDER BY kind, step, stops = [0] DESC, visits DESC, stops LIMIT {_KEPT} BY kind, step""")
    pieces: dict[tuple[str, int], dict[tuple[int, ...], int]] = defaultdict(dict)
    totals = {}
    for kind, step, stops, visits, total in found:
        pieces[kind, step][tuple(stops)] = visits
        if kind == "stop":
            totals[step] = total
    shown_stops = [
        [number for (number,) in pieces["stop", step]][: STOPS_A_STEP + ((0,) in pieces["stop", step])]
        for step in totals
    ]
    names = _names(scope, {number for numbers in (*shown_stops, *pieces["path", 0]) for number in numbers})
    return Journeys(
        list(totals.values()),
        [
            {names[number]: pieces["stop", step][number,] for number in numbers}
            for step, numbers in enumerate(shown_stops)
        ],
        [
            {
                (names[one], names[other]): visits
                for (one, other), visits in pieces["link", step].items()
                if one in shown_stops[step] and other in shown_stops[step + 1]
            }
            for step in range(len(totals) - 1)
        ],
        {tuple(names[number] for number in numbers): visits for numbers, visits in pieces["path", 0].items()},
        sealed_days(scope),
    )


def visits_along(query: JourneyQuery, steps: dict[int, Stop], limit: int) -> list[int]:
    """The latest visits whose path has these stops at these steps."""
    scope = Scope(query.project, query.period)
    tests = [f"length(path) > {step:d} AND path[{step + 1:d}] = {_number(scope, stop)}" for step, stop in steps.items()]
    # No path need be built for a visit that lacks one of the stops.
    needs = [_did(stop) for stop in steps.values() if stop != END]
    chosen = f"SELECT visit FROM ({_paths(scope, query, needs)}) WHERE {' AND '.join(tests) or 'true'}"
    found = scope.fetch(f"""
        SELECT visit FROM {scope.rows(TRAFFIC)} AND entry AND visit IN ({chosen})
        ORDER BY time DESC LIMIT {scope.bind(limit, "UInt32")}""")
    return [visit for (visit,) in found]


def _paths(scope: Scope, query: JourneyQuery, needs: Sequence[Filter] = ()) -> str:
    """Selects each `visit` that came by the anchor, and its `path` from there."""
    filters = dict.fromkeys([*query.filters, _did(query.anchor), *needs])
    length = scope.bind(min(query.depth, MAX_DEPTH) + 1, "UInt8")
    onward = "arrayReverse(arraySlice(stops, 1, at))" if query.backwards else "arraySlice(stops, at)"
    return f"""
        SELECT visit, arraySlice(arrayPushBack({onward}, 0), 1, {length}) AS path FROM (
            SELECT visit,
                arrayCompact(arraySort((stop, place) -> place, groupArray({_STOP}), groupArray({ORDER}))) AS stops,
                indexOf(stops, {_number(scope, query.anchor)}) AS at
            FROM {scope.rows(TRAFFIC, list(filters))} GROUP BY visit
        ) WHERE at > 0"""


def _did(stop: Stop) -> Did:
    return Did(Match(stop.kind, "is", (stop.name,)))


def _number(scope: Scope, stop: Stop) -> str:
    if stop == END:
        return "0"
    hashed = f"cityHash64({scope.bind(stop.name, 'String')})"
    return f"bitOr({hashed}, 1)" if stop.kind == "event" else f"bitShiftLeft({hashed}, 1)"


def _names(scope: Scope, numbers: set[int]) -> dict[int, Stop]:
    if not numbers:
        return {}
    found = scope.fetch(f"""
        SELECT {_STOP} AS number, custom, page, event FROM (
            SELECT false AS custom, page, '' AS event
            FROM (SELECT page FROM {scope.rows(TRAFFIC)} AND NOT custom GROUP BY page)
            UNION ALL SELECT true, '', event FROM {scope.rows(TRAFFIC)} AND custom GROUP BY event
        ) WHERE number IN {scope.bind(sorted(numbers), "Array(UInt64)")}""")
    return {0: END} | {
        number: Stop("event", event) if custom else Stop("page", page) for number, custom, page, event in found
    }
