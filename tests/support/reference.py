"""docs/definitions.md in plain Python: slow, with no SQL, no deltas and no summaries, to hold the real thing against."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from ingest.hit import Custom, Engagement, Error, PageView, Request, Source, Vital

THRESHOLDS = {"lcp": (2500, 4000), "inp": (200, 500), "cls": (0.1, 0.25), "fcp": (1800, 3000), "ttfb": (800, 1800)}
OF_VISITS = ("bounce_rate", "visit_duration", "views_per_visit")
OF_ENGAGEMENT = ("engaged_time", "scroll_depth")
OF_REQUESTS = ("requests", "bytes", "error_rate", "client_error_rate", "duration_p95", "phase_dns_p50")
OF_ERRORS = ("errors", "error_visits")
COUNTS = re.compile("visitors|visits|pageviews|events|requests|errors|error_visits|.*_samples")
IDLE, DAY = timedelta(minutes=30), timedelta(hours=24)


@dataclass(eq=False)
class Record:
    """An action, a measurement or another event, with the values of its own dimensions."""

    time: datetime
    values: dict
    event: object
    visit: "Visit | None" = None
    day: object = None


@dataclass(eq=False)
class Visit:
    visitor: int
    values: dict
    actions: list = field(default_factory=list)

    @property
    def last(self):
        return max(reversed(self.actions), key=lambda action: action.time)


@dataclass(eq=False)
class View:
    opened: datetime
    record: Record | None = None
    seqs: set = field(default_factory=set)
    reports: list = field(default_factory=list)


class Reference:
    def __init__(self, hits, zone):
        self.zone = ZoneInfo(zone)
        self.visits, self.views, self.others = defaultdict(list), [], []
        self._by_id, self._latest = {}, {}
        for hit in hits:
            self._take(hit)

    def day(self, time):
        return time.astimezone(self.zone).date()

    # What is counted

    def _take(self, hit):
        now = _instant(hit.time)
        view = self._by_id.get(hit.view) if hit.view else self._latest.get((hit.visitor, hit.page.page))
        if view and now - view.opened > DAY:
            view = None
        if hit.view:
            view = self._by_id[hit.view] = view or self._new_view(now)
            if hit.seq in view.seqs:
                return
            view.seqs.add(hit.seq)
        for event in sorted(hit.events, key=lambda event: (not isinstance(event, PageView), -event.age)):
            record = Record(now - timedelta(milliseconds=event.age), self._values(hit, event), event)
            if isinstance(event, PageView):
                if not hit.view:
                    view = self._new_view(now)
                if not (view.record and view.record.visit):
                    view.record = self._act(hit, record, None)
                    self._latest[hit.visitor, hit.page.page] = view
                continue
            visit = view and view.record and view.record.visit
            if isinstance(event, Custom):
                self._act(hit, record, visit)
            elif isinstance(event, Vital | Engagement):
                view = view or self._new_view(now)
                view.record = view.record or record
                view.reports.append((hit.seq or 0, event))
            else:
                record.visit, record.day = visit or None, self.day(record.time)
                if not visit and view and view.record:
                    record.values |= {name: view.record.values[name] for name in self._traits(hit)}
                self.others.append(record)

    def _new_view(self, now):
        self.views.append(View(now))
        return self.views[-1]

    def _act(self, hit, record, own_visit):
        today = self.day(_instant(hit.time))
        for visit in (own_visit, *self.visits[hit.visitor][-1:]):
            if visit and self.day(visit.last.time) == today and record.time - visit.last.time <= IDLE:
                record.time = max(record.time, visit.actions[0].time)
                break
        else:
            visit = Visit(hit.visitor, self._traits(hit) | hit.source._asdict() | {"entry_page": hit.page.page})
            self.visits[hit.visitor].append(visit)
        record.visit = visit
        visit.actions.append(record)
        return record

    def _traits(self, hit):
        return hit.place._asdict() | hit.device._asdict() | {"language": hit.language}

    def _values(self, hit, event):
        values = Source()._asdict() | self._traits(hit) | hit.page._asdict() | {"release": hit.release}
        if isinstance(event, Custom):
            values |= {"event": event.name, "currency": event.currency}
            values |= {f"prop:{name}": value for name, value in event.props.items()}
        elif isinstance(event, Request):
            values |= {name: getattr(event, name) for name in ("kind", "endpoint", "method", "status", "host")}
            values["party"] = "first" if f".{event.host}".endswith(".example.com") else "third"
        elif isinstance(event, Error):
            values |= {"error_group": event.group, "error_message": event.message}
        return values

    # Queries

    def value(self, record, name):
        if name.startswith("time:"):
            local = record.time.astimezone(self.zone)
            return {
                "time:minute": local.replace(second=0, microsecond=0),
                "time:hour": local.replace(minute=0, second=0, microsecond=0),
                "time:day": local.date(),
                "time:week": local.date() - timedelta(local.weekday()),
                "time:month": local.date().replace(day=1),
            }[name].isoformat()
        if name == "exit_page":
            return record.visit and record.visit.last.values["page"]
        found = (record.values | (record.visit.values if record.visit else {})).get(name)
        return found if name == "status" else found or None

    def matches(self, record, one):
        if one[0] in ("did", "did_not"):
            did = record.visit and any(self.selects(action, [one[1]], ()) for action in record.visit.actions)
            return record.visit is not None and did == (one[0] == "did")
        name, operator, values = one
        found = self.value(record, name)
        if operator in ("is", "is_not"):
            return (found in values) == (operator == "is")
        if operator == "matches":
            patterns = (".*".join(map(re.escape, value.split("*"))) for value in values)
            return found is not None and any(re.fullmatch(pattern, str(found)) for pattern in patterns)
        contains = found is not None and any(value.lower() in str(found).lower() for value in values)
        return contains == (operator == "contains")

    def selects(self, record, filters, dimensions):
        if any(map(names_event, [*dimensions, *(one[0] for one in filters)])) and not isinstance(record.event, Custom):
            return False
        return all(self.matches(record, one) for one in filters)

    def groups(self, records, period, filters, dimensions):
        grouped = defaultdict(list)
        for record in records:
            by_instant = isinstance(period.start, datetime)
            within = (
                period.start <= record.time < period.end
                if by_instant
                else period.start <= self.day(record.time) <= period.end
            )
            if within and self.selects(record, filters, dimensions):
                grouped[tuple(self.value(record, name) for name in dimensions)].append(record)
        return grouped

    def answer(self, metrics, dimensions, filters, period):
        """Key → metric → value, for the keys that have data. A percentile is the range that it may lie in."""
        grouped = {metric: self.groups(self._records(metric), period, filters, dimensions) for metric in metrics}
        shared = [name for name in dimensions if not names_event(name)]
        plain = [one for one in filters if not (names_event(one[0]) or one[0].startswith("did"))]
        chances = self.groups(self._records("visits"), period, plain, shared)
        keys = {key for groups in grouped.values() for key in groups} | ({()} if not dimensions else set())
        if len(dimensions) == 1 and dimensions[0].startswith("time:") and "conversion_rate" in metrics:
            keys |= set(chances)

        def figure(metric, key):
            records = grouped[metric].get(key, [])
            if metric == "conversion_rate":
                base = chances.get(tuple(key[dimensions.index(name)] for name in shared), [])
                return _rate(_figure("visits", records), _figure("visits", base))
            return _figure(metric, records)

        return {key: {metric: figure(metric, key) for metric in metrics} for key in keys}

    def _records(self, metric):
        visits = [visit for visits in self.visits.values() for visit in visits]
        if metric in OF_VISITS:
            return [visit.actions[0] for visit in visits]
        if metric in OF_REQUESTS or metric in OF_ERRORS:
            return [one for one in self.others if isinstance(one.event, Request if metric in OF_REQUESTS else Error)]
        if metric in OF_ENGAGEMENT or metric.split("_")[0] in THRESHOLDS:
            return [record for view in self.views if (record := _measured(view, metric))]
        return [action for visit in visits for action in visit.actions]


def _instant(ms):
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=ms)


def names_event(name):
    return name in ("event", "currency") or name.startswith("prop:")


def _measured(view, metric):
    if metric in OF_ENGAGEMENT:
        found = [event for _, event in view.reports if isinstance(event, Engagement)]
        scrolls = [event.scroll for event in found if event.scroll is not None]
        event = found and Engagement(0, max(event.ms for event in found), max(scrolls, default=None))
    else:
        found = [report for report in view.reports if getattr(report[1], "name", "") == metric.split("_")[0]]
        event = found and max(reversed(found), key=lambda report: report[0])[1]
    if event:
        values = view.record.values | {"target": getattr(event, "target", "")}
        return Record(view.record.time, values, event, view.record.visit)
    return None


def _mean(values):
    return sum(values) / len(values) if values else None


def _rate(part, whole):
    return 100 * part / whole if whole else None


def _percentile(values, level):
    """Within 2 % of the nearest-rank value or a neighbouring sample's."""
    if not values:
        return None
    ordered, index = sorted(values), math.ceil(len(values) * level / 100) - 1
    return [(value * 0.98, value * 1.02) for value in ordered[max(0, index - 1) : index + 2]]


