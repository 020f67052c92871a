"""Backs up a running installation, as it was at one instant.

The buffer is emptied into the store rather than copied. The writers then wait only while both stores are frozen.
"""

import os
from contextlib import ExitStack
from dataclasses import asdict
from importlib.metadata import version

from django.conf import settings
from django.utils import timezone

from ingest.writer.crews import get_crew
from raah.jobs.models import Job
from raah.jobs.runner import handles
from raah.operations import outbox, relational
from raah.operations.archive import FORMAT, Archive, Events, Manifest
from raah.projects.models import Project
from raah.store import schema, snapshots
from raah.store.ledger import hidden_origins


@handles("backup", on_failure=outbox.discard)
def back_up(job: Job) -> None:
    with outbox.writing(job) as file, ExitStack() as snapshot:
        archive = Archive(file)
        with ExitStack() as database:
            with get_crew().stopped():
                made_at = timezone.now()
                migrations = database.enter_context(relational.frozen())
                twins = snapshot.enter_context(snapshots.snapshot())
            tables = list(relational.dump(archive))
            projects = list(Project.objects.values_list("pk", flat=True))
            hidden = hidden_origins(projects)
        parts = {table: list(snapshots.worth_keeping(twin, projects, hidden)) for table, twin in twins.items()}
        done, total = 0, sum(part.rows for listed in parts.values() for part in listed)
        events = []
        for table, listed in parts.items():
            members = [f"events/{table.name}/{number}.native.zst" for number in range(len(listed))]
            for member, part in zip(members, listed, strict=True):
                job.advance(done, total)
                with archive.writing(member) as out:
                    part.copy(", ".join(f"`{name}`" for name in table.columns), snapshots.FORMAT, out)
                done += part.rows
            events.append(Events(asdict(table), members, sum(part.rows for part in listed)))
        secret = "" if os.environ.get("RAAH_SECRET_KEY") else settings.SECRET_KEY
        archive.seal(
            Manifest(FORMAT, version("raah"), made_at, secret, migrations, schema.latest_format(), tables, events)
        )
