"""Follows each visit through its page views in ClickHouse, and counts who stood where when something struck.

A step is a page view before the conversion. Like steps form a stratum: the same device, channel, entry page, part of
the day, number of pages so far and current page. A vital or a call is good or bad each time it is measured, so it is
compared with the good ones. An error or a script strikes at some moment, so it is compared with the visits that were
still on that step at that moment.

Arrays of tuples are slow to gather and sort, so steps, marks and tallies are each packed into one number.
"""

from dataclasses import dataclass

import numpy as np

from raah.stats.impact.study import BAD_CALL, BLOCKING_MS, VITALS, Study
from raah.stats.inference import Floats, Integers, Mask
from raah.store.table import Table
from raah.store.tables import BLOCKING, ERRORS, REQUESTS, VIEWS
from raah.store.tables import VITALS as THRESHOLDS

# A moment is a time into a step, on a scale of three to each doubling. These lie outside it.
ALREADY, FIRST_MOMENT, LATER, NEVER = 0, 1, 62, 63
MOMENTS = 64
EVERY_STEP = 0  # in place of a suspect, which are numbered from 1
TIMED_KINDS = ("error", "script")

_MAX_ACTIONS, _MAX_MARKS = 100, 2000  # of one visit
_LAST_STEP_APART = 8
# A page on which the goal is met this soon only confirms it.
_CONFIRMATION_MS = 1000
_DAYS_FOR_DAYPARTS = 3
_FOREVER = 1 << 43


@dataclass(frozen=True)
class Tallies:
    """Each entry counts steps, or measurements, that are alike. One with no `stay` counts visits that were struck."""

    stratum: Integers
    suspect: Integers
    onset: Integers  # the moment at which the visit first met the suspect
    stay: Integers  # the first moment at which it may have left the step
    sees_blocking: Mask  # its browser reports what blocks the main thread
    converted: Mask
    count: Floats


def tally(study: Study) -> Tallies:
    table = np.array(study.scope.fetch(_statement(study)), dtype=np.int64).reshape(-1, 2)
    keys, strata = table[:, 0], np.unique(table[:, 0] >> 22, return_inverse=True)[1]
    flags = (keys >> 1 & 1 == 1, keys & 1 == 1)
    return Tallies(strata, keys >> 14 & 255, keys >> 8 & 63, keys >> 2 & 63, *flags, table[:, 1].astype(float))


def _statement(study: Study) -> str:
    timed = [number for number, suspect in enumerate(study.suspects, 1) if suspect.kind in TIMED_KINDS]
    first_timed = min(timed, default=len(study.suspects) + 1)
    step_of = f"indexOf(numbers, {_number('m')})"
    struck_at = f"greatest({_time('m')}, starts[{step_of}])"
    role = f"multiIf(first = 0, {NEVER}, m = first, {FIRST_MOMENT}, {LATER})"
    measurement = _key(f"strata[{step_of}]", _suspect("m"), role, FIRST_MOMENT + 1)
    step_of_struck = _key("stratum", _suspect("m"), f"if(at < t, {ALREADY}, {_moment('at - t')})", "stay")
    return f"""
        WITH
            arrayMap(s -> {_time("s")}, steps) AS starts,
            arrayMap(s -> {_number("s")}, steps) AS numbers,
            arrayMap((s, n) -> bitShiftRight(intHash64(audience + least(n, {_LAST_STEP_APART}) * 8192 + s % 8192), 23),
                steps, arrayEnumerate(steps)) AS strata,
            arrayCount((t, n, at) -> if(at = 1, n < goal_position, t + {_CONFIRMATION_MS} <= goal_time),
                starts, numbers, arrayEnumerate(steps)) AS open,
            engaged[indexOf(arrayMap(e -> e % 256, engaged), numbers[-1])] AS last_engaged,
            if(converted OR last_engaged = 0, {_FOREVER}, starts[-1] + intDiv(last_engaged, 256)) AS left_at,
            arrayMap((t, next) -> greatest({_moment("least(next, goal_time) - t")}, if(t < goal_time, 2, 1)),
                starts, arrayShiftLeft(starts, 1, toInt64(left_at))) AS stays,
            arrayFilter(m -> {_time("m")} < goal_time AND {step_of} BETWEEN 1 AND open, marks) AS met,
            arrayFilter(m -> m % 2 = 1, met) AS bad,
            arrayFilter((m, nth) -> nth = 1, bad, arrayEnumerateUniq(arrayMap(m -> {_suspect("m")}, bad))) AS firsts,
            arrayMap(m -> {_suspect("m")}, firsts) AS struck_by,
            arrayMap(m -> firsts[indexOf(struck_by, {_suspect("m")})], met) AS own_firsts,
            arrayFilter(m -> {_suspect("m")} >= {first_timed}, firsts) AS timed
        SELECT toInt64(arrayJoin(arrayConcat(
            arrayMap(suspect -> {_key("0", "suspect", "0", "0")}, struck_by),
            arraySlice(arrayMap((stratum, stay) -> {_key("stratum", EVERY_STEP, NEVER, "stay")}, strata, stays),
                1, open * {int(bool(timed))}),
            arrayFilter((key, m, first) -> {_suspect("m")} < {first_timed} AND (first = 0 OR m <= first),
                arrayMap((m, first) -> {measurement}, met, own_firsts), met, own_firsts),
            arrayFlatten(arrayMap(
                (m, at) -> arraySlice(arrayMap((stratum, t, stay) -> {step_of_struck}, strata, starts, stays), 1, open),
                timed, arrayMap(m -> {struck_at}, timed)))
        )) + sees_blocking * 2 + converted) AS tally, count()
        FROM ({_marks(study)}) AS measured RIGHT JOIN ({_journeys(study)}) AS journeys USING visit
        GROUP BY tally"""


