import gzip
import hashlib
import zlib
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, cast

from django.core.management.base import BaseCommand
from tqdm import tqdm

from ingest.imports.lines import read_lines
from ingest.imports.loading import submit
from ingest.imports.models import Import
from ingest.imports.spool import Entry
from ingest.pipeline import Site
from raah.errors import RaahError
from raah.jobs.following import follow
from raah.jobs.models import Job
from raah.projects.models import Project

NAMED_BAD_LINES = 100


class Command(BaseCommand):
    help = "Load a file of event lines into a project."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="one JSON object a line; plain, or gzipped as *.gz")
        parser.add_argument("--project", required=True, metavar="ID")

    def handle(self, *args: Any, file: Path, project: str, **options: Any) -> None:
        target = Project.objects.filter(public_id=project).first()
        if target is None:
            raise RaahError(f"There is no project {project}. `raah project list` shows them all.")
        with file.open("rb") as opened:
            digest = hashlib.file_digest(opened, "sha256").hexdigest()
        earlier = Import.objects.filter(origin__project=target, digest=digest).first()
        if earlier and earlier.origin.visible:
            self.stdout.write(f"{file.name} was imported on {earlier.created_at:%Y-%m-%d}. Nothing was added.")
            return
        job = target.jobs.get(kind="import", arguments__origin=earlier.origin_id) if earlier else None
        job = follow(
            job or submit(target, file.name, digest, self._entries(file, Site.of(target))), "Storing", " lines"
        )
        self._report(job)

    def _entries(self, file: Path, site: Site) -> Iterator[list[Entry]]:
        size, bad_lines, dropped = file.stat().st_size, 0, Counter[str]()
        with file.open("rb") as raw, tqdm(desc="Reading", total=size, unit="B", unit_scale=True, disable=None) as bar:
            try:
                for block in read_lines(cast(IO[bytes], gzip.open(raw)) if file.suffix == ".gz" else raw, site):  # noqa: SIM115
                    for number, fault in block.bad_lines[: max(0, NAMED_BAD_LINES - bad_lines)]:
                        bar.write(f"{file.name}, line {number}: {fault}", self.stderr)  # type: ignore[arg-type]
                    bad_lines += len(block.bad_lines)
                    dropped += block.dropped
                    bar.update(raw.tell() - bar.n)
                    yield block.entries
            except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                raise RaahError(f"{file} cannot be unpacked: {error}") from error
        if bad_lines:
            self.stderr.write(f"Bad lines skipped: {bad_lines:,}")
        for reason, count in dropped.most_common():
            self.stderr.write(f"Events dropped as {reason}: {count:,}")

    def _report(self, job: Job) -> None:
        refused, shared = job.result.get("on_sealed_days", 0), job.result.get("shared_days")
        if refused:
            self.stderr.write(f"Lines skipped on days that keep only their totals: {refused:,}")
        if shared:
            days = shared[0] if len(shared) == 1 else f"{len(shared)} days from {shared[0]} to {shared[-1]}"
            self.stderr.write(f"Warning: there was data for {days} already. This file's visitors are added to it.")
        self.stdout.write(f"Lines imported: {job.arguments['hits'] - refused:,}")
