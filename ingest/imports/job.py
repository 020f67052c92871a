"""Runs an import. What it stores stays hidden until the last of it is in, and an interrupted one starts again."""

from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain, groupby
from operator import attrgetter
from time import monotonic

from django.db import transaction
from django.utils import timezone

from ingest.hit import Hit, decode_hit
from ingest.imports.formats import plausible, recognise
from ingest.imports.formats.plausible_days import day_totals
from ingest.imports.loading import Closed, fill, load
from ingest.imports.models import Import, Kind
from ingest.imports.report import SEALED, TAKEN, UNFINISHED, WITHOUT_TOTALS, Report
from ingest.imports.spool import Spool
from ingest.imports.undoing import delete_stored
from ingest.site import Site
from ingest.writer.visits import SLICE_HITS
from raah.days import date_of, day_at, unix_ms
from raah.errors import RaahError
from raah.jobs.models import Job
from raah.jobs.runner import handles
from raah.store import summaries, totals
from raah.store.models import Origin, StoredDay
from raah.store.totals import DayTotals

PROGRESS_SECONDS = 0.1


def discard(job: Job) -> None:
    if record := Import.objects.filter(origin=job.arguments["origin"], origin__visible=False).first():
        delete_stored(record)
        record.origin.delete()
    Spool(job.arguments["spool"]).remove()


@handles("import", on_failure=discard)
def run_import(job: Job) -> None:
    record, spool = Import.objects.get(origin=job.arguments["origin"]), Spool(job.arguments["spool"])
    if not record.origin.visible:
        if job.attempts > 1:
            delete_stored(record)
        _Run(job, record, spool).store()
    spool.remove()


class _Run:
    def __init__(self, job: Job, record: Import, spool: Spool) -> None:
        self._job, self._record, self._spool = job, record, spool
        self._project, self._uploaded = record.origin.project, job.arguments.get("uploaded", False)
        self._report = Report.of(record.report)
        self._bytes_read, self._progress_due = 0, 0.0

    def store(self) -> None:
        record, project = self._record, self._project
        export = recognise(self._spool.upload, record.name) if self._uploaded else None
        record.digest = export.digest() if export else record.digest
        # Jobs run one at a time, so this also holds for two that were asked for at once.
        if earlier := Import.earlier(project, record.digest):
            raise RaahError(earlier.refusal(record.name))
        if export:
            self._report = export.new_report()
            blocks = export.blocks(Site.of(project), lambda count: self._note_read(count, export.size), workers=1)
            fill(self._spool, record.name, self._report.counted(blocks), self._report, record.kind)
        sealed = set(StoredDay.objects.filter(project=project, sealed=True).values_list("day", flat=True))
        self._taken = totals.days_with_actions(project.pk) | sealed
        if record.kind == Kind.PLAUSIBLE:
            self._store_totals()
        else:
            closed, reason = (sealed, SEALED) if record.kind == Kind.LINES else (self._taken, TAKEN)
            load(record.origin, self._hits(closed, reason), self._finish)

    def _hits(self, closed: set[date], reason: str) -> Iterator[list[Hit]]:
        for entries, ended in self._slices():
            hits: Iterable[Hit] = map(decode_hit, entries)
            if closed:
                hits = self._on_open_days(hits, closed, reason)
            yield Closed(hits) if ended else list(hits)

    def _on_open_days(self, hits: Iterable[Hit], closed: set[date], reason: str) -> Iterator[Hit]:
        for number, of_day in groupby(hits, lambda hit: day_at(hit.zone, hit.time).number):
            if date_of(number) in closed:
                self._report.skip_day(date_of(number), reason, len(list(of_day)))
            else:
                yield from of_day

    def _store_totals(self) -> None:
        record = self._record
        record.build = summaries.new_build()
        record.save(update_fields=["build"])
        layouts = totals.insert(self._project.pk, record.build, self._days())
        with transaction.atomic():
            totals.show(self._project.pk, record.build, layouts)
            Origin.objects.filter(pk=record.origin_id).update(visible=True)
            self._finish(set(layouts))

    def _days(self) -> Iterator[DayTotals]:
        # A day of totals takes no more events, so it must be over.
        first_open = date_of(day_at(self._project.timezone, unix_ms(timezone.now() - summaries.SETTLING)).number)
        has_events = "custom_events" in map(plausible.table_of, self._report.files)
        figures = map(plausible.decode_figures, chain.from_iterable(entries for entries, _ in self._slices()))
        for day, of_day in groupby(figures, attrgetter("day")):
            rows = list(of_day)
            reason = TAKEN if day in self._taken else UNFINISHED if day >= first_open else ""
            if not reason and (found := day_totals(rows, has_events)):
                yield found
            else:
                self._report.skip_day(day, reason or WITHOUT_TOTALS, len(rows))

    def _slices(self) -> Iterator[tuple[list[bytes], bool]]:
        total = self._report.imported
        # Reading an upload was the first half of the work.
        done = head_start = total * self._uploaded
        for entries, ended in self._spool.slices(SLICE_HITS):
            self._advance(done, head_start + total)
            yield entries, ended
            done += len(entries)

    def _note_read(self, count: int, size: int) -> None:
        self._bytes_read += count
        self._advance(self._bytes_read, 2 * size)

    def _advance(self, done: int, total: int) -> None:
        if monotonic() >= self._progress_due:
            self._progress_due = monotonic() + PROGRESS_SECONDS
            self._job.advance(done, total)

    def _finish(self, days: set[date]) -> None:
        self._report.days, self._report.shared_days = sorted(days), sorted(days & self._taken)
        self._record.report = self._report.stored()
        if not days:
            self._record.digest = ""  # It may be tried again once its days are free.
        self._record.save()
