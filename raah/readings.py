"""The readings of Raah's core."""

import shutil
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from django.conf import settings
from prometheus_client.utils import floatToGoString

from raah import installation, meters
from raah.intake.models import Reason
from raah.jobs.models import Job
from raah.operations.readings import Reading, reads
from raah.store import usage
from raah.store.schema import PROJECT_TABLES


@reads("Events")
def events() -> Iterator[Reading]:
    counts = meters.saved()
    dropped: dict[str, float] = {reason: counts[f"events:{reason}"] for reason in Reason.values}
    yield Reading("events_accepted", "Accepted", {"": dropped.pop(Reason.ACCEPTED)}, kind="counter")
    yield Reading("events_dropped", "Dropped", dropped, "reason", "counter")


@reads("Queries")
def queries() -> Iterator[Reading]:
    counts = meters.saved()
    within = accumulate(counts[f"queries:{bound}"] for bound in meters.QUERY_BOUNDS)
    times: dict[str, float] = dict(zip(map(floatToGoString, meters.QUERY_BOUNDS), within, strict=True))
    yield Reading("query_seconds", "Answered", times | {"sum": counts["query_microseconds"] / 1e6}, kind="histogram")
    yield Reading("query_failures", "Failed or stopped", {"": counts["query_failures"]}, kind="counter")


@reads("Event store")
def store() -> Iterator[Reading]:
    names = {table.name for table in PROJECT_TABLES}
    tables = [one for one in usage.by_table() if one.table in names]
    yield Reading("store_rows", "Rows", {"": sum(one.rows for one in tables)})
    yield Reading("store_parts", "Parts", {"": sum(one.parts for one in tables)})
    yield Reading("store_bytes", "On disk", {one.table: one.bytes for one in tables}, "table")


@reads("Installation")
def installation_itself() -> Iterator[Reading]:
    processes = list(installation.live_processes())
    yield Reading("processes", "Processes", dict(Counter(process.role for process in processes)), "role")
    yield Reading("failing_threads", "Threads that fail", {"": sum(len(process.failing) for process in processes)})
    yield Reading("memory_bytes", "Memory of all processes", {"": sum(process.memory for process in processes)})
    yield Reading("disk_free_bytes", "Free disk space", {"": shutil.disk_usage(settings.RAAH_DATA_DIR).free})
    yield Reading("jobs_waiting", "Jobs that wait", {"": Job.objects.filter(state=Job.State.WAITING).count()})
    backup = Job.objects.filter(kind="backup", state=Job.State.DONE).order_by("pk").last()
    yield Reading(
        "last_backup_timestamp_seconds", "Latest backup", {"": backup.created_at.timestamp() if backup else 0}
    )
