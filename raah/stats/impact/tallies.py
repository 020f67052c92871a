"""Follows each visit through its page views in ClickHouse, and counts who stood where when something struck.

A step is a page view before the conversion. Like steps form a stratum: the same device, channel, entry page, part of
the day, number of pages so far and current page. A slow line makes everything slow at once, so for all suspects but
LCP they also share the band of their worst LCP so far.

A vital or a call is good or bad each time it is measured, so it is compared with the good ones. An error or a script
strikes at some moment, so it is compared with the visits that were still on that step at that moment.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from raah.stats.impact.packing import (
    ALREADY,
    FIRST_MOMENT,
    FOREVER,
    LATER,
    NEVER,
    PAGES,
    READINGS,
    moment,
    suspect_of,
    tally_key,
    time_of,
    view_of,
)
from raah.stats.impact.sources import LCP_EDGES, journeys, marks
from raah.stats.impact.study import VITALS, Study
from raah.stats.inference import Floats, Integers, Mask

EVERY_STEP = 0  # in place of a suspect, which are numbered from 1
TIMED_KINDS = ("error", "script")

_LCP = VITALS.index("lcp") + 1
_LAST_STEP_APART = 8
# A lambda gets its own copy of an array for each element, so memory grows with steps times marks.
_VISITS_AT_ONCE = 2048
# A page on which the goal is met this soon only confirms it.
_CONFIRMATION_MS = 1000


@dataclass(frozen=True)
class Tallies:
    """Each entry counts steps, or measurements, that are alike. One with no `stay` counts visits that were struck."""

    stratum: Integers
    onset: Integers  # the moment at which the visit first met the suspect
    stay: Integers  # the first moment at which it may have left the step
    sees_blocking: Mask  # its browser reports what blocks the main thread
    converted: Mask
    count: Floats

    @classmethod
    def unpack(cls, packed: Sequence[int], counts: Sequence[int]) -> "Tallies":
        keys = np.array(packed, dtype=np.intp)
        flags = (keys >> 1 & 1 == 1, keys & 1 == 1)
        return cls(keys >> 22, keys >> 8 & 63, keys >> 2 & 63, *flags, np.array(counts, dtype=float))


def tally(study: Study) -> dict[int, Tallies]:
    """By suspect."""
    # Arrays reach Python several times as fast as rows.
    found = study.scope.fetch(
        f"SELECT bitAnd(bitShiftRight(tally, 14), 255) AS of, groupArray(tally), groupArray(times) "
        f"FROM ({_statement(study)}) GROUP BY of SETTINGS max_joined_block_size_rows = {_VISITS_AT_ONCE}"
    )
    arrays = {suspect: (keys, counts) for suspect, keys, counts in found}
    return {suspect: Tallies.unpack(*arrays.get(suspect, ([], []))) for suspect in range(len(study.suspects) + 1)}


def _statement(study: Study) -> str:
    """Each visit gives four kinds of tally, in this order: the suspects that struck it; its `open` steps, which came
    before any conversion; its measurements up to the first bad one; and its open steps again for each timed suspect.
    """
    timed = [number for number, suspect in enumerate(study.suspects, 1) if suspect.kind in TIMED_KINDS]
    first_timed = min(timed, default=len(study.suspects) + 1)
    step_of = f"indexOf(numbers, {view_of('m')})"
    struck_at = f"greatest({time_of('m')}, starts[{step_of}])"
    place = f"intHash64(audience + least(n, {_LAST_STEP_APART}) * {PAGES} + s % {PAGES})"
    band = " + ".join(f"(n + since_{edge} >= 255)" for edge in LCP_EDGES)
    role = f"multiIf(first = 0, {NEVER}, m = first, {FIRST_MOMENT}, {LATER})"
    measurement = tally_key(
        f"if({suspect_of('m')} = {_LCP}, places[{step_of}], strata[{step_of}])", suspect_of("m"), role, FIRST_MOMENT + 1
    )
    step_of_struck = tally_key("stratum", suspect_of("m"), f"if(at < t, {ALREADY}, {moment('at - t')})", "stay")
    return f"""
        WITH
            arrayMap(s -> {time_of("s")}, steps) AS starts,
            arrayMap(s -> {view_of("s")}, steps) AS numbers,
            arrayMap((s, n) -> bitShiftRight({place}, 23), steps, arrayEnumerate(steps)) AS places,
            arrayMap((place, n) -> place + {band}, places, numbers) AS strata,
            arrayCount((t, n, at) -> if(at = 1, n < goal_position, t + {_CONFIRMATION_MS} <= goal_time),
                starts, numbers, arrayEnumerate(steps)) AS open,
            intDiv(readings[indexOf(arrayMap(r -> r % 256, readings), numbers[-1])], {READINGS}) AS last_engaged,
            if(converted OR last_engaged = 0, {FOREVER}, starts[-1] + last_engaged) AS left_at,
            arrayMap((t, next) -> greatest({moment("least(next, goal_time) - t")}, if(t < goal_time, 2, 1)),
                starts, arrayShiftLeft(starts, 1, toInt64(left_at))) AS stays,
            arrayFilter(m -> {time_of("m")} < goal_time AND {step_of} BETWEEN 1 AND open, marks) AS met,
            arrayFilter(m -> m % 2 = 1, met) AS bad,
            arrayFilter((m, nth) -> nth = 1, bad, arrayEnumerateUniq(arrayMap(m -> {suspect_of("m")}, bad))) AS firsts,
            arrayMap(m -> {suspect_of("m")}, firsts) AS struck_by,
            arrayMap(m -> firsts[indexOf(struck_by, {suspect_of("m")})], met) AS own_firsts,
            arrayFilter(m -> {suspect_of("m")} >= {first_timed}, firsts) AS timed
        SELECT toInt64(arrayJoin(arrayConcat(
            arrayMap(suspect -> {tally_key("0", "suspect", "0", "0")}, struck_by),
            arraySlice(arrayMap((stratum, stay) -> {tally_key("stratum", EVERY_STEP, NEVER, "stay")}, strata, stays),
                1, open * {int(bool(timed))}),
            arrayFilter((key, m, first) -> {suspect_of("m")} < {first_timed} AND (first = 0 OR m <= first),
                arrayMap((m, first) -> {measurement}, met, own_firsts), met, own_firsts),
            arrayFlatten(arrayMap(
                (m, at) -> arraySlice(arrayMap((stratum, t, stay) -> {step_of_struck}, strata, starts, stays), 1, open),
                timed, arrayMap(m -> {struck_at}, timed)))
        )) + sees_blocking * 2 + converted) AS tally, count() AS times
        FROM ({marks(study)}) AS measured RIGHT JOIN ({journeys(study)}) AS journeys USING visit
        GROUP BY tally"""
