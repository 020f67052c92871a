"""Stores a spool's hits as the writer would have, hidden until the last of them is in."""

from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import Any

from django.db import transaction

from ingest.hit import Hit, decode_hit
from ingest.imports.spool import Spool
from ingest.writer.memory import ImportMemory
from ingest.writer.visits import Assignment
from raah.days import date_of, day_at
from raah.jobs.models import Job
from raah.jobs.runner import handles
from raah.store import ledger, memory, summaries
from raah.store.deletion import delete_origin_rows
from raah.store.ledger import DayKey
from raah.store.models import Origin, StoredDay

BATCH_HITS = 20_000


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
