"""Hands what was read to a job, and stores hits."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from datetime import date

from django.db import transaction

from ingest.hit import Hit
from ingest.imports.models import Import, Kind
from ingest.imports.report import Report
from ingest.imports.spool import Entry, Spool
from ingest.writer.memory import Draft, ImportMemory
from ingest.writer.rows import Rows
from ingest.writer.visits import Assignment
from raah.errors import RaahError
from raah.jobs.models import Job
from raah.projects.models import Project
from raah.store import ledger
from raah.store.ledger import DayKey
from raah.store.models import Origin

# Of rows as text. Smaller batches cost more in merges.
BATCH_BYTES = 16 << 20


def submit(
    project: Project,
    name: str,
    digest: str,
    chunks: Iterable[list[Entry]],
    kind: Kind = Kind.LINES,
    report: Report | None = None,
) -> Job:
    """Spools entries that come in any order, and leaves a job that stores them. `chunks` fills in the report."""
    spool = Spool()
    try:
        report = fill(spool, name, chunks, report or Report(), kind)
        return enqueue(project, Import(name=name, digest=digest, kind=kind, report=report.stored()), spool)
    except BaseException:
        spool.remove()
        raise


def fill(spool: Spool, name: str, chunks: Iterable[list[Entry]], report: Report, kind: str) -> Report:
    entries = spool.fill(chunks, of_hits=kind != Kind.PLAUSIBLE)
    if not entries:
        raise RaahError(f"{name} has no usable row.{report.why_empty()}")
    report.read = report.read or entries
    return report


@transaction.atomic
def enqueue(project: Project, record: Import, spool: Spool, uploaded: bool = False) -> Job:
    record.origin, record.name = Origin.objects.create(project=project), record.name[-255:]
    record.save()
    arguments = {"origin": record.origin_id, "spool": spool.name, "name": record.name, "uploaded": uploaded}
    return Job.objects.create(kind="import", project=project, arguments=arguments)


class Closed(list[Hit]):
    """Hits whose visitors and views have no later ones, and so need not be remembered."""


def load(origin: Origin, slices: Iterable[list[Hit]], finish: Callable[[set[date]], object] = len) -> None:
    """Stores hits as the writer would have, and then shows them all at once.

    Hits that share a visitor or a view must come in order of time. `finish` is given their days, in the transaction
    that shows them.
    """
    days: set[DayKey] = set()
    # ClickHouse takes one batch while the next is assigned.
    with closing(ImportMemory(origin.pk, origin.project_id)) as memory, ThreadPoolExecutor(1) as inserter:
        inserting: Future[None] | None = None
        for rows in _batches(origin, slices, memory):
            days |= rows.days()
            if inserting:
                inserting.result()
            inserting = inserter.submit(rows.insert)
        if inserting:
            inserting.result()
    with transaction.atomic():
        ledger.open_days(days)
        ledger.outdate(days)
        Origin.objects.filter(pk=origin.pk).update(visible=True)
        finish({day for _, _, day in days})


def _batches(origin: Origin, slices: Iterable[list[Hit]], memory: ImportMemory) -> Iterator[Rows]:
    rows = Rows(origin.pk)
    for number, hits in enumerate(slices):
        draft = Draft(memory, number)
        assignment = Assignment(hits, draft, rows)
        if not isinstance(hits, Closed):
            draft.change(assignment.changed)
            memory.save(draft)
        if rows.size >= BATCH_BYTES:
            yield rows
            rows = Rows(origin.pk)
    yield rows
