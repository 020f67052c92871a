"""Stores a spool's hits as the writer would have, hidden until the last of them is in."""

from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import Any

from django.db import transaction

from ingest.hit import Hit, decode_hit
from ingest.imports.models import Import
from ingest.imports.spool import Entry, Spool
from ingest.writer.memory import ImportMemory
from ingest.writer.visits import Assignment
from raah.days import date_of, day_at
from raah.errors import RaahError
from raah.jobs.models import Job
from raah.jobs.runner import handles
from raah.projects.models import Project
from raah.store import ledger, memory, summaries
from raah.store.deletion import delete_origin_rows
from raah.store.ledger import DayKey
from raah.store.models import Origin, StoredDay

BATCH_HITS = 20_000


def submit(project: Project, name: str, digest: str, chunks: Iterable[list[Entry]]) -> Job:
    """Spools hits that come in any order, and leaves a job that stores them."""
    spool = Spool()
    try:
        hits = spool.fill(chunks)
        if not hits:
            raise RaahError(f"{name} has no line with a usable event.")
        with transaction.atomic():
            origin = Origin.objects.create(project=project)
            Import.objects.create(origin=origin, name=name[:255], digest=digest)
            arguments = {"origin": origin.pk, "spool": spool.name, "hits": hits}
            return Job.objects.create(kind="import", project=project, arguments=arguments)
    except BaseException:
        spool.remove()
        raise


def discard(job: Job) -> None:
    if origin := Origin.objects.filter(pk=job.arguments["origin"], visible=False).first():
        delete_origin_rows(origin.project_id, origin.pk)
        origin.delete()
    Spool(job.arguments["spool"]).remove()


@handles("import", on_failure=discard)
def load_spool(job: Job) -> dict[str, Any]:
    origin, spool = Origin.objects.get(pk=job.arguments["origin"]), Spool(job.arguments["spool"])
    result: dict[str, Any] = {}
    if not origin.visible:
        if job.attempts > 1:
            delete_origin_rows(origin.project_id, origin.pk)
            memory.forget(origin.pk)
        result = load(origin, _reported(job, spool))
    spool.remove()
    summaries.summarise(origin.project)
    return result


def load(origin: Origin, batches: Iterable[list[Hit]]) -> dict[str, Any]:
    """Stores hits that come in order of time, and then shows them all at once."""
    stored = StoredDay.objects.filter(project=origin.project_id)
    earlier = set(stored.values_list("day", flat=True))
    sealed = set(stored.filter(sealed=True).values_list("day", flat=True))
    days: set[DayKey] = set()
    refused = 0
    # ClickHouse takes one batch while the next is assigned.
    with closing(ImportMemory(origin.pk, origin.project_id)) as states, ThreadPoolExecutor(1) as inserter:
        inserting: Future[None] | None = None
        for number, hits in enumerate(batches):
            kept = [hit for hit in hits if date_of(day_at(hit.zone, hit.time).number) not in sealed] if sealed else hits
            refused += len(hits) - len(kept)
            assignment = Assignment(kept, states, number, origin.pk)
            states.save(assignment.changed, number)
            days |= assignment.rows.days()
            if inserting:
                inserting.result()
            inserting = inserter.submit(assignment.rows.insert)
        if inserting:
            inserting.result()
    with transaction.atomic():
        ledger.open_days(days)
        ledger.outdate(days)
        Origin.objects.filter(pk=origin.pk).update(visible=True)
    shared = sorted({day for _, _, day in days} & earlier)
    return {"shared_days": [day.isoformat() for day in shared], "on_sealed_days": refused}


def _reported(job: Job, spool: Spool) -> Iterable[list[Hit]]:
    done = 0
    for batch in spool.batches(BATCH_HITS):
        job.advance(done, job.arguments["hits"])
        yield list(map(decode_hit, batch))
        done += len(batch)
