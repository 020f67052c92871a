"""Assigns events to views and visits, as docs/definitions.md says. The same hits and states give the same rows."""

import logging
from collections.abc import Sequence
from operator import attrgetter
from typing import cast

from ingest.hit import Custom, Device, Engagement, Event, Head, Hit, PageView, Place, Source, Vital
from ingest.writer.memory import Draft
from ingest.writer.rows import Rows
from ingest.writer.states import Anchor, Reading, State, Traits, View, Visit, Visitor
from raah.days import day_at
from raah.store.tables import VISIT_NUMBER_BITS

log = logging.getLogger(__name__)

# What a mistake in the rules, or in a hit, raises. Trying again would not help.
MISTAKES = (ArithmeticError, LookupError, TypeError, ValueError)
IDLE_MS = 30 * 60_000
VIEW_LIFE_MS = 24 * 3_600_000
# An event without a view finds its page among this many that its visitor saw last.
REMEMBERED_PAGES = 256
# So many hits, with their rows and states, stay in the processor's cache. Thousands take twice as long each.
SLICE_HITS = 100

_LAST_VISIT = (1 << VISIT_NUMBER_BITS) - 1
_VISITOR_BITS = (1 << 64) - 1 - _LAST_VISIT
_NO_TRAITS = ("", *Source(), *Place(), *Device(), "")
_age = attrgetter("age")


class Assignment:
    """One slice of a batch's hits, made into rows and changed states."""

    def __init__(self, hits: Sequence[Hit], draft: Draft, rows: Rows) -> None:
        self._rows, self._numbers = rows, draft.numbers
        self.changed: dict[int, State] = {}
        self._states = _recall(hits, draft)
        self._measured: dict[int, View] = {}
        self.failed: list[Hit] = []
        for hit in hits:
            try:
                self._take(hit)
            except MISTAKES:
                if rows.origin:  # An import is whole or absent.
                    raise
                log.exception("A request cannot be assigned to a visit.")
                self.failed.append(hit)
        for view in self._measured.values():
            self._write_view(view)
        rows.pack()

    def _take(self, hit: Hit) -> None:
        key, view = hit.view, self._view(hit.view, hit)
        if key:
            view = view or View(hit.project, hit.time)
            if hit.seq is not None and not view.is_new(hit.seq):
                return
            self._change(key, view)
        for event in _in_order(hit.events):
            if not hit.view and type(event) is not PageView:
                key, view = self._latest_view(hit, key, view)
            if type(event) is PageView:
                key, view = self._page_view(hit, event, hit.view, view if hit.view else None)
            elif type(event) is Custom:
                self._custom(hit, event, view)
            elif isinstance(event, Vital | Engagement):
                key = key or self._stray_key(hit)
                view = self._measure(hit, event, key, view or View(hit.project, hit.time))
            else:
                time = hit.time - event.age
                day = day_at(hit.zone, time).number
                at = (view and view.anchor) or _stray(hit, time, 0)
                self._rows.add_event(hit.project, day, time, at, hit.page, hit.release, self._traits(at), event)  # type: ignore[arg-type]

    def _view(self, key: int, hit: Hit) -> View | None:
        view = self._states.get(key)
        return view if type(view) is View and hit.time - view.opened <= VIEW_LIFE_MS else None

    def _stray_key(self, hit: Hit) -> int:
        """For measurements with no view at all. Two requests of the same instant must not replace each other's row."""
        return _derived_key(hit.visitor + hit.time, next(self._numbers))

    def _latest_view(self, hit: Hit, key: int, view: View | None) -> tuple[int, View | None]:
        visitor = self._states.get(hit.visitor & _VISITOR_BITS)
        if view is None and type(visitor) is Visitor:
            key = visitor.latest_views.get(hit.page.page, 0)
            view = self._view(key, hit)
        return key, view

    def _page_view(self, hit: Hit, event: PageView, key: int, view: View | None) -> tuple[int, View]:
        if view and view.anchor and view.anchor.visit:
            return key, view
        visitor, at = self._act(hit, event, None)
        key = key or _derived_key(at.visit, at.number)
        view = view or View(hit.project, hit.time)
        if view.anchor:
            # Its vitals overtook it. An empty version replaces their row, and they move to the visit.
            self._write_view(View(hit.project, view.opened, view.anchor, version=view.version))
            self._measured[id(view)] = view
        view.anchor = at
        self._change(key, view)
        pages = visitor.latest_views
        pages.pop(hit.page.page, None)
        pages[hit.page.page] = key
        if len(pages) > REMEMBERED_PAGES:
            del pages[next(iter(pages))]
        return key, view

    def _custom(self, hit: Hit, event: Custom, view: View | None) -> None:
        at = view and view.anchor
        if at and at.visit:
            day = day_at(hit.zone, hit.time)
            time = max(hit.time - event.age, day.start)
            visitor, visit = self._visit(at.visit)
            if visitor and visit and visitor.day == day.number and time - visit.last <= IDLE_MS:
                self._change(at.visit & _VISITOR_BITS, visitor)
                self._extend(hit, visit, Anchor(day.number, time, at.visit, at.number, hit.page, hit.release), event)
                return
        self._act(hit, event, event)

    def _act(self, hit: Hit, action: Event, event: Custom | None) -> tuple[Visitor, Anchor]:
        """Adds an action to its visitor's latest visit, or opens the next."""
        day, key = day_at(hit.zone, hit.time), hit.visitor & _VISITOR_BITS
        time = max(hit.time - action.age, day.start) if action.age else hit.time
        visitor = self._states.get(key)
        if type(visitor) is not Visitor:
            visitor = Visitor(hit.project, day.number, [], {})
        self._change(key, visitor)
        visits = visitor.visits
        if not visits or (time - visits[-1].last > IDLE_MS and len(visits) < _LAST_VISIT):
            page = hit.page
            traits = (page.page,) + hit.source + hit.place + hit.device + (hit.language,)  # noqa: RUF005
            visits.append(Visit(time, time, traits, (page.hostname, page.route, hit.release)))
        visit = visits[-1]
        at = Anchor(visitor.day, time, key + len(visits), 0 if event else visit.actions + 1, hit.page, hit.release)
        self._extend(hit, visit, at, event)
        return visitor, at

    def _extend(self, hit: Hit, visit: Visit, at: Anchor, event: Custom | None) -> None:
        prolongs = 0
        if at.time > visit.last:
            prolongs, visit.last = at.time - visit.last, at.time
        elif at.time < visit.start:
            at.time = visit.start
        visit.actions += 1
        was_bounce, visit.bounced = visit.bounced, visit.actions == 1 and event is None
        self._rows.add_action(hit.project, at, visit, prolongs, visit.bounced - was_bounce, event)

    def _measure(self, hit: Hit, event: Vital | Engagement, key: int, view: View) -> View:
        view.anchor = view.anchor or _stray(hit, hit.time - event.age, key)
        if type(event) is Vital:
            view.vitals = vitals = view.vitals or {}
            seq = hit.seq or 0
            if event.name not in vitals or vitals[event.name].seq <= seq:
                vitals[event.name] = Reading(seq, event.value, event.target, event.parts)
        elif type(event) is Engagement:
            so_far = view.engaged or 0
            view.engaged = min(so_far + event.ms, VIEW_LIFE_MS) if event.adds else max(so_far, event.ms)
            if event.scroll is not None:
                view.scroll = max(view.scroll or 0, event.scroll)
        self._change(key, view)
        self._measured[id(view)] = view
        return view

    def _write_view(self, view: View) -> None:
        at = cast(Anchor, view.anchor)
        view.version += 1
        self._rows.add_view(view, at, self._traits(at))

    def _visit(self, visit_id: int) -> tuple[Visitor | None, Visit | None]:
        visitor = self._states.get(visit_id & _VISITOR_BITS)
        if type(visitor) is not Visitor:
            return None, None
        return visitor, visitor.visits[(visit_id & _LAST_VISIT) - 1]

    def _traits(self, at: Anchor) -> Traits:
        _, visit = self._visit(at.visit)
        return visit.traits if visit else at.stray_traits or _NO_TRAITS

    def _change(self, key: int, state: State) -> None:
        self._states[key] = self.changed[key] = state


