"""One explanation, from the first figures to the sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime

import numpy as np

from raah.projects.models import Project
from raah.stats import engine, metrics
from raah.stats.explain import search, shares, wording
from raah.stats.explain.counting import Counter, Margin
from raah.stats.explain.cube import SAMPLES, Cube
from raah.stats.explain.findings import Cause, Explanation, Phase, Segment, Verdict, filters_of
from raah.stats.explain.movement import Movement
from raah.stats.explain.shortlist import comparisons, shortlist
from raah.stats.explain.subject import Subject
from raah.stats.explain.windows import BEFORE, NOW, Windows, instants
from raah.stats.query import Filter, Period, Query, Row
from raah.stats.scope import Scope
from raah.stats.sequences import sealed_days

MIN_SHARE = 10
_OFFSET = 2.5
# In standard errors: a change is searched from the first. If no segment shows, it is real from the second, and only
# from the third would a segment that held it have been sure to show.
_WORTH_A_SEARCH, _SURELY_REAL, _EASY_TO_PLACE = 1.0, 3.0, 6.0
# Two readings of one percentile can differ by this much.
_SKETCH_STEP = 0.016
# A release is new if its share of the traffic grew this many times.
_NEW_RELEASE_GROWTH, _MAX_NEW_RELEASES, _MIN_RELEASE_SHARE = 4, 3, 0.005


def explain(
    project: Project, metric: str, period: Period, filters: Sequence[Filter] = (), baseline: Period | None = None
) -> Explanation:
    """Why a metric differs between a period and its baseline: by default as long a period, just before."""
    inquiry = Inquiry(project, metric, filters, Windows.of(period, baseline, project.timezone, datetime.now(UTC)))
    found = inquiry.run()
    return replace(found, summary=wording.summary(found, inquiry.subject.metric))


class Inquiry:
    def __init__(self, project: Project, metric: str, filters: Sequence[Filter], windows: Windows) -> None:
        self.project, self.windows = project, windows
        self.subject = Subject(metrics.find(metric), filters, 0, 0)
        self.figures = self._figures({})
        self.baseline, self.value = self._values(self.figures)
        self.subject = replace(self.subject, baseline=self.baseline or 0, now=self.value or 0)
        self.counter = Counter(project, windows, self.subject)

    def run(self) -> Explanation:
        subject = self.subject
        missing = [self.baseline is None, self.value is None]
        if all(missing) or (any(missing) and not subject.is_total):
            return self._answer("no_data")
        if abs(subject.now - subject.baseline) <= _SKETCH_STEP * subject.baseline * subject.is_percentile:
            return self._answer("noise")
        margins = self.counter.margins() if subject.dimensions else {}
        releases = self._new_releases(margins)
        listed: dict[str, list[str]] = {}
        if margins:
            rough = Movement(subject, self.windows.scale, next(iter(margins.values())).sums.sum(axis=0))
            listed = shortlist(margins, rough, releases)
        cube = self.counter.cube(listed)
        movement = Movement(subject, self.windows.scale, cube.totals.sum(axis=0))
        if not movement.whole[BEFORE].any() or not (subject.is_total or movement.whole[NOW].any()):
            return self._answer("no_data")
        certainty = movement.t(cube.by_group(np.ones(cube.size, dtype=bool)))
        if certainty < _WORTH_A_SEARCH:
            return self._answer("noise")
        cube = cube.with_baseline_for(releases)
        suspects = search.find(cube, movement, comparisons(margins, movement))
        if certainty < _SURELY_REAL:
            # A segment that moved much further than the whole was offset by others, and leaves nothing to explain.
            suspects = [one for one in suspects if movement.own_part(cube.totals[one.cells].sum(axis=0)) <= _OFFSET]
        causes = self._causes(cube, movement, suspects)
        if not causes and certainty < _SURELY_REAL:
            return self._answer("noise")
        unplaced: Verdict = "everywhere" if certainty >= _EASY_TO_PLACE else "unclear"
        verdict: Verdict = "causes" if causes else "usual" if movement.recurs(movement.whole) else unplaced
        cycle = self.windows.cycle if movement.has_cycle else None
        phase = self._phase(*self.figures)
        return replace(self._answer(verdict), causes=causes, phase=phase, cycle=cycle, new_releases=list(releases))

    def _answer(self, verdict: Verdict) -> Explanation:
        start, end = instants(self.windows.periods[BEFORE], self.project.timezone)
        scopes = [Scope(self.project, self.windows.periods[window]) for window in (BEFORE, NOW)]
        sealed: list[date] = sorted({day for scope in scopes for day in sealed_days(scope)})
        name = self.subject.metric.name
        return Explanation(name, verdict, self.baseline, self.value, start, end, omitted_days=sealed)

    def _causes(self, cube: Cube, movement: Movement, suspects: list[search.Suspect]) -> list[Cause]:
        if not suspects:
            return []
        segments = [suspect.segment for suspect in suspects]
        if self.subject.is_percentile:
            parts = shares.of_percentile(self.counter.histograms(segments), self.subject.metric.factor)
        else:
            parts = shares.of_sums(cube, movement, [suspect.cells for suspect in suspects])
        causes = [
            self._cause(suspect, share, visits, movement, cube)
            for suspect, share, visits in zip(suspects, parts, self.counter.visits(segments), strict=True)
            if share >= MIN_SHARE
        ]
        return sorted(causes, key=lambda cause: -cause.share)

    def _cause(self, suspect: search.Suspect, share: float, visits: int, movement: Movement, cube: Cube) -> Cause:
        before, now = self._figures(suspect.segment)
        sums = cube.totals[suspect.cells].sum(axis=0)
        cause = Cause(suspect.segment, suspect.kind, share, *self._values((before, now)), visits)
        cause = replace(cause, aliases=suspect.aliases)
        is_new = "release" in suspect.segment and cause.baseline is None
        if not self.subject.is_total:
            traffic = [100 * float(movement.traffic(sums, window)) for window in (BEFORE, NOW)]
            cause = replace(cause, baseline_traffic=0.0 if is_new else traffic[BEFORE], traffic=traffic[NOW])
        if suspect.kind == "change":
            if is_new:
                before, _ = self._figures({name: one for name, one in suspect.segment.items() if name != "release"})
            cause = replace(cause, phase=self._phase(before, now), recurring=movement.recurs(sums))
        return replace(cause, sentence=wording.sentence(cause, self.subject.metric, self.windows.cycle))

    def _figures(self, segment: Segment) -> tuple[Row, Row]:
        """From the query layer, so that they are the ones that every page shows."""
        names = [self.subject.metric.name, *self.subject.phases.values()]
        filters = [*self.subject.asked_filters, *filters_of(segment)]
        before, now = (
            engine.run(Query(self.project, self.windows.periods[window], names, filters=filters)).rows[0]
            for window in (BEFORE, NOW)
        )
        return before, now

    def _values(self, figures: tuple[Row, Row]) -> tuple[float | None, float | None]:
        before, now = (row[self.subject.metric.name] for row in figures)
        return before * self.windows.scale if before and self.subject.is_total else before, now

    def _phase(self, before: Row, now: Row) -> Phase | None:
        """The phase that makes up most of the movement in the phases' means, if one does."""
        known = [
            Phase(phase, before[name], now[name])
            for phase, name in self.subject.phases.items()
            if before[name] is not None and now[name] is not None
        ]
        moves = [self.subject.direction * (phase.value - phase.baseline) for phase in known]
        if not moves or max(moves) <= sum(map(abs, moves)) / 2:
            return None
        # Time that no phase covers, such as a queue in the browser, may be what grew.
        phase = known[moves.index(max(moves))]
        return phase if max(moves) > 0.05 * sum(one.baseline for one in known) else None

    def _new_releases(self, margins: Mapping[str, Margin]) -> dict[str, float]:
        """Each one's share of the period's traffic."""
        if "release" not in margins:
            return {}
        margin = margins["release"]
        if self.subject.is_total:
            before, now = (self._views_by_release(window) for window in (BEFORE, NOW))
        else:
            before, now = (dict(zip(margin.values, margin.sums[:, at, SAMPLES], strict=True)) for at in (BEFORE, NOW))
        all_before, all_now = sum(before.values()) or 1, sum(now.values())
        largest = sorted(((float(size / all_now), name) for name, size in now.items() if name and size), reverse=True)
        new = [
            (name, share)
            for share, name in largest
            if share >= max(_MIN_RELEASE_SHARE, _NEW_RELEASE_GROWTH * before.get(name, 0) / all_before)
        ]
        return dict(new[:_MAX_NEW_RELEASES])

    def _views_by_release(self, window: int) -> dict[str, float]:
        period, filters = self.windows.periods[window], self.subject.traffic_filters
        rows = engine.run(Query(self.project, period, ["pageviews"], ["release"], filters, limit=1000)).rows
        return {row["release"] or "": row["pageviews"] for row in rows}