def _journeys(study: Study) -> str:
    scope = study.scope
    audience = f"cityHash64(device) + 3 * cityHash64(channel) + 5 * intHash64({_page(study, 'entry_')})"
    if (scope.span.last_day - scope.span.first_day).days + 1 >= _DAYS_FOR_DAYPARTS:
        hour = f"toHour(toDateTime(intDiv(time - elapsed, 1000), {scope.bind(scope.span.zone, 'String')}))"
        audience += f" + 7 * intHash64(intDiv({hour}, 6) + 8192)"
    browser = "cityHash64(browser) + 3 * cityHash64(os)"
    return f"""
        SELECT visit, any({audience}) AS audience,
            any({browser}) IN (SELECT DISTINCT {browser} FROM {study.rows(BLOCKING)}) AS sees_blocking,
            min(if({study.converts}, time, {_FOREVER})) AS goal_time, goal_time < {_FOREVER} AS converted,
            min(if({study.converts}, position, 4294967295)) AS goal_position,
            arraySort(groupArrayIf({_packed("time", "position", _page(study, ""))},
                NOT custom AND position <= {_MAX_ACTIONS})) AS steps
        FROM {study.actions} GROUP BY visit"""


def _marks(study: Study) -> str:
    """Of each visit, what was measured or met, in order of time; and how long each view was in use."""

    def mark(kind: str, column: str, bad: str) -> tuple[str, str]:
        numbers = {one.value: number for number, one in enumerate(study.suspects, 1) if one.kind == kind}
        listed = study.scope.bind(list(numbers), "Array(String)")
        number = f"transform({column}, {listed}, {list(numbers.values())}, 0)"
        return _packed("time", "view", f"{number} * 2 + {bad}"), f"{column} IN {listed}" if numbers else ""

    def rows(table: Table) -> str:
        return f"{study.rows(table)} AND {study.chosen} AND view <= {_MAX_ACTIONS}"

    # A vital has only its page view's time, and must come before a conversion in the same millisecond.
    vitals = ", ".join(
        f"if({name} IS NULL, 0, "
        f"{_packed('time - 1', 'view', f'{2 * number} + ifNull({name} > toFloat32({THRESHOLDS[name][1]}), 0)')})"
        for number, name in enumerate(VITALS, 1)
    )
    selects = [
        f"SELECT visit, arrayFilter(m -> m != 0, [{vitals}]) AS some, "
        f"toUInt64(ifNull(engaged * 256 + view, 0)) AS use FROM {rows(VIEWS)}"
    ]
    for kind, column, table, bad, condition in (
        ("endpoint", "endpoint", REQUESTS, BAD_CALL, "kind = 'api'"),
        ("error", "error_group", ERRORS, "1", "true"),
        ("script", "host", BLOCKING, "1", f"blocked >= {BLOCKING_MS}"),
    ):
        packed, listed = mark(kind, column, bad)
        if listed:
            selects.append(f"SELECT visit, [{packed}], toUInt64(0) FROM {rows(table)} AND {listed} AND {condition}")
    return (
        f"SELECT visit, arrayCompact(arraySort(groupArrayArray({_MAX_MARKS})(some))) AS marks, "
        f"groupArrayIf(use, use != 0) AS engaged FROM ({' UNION ALL '.join(selects)}) GROUP BY visit"
    )


def _page(study: Study, prefix: str) -> str:
    """A number below 8192 for a page."""
    pages = study.common_pages
    by_route = f"toUInt16({len(pages)} + cityHash64({prefix}route) % {8192 - len(pages)})"
    if not pages:
        return by_route
    listed = study.scope.bind(pages, "Array(String)")
    return f"least(transform({prefix}page, {listed}, {list(range(len(pages)))}, 8191), {by_route})"


def _packed(time: str, number: str, detail: str) -> str:
    return f"toUInt64(bitShiftLeft(toUInt64({time}), 21) + toUInt64({number}) * 8192 + {detail})"


def _time(packed: str) -> str:
    return f"toInt64(bitShiftRight({packed}, 21))"


def _number(packed: str) -> str:
    return f"bitAnd(bitShiftRight({packed}, 13), 255)"


def _suspect(mark: str) -> str:
    return f"bitAnd(bitShiftRight({mark}, 1), 4095)"


def _moment(ms: str) -> str:
    return f"toUInt8(least({FIRST_MOMENT} + 3 * log2(1 + greatest({ms}, 0) / 250), {LATER - 1}))"


def _key(stratum: str, suspect: str | int, onset: str | int, stay: str | int) -> str:
    return f"toUInt64(toUInt64({stratum}) * {1 << 22} + toUInt64({suspect}) * {1 << 14} + {onset} * 256 + {stay} * 4)"
