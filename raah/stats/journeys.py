"""The paths that visits take after, or before, their first time at a page or an event."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

from raah.projects.models import Project
from raah.stats.families import TRAFFIC
from raah.stats.naming import HASH, values_of
from raah.stats.query import Did, Filter, Match, Period
from raah.stats.scope import Scope
from raah.stats.sequences import ORDER, sealed_days

MAX_DEPTH = 5
STOPS_A_STEP = 6
# The commonest links of each step, and the commonest whole paths
_KEPT = 1000
# The lengths of the pieces of a path that are counted
_TOTAL, _ONE, _LINK, _WHOLE = 0, 1, 2, MAX_DEPTH + 1
_KINDS: tuple[Literal["page", "event"], ...] = ("page", "event")

# A stop's number is odd for an event. 0 is the visit's end, or looking back, its start.
_STOP = f"if(custom, {HASH.format('event')} + 1, {HASH.format('page')})"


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
    pieces = _count_pieces(scope, query)
    totals = [pieces[step, _TOTAL][()] for step in range(MAX_DEPTH + 1) if pieces[step, _TOTAL]]
    shown = [
        [number for (number,) in pieces[step, _ONE]][: STOPS_A_STEP + ((0,) in pieces[step, _ONE])]
        for step in range(len(totals))
    ]
    names = _names(query, {number for numbers in (*shown, *pieces[0, _WHOLE]) for number in numbers})
    return Journeys(
        totals,
        [{names[number]: pieces[step, _ONE][number,] for number in numbers} for step, numbers in enumerate(shown)],
        [
            {
                (names[one], names[other]): visits
                for (one, other), visits in pieces[step, _LINK].items()
                if one in shown[step] and other in shown[step + 1]
            }
            for step in range(len(totals) - 1)
        ],
        {tuple(names[number] for number in numbers): visits for numbers, visits in pieces[0, _WHOLE].items()},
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


def _count_pieces(scope: Scope, query: JourneyQuery) -> dict[tuple[int, int], dict[tuple[int, ...], int]]:
    """By a piece's first step and its length, the visits of its commonest stops. The end comes first."""
    steps = range(min(query.depth, MAX_DEPTH) + 1)
    cuts = [_WHOLE, *(step * 16 + size for step in steps for size in (_TOTAL, _ONE, _LINK))]
    found = scope.fetch(f"""
        SELECT intDiv(cut, 16) AS step, cut % 16 AS size, arraySlice(path, step + 1, size) AS stops,
            sum(taken) AS visits
        FROM (SELECT path, count() AS taken FROM ({_paths(scope, query)}) GROUP BY path) ARRAY JOIN {cuts} AS cut
        WHERE length(path) > step + (size = {_LINK}) GROUP BY cut, stops
        ORDER BY cut, stops = [0] DESC, visits DESC, cityHash64(stops) LIMIT {_KEPT} BY cut""")
    pieces: dict[tuple[int, int], dict[tuple[int, ...], int]] = defaultdict(dict)
    for step, size, stops, visits in found:
        pieces[step, size][tuple(stops)] = visits
    return pieces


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
    return f"{HASH.format(scope.bind(stop.name, 'String'))} + {int(stop.kind == 'event')}"


def _names(query: JourneyQuery, numbers: set[int]) -> dict[int, Stop]:
    names = {0: END}
    for odd, kind in enumerate(_KINDS):
        hashes = {number - odd for number in numbers if number and number % 2 == odd}
        found = values_of(query.project, query.period, kind, hashes)
        names |= {number + odd: Stop(kind, name) for number, name in found.items()}
    return names
