"""Counts what became of live events, in memory, until `flush` saves it for the project's owner."""

import threading
from collections import Counter
from datetime import UTC, datetime

from django.db import Error as DatabaseError

from ingest.hit import Hit
from ingest.site import Site
from raah.addresses import is_public
from raah.days import QUARTER_HOUR_MS, date_of, day_at
from raah.intake import counts
from raah.intake.models import AddressSample, IntakeCount

MAX_DETAILED_COUNTS = 2000
SAMPLE_SIZE = 12
SAMPLE_PAUSE_MS = 60_000

# A project, its zone, a quarter of an hour (which lies within one local day), a reason and a detail.
Key = tuple[int, str, int, str, str]


class Sample:
    """A project's next few visitors of one day. Of each address it keeps a short hash, which many others share."""

    def __init__(self, expires: int) -> None:
        self.expires = expires
        self.visitors: dict[int, tuple[int, bool]] = {}

    def summary(self, project: int, now: int) -> AddressSample:
        (_, public), most = Counter(self.visitors.values()).most_common(1)[0]
        return AddressSample(
            project_id=project, visitors=len(self.visitors), on_one_address=most, public=public, taken_at=_instant(now)
        )


class Tally:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._counts: dict[Key, list[int]] = {}  # events, and when the last came
        self._details = 0
        self._samples: dict[int, Sample] = {}
        self._summaries: dict[int, AddressSample] = {}

    def count(self, site: Site, now: int, reason: str, events: int, detail: str = "") -> None:
        with self._lock:
            self._add((site.pk, site.zone, now // QUARTER_HOUR_MS, reason, detail), events, now)

    def count_hits(self, hits: list[Hit], reason: str) -> None:
        with self._lock:
            for hit in hits:
                self._add((hit.project, hit.zone, hit.time // QUARTER_HOUR_MS, reason, ""), len(hit.events), hit.time)

    def sample(self, site: Site, now: int, visitor: int, address: int) -> None:
        sample = self._samples.get(site.pk)
        if sample is None or now >= sample.expires:
            sample = self._samples[site.pk] = Sample(day_at(site.zone, now).end)
        if len(sample.visitors) >= SAMPLE_SIZE or visitor in sample.visitors:
            return
        with self._lock:
            sample.visitors[visitor] = (hash(address.to_bytes(16)) & 0xFFFF, is_public(address))
            if len(sample.visitors) == SAMPLE_SIZE:
                self._summaries[site.pk] = sample.summary(site.pk, now)
                sample.expires = now + SAMPLE_PAUSE_MS

    def flush(self, now: int) -> None:
        """Saves the counts. If the database is away, they wait for the next flush."""
        with self._lock:
            taken, self._counts, self._details = self._counts, {}, 0
            summaries, self._summaries = self._summaries, {}
            self._samples = {pk: sample for pk, sample in self._samples.copy().items() if sample.expires > now}
        if not taken and not summaries:
            return
        try:
            counts.record([_row(key, *entry) for key, entry in taken.items()], list(summaries.values()))
        except DatabaseError:
            with self._lock:
                for key, (events, last) in taken.items():
                    self._add(key, events, last)
            raise

    def _add(self, key: Key, events: int, last: int) -> None:
        entry = self._counts.get(key)
        if entry is None:
            self._details += bool(key[-1])
            if self._details > MAX_DETAILED_COUNTS:
                key = (*key[:-1], "")
            entry = self._counts.setdefault(key, [0, last])
        entry[0] += events
        if last > entry[1]:
            entry[1] = last


def _row(key: Key, events: int, last: int) -> IntakeCount:
    project, zone, _, reason, detail = key
    day = date_of(day_at(zone, last).number)
    return IntakeCount(
        project_id=project, day=day, reason=reason, detail=detail, events=events, last_seen=_instant(last)
    )


def _instant(ms: int) -> datetime:
    return datetime.fromtimestamp(ms / 1000, UTC)


tally = Tally()