def fetch_ahead(hits: Sequence[Head], draft: Draft) -> None:
    """Makes a batch's look-ups at once, so that its slices seldom need one."""
    draft.fetch(_keys_of(hits))
    visitors = draft.recall({hit.visitor & _VISITOR_BITS for hit in hits if not hit.view}).values()
    draft.fetch({view for visitor in visitors if type(visitor) is Visitor for view in visitor.latest_views.values()})


def _keys_of(hits: Sequence[Head]) -> set[int]:
    """Of their own visitors and views."""
    return {hit.visitor & _VISITOR_BITS for hit in hits} | {hit.view for hit in hits if hit.view}


def _recall(hits: Sequence[Hit], draft: Draft) -> dict[int, State]:
    """The hits' visitors and views, the views that events without one may join, and the visitors of all those views."""
    states = draft.recall(_keys_of(hits))
    joinable = {
        visitor.latest_views[hit.page.page]
        for hit in hits
        if not hit.view
        and type(visitor := states.get(hit.visitor & _VISITOR_BITS)) is Visitor
        and hit.page.page in visitor.latest_views
    }
    states |= draft.recall(joinable - states.keys())
    owners = {view.anchor.visit & _VISITOR_BITS for view in states.values() if type(view) is View and view.anchor}
    return states | draft.recall(owners - states.keys() - {0})


def _in_order(events: list[Event]) -> list[Event]:
    """The page view first, since the rest belongs to it, and then the oldest."""
    if len(events) == 1:
        return events
    views: list[Event] = [event for event in events if type(event) is PageView]
    others = [event for event in events if type(event) is not PageView]
    return sorted(views, key=_age, reverse=True) + sorted(others, key=_age, reverse=True)


def _stray(hit: Hit, time: int, number: int) -> Anchor:
    """The place of an event whose page view is not known: it has a place and a device, but no visit or source."""
    traits = ("", *Source(), *hit.place, *hit.device, hit.language)
    return Anchor(day_at(hit.zone, time).number, time, 0, number, hit.page, hit.release, traits)


def _derived_key(base: int, salt: int) -> int:
    """A key for a view that came without an id."""
    return (base + salt * 0x9E3779B97F4A7C15) % 2**64