def _figure(metric, records):
    events, visits = [record.event for record in records], {record.visit for record in records}
    name, _, variant = metric.rpartition("_")
    if name in THRESHOLDS:
        values, (good, poor) = [event.value for event in events], THRESHOLDS[name]
        return {
            "samples": lambda: len(values),
            "good": lambda: _rate(sum(value <= good for value in values), len(values)),
            "poor": lambda: _rate(sum(value > poor for value in values), len(values)),
        }.get(variant, lambda: _percentile(values, int(variant[1:])))()

    def views(visit):
        return sum(isinstance(action.event, PageView) for action in visit.actions)

    def known(attribute):
        return [value for event in events if (value := getattr(event, attribute)) is not None]

    return {
        "visitors": lambda: len({visit.visitor for visit in visits}),
        "visits": lambda: len(visits),
        "pageviews": lambda: sum(isinstance(event, PageView) for event in events),
        "events": lambda: sum(isinstance(event, Custom) for event in events),
        "revenue": lambda: sum(paid) if (paid := [event.amount for event in events if event.currency]) else None,
        "bounce_rate": lambda: _mean([100 * (len(visit.actions) == views(visit) == 1) for visit in visits]),
        "visit_duration": lambda: _mean([(one.last.time - one.actions[0].time).total_seconds() for one in visits]),
        "views_per_visit": lambda: _mean([views(visit) for visit in visits]),
        "engaged_time": lambda: _mean([event.ms / 1000 for event in events]),
        "scroll_depth": lambda: _mean(known("scroll")),
        "requests": lambda: len(events),
        "bytes": lambda: sum(known("bytes")) if known("bytes") else None,
        "error_rate": lambda: _mean([100 * (status == 0 or status >= 500) for status in known("status")]),
        "client_error_rate": lambda: _mean([100 * (400 <= status < 500) for status in known("status")]),
        "duration_p95": lambda: _percentile(known("duration"), 95),
        "phase_dns_p50": lambda: _percentile(known("dns"), 50),
        "errors": lambda: sum(event.count for event in events),
        "error_visits": lambda: len({(record.visit, record.day) for record in records if record.visit}),
    }[metric]()
