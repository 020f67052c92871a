from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ingest.imports.blocks import WORKERS
from ingest.imports.formats import Export, recognise
from ingest.imports.loading import submit
from ingest.imports.models import Import
from ingest.imports.report import Report
from ingest.imports.tasks import remove_leftovers
from ingest.imports.undoing import request_undo
from ingest.site import Site
from raah.errors import RaahError
from raah.jobs.following import follow
from raah.jobs.models import Job
from raah.management.arguments import find_project
from raah.management.base import RaahCommand, add_project
from raah.projects.models import Project


class Command(RaahCommand):
    help = "Load event lines, or an export of Plausible or Umami, into a project."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="the file: plain, gzipped, a zip or a folder")
        add_project(parser)
        parser.add_argument("--undo", action="store_true", help="remove what this file's import added")

    def handle(self, *args: Any, file: Path, project: str, undo: bool, **options: Any) -> None:
        target, name = find_project(project), file.absolute().name
        export = recognise(file, name)
        digest = export.digest()
        earlier = Import.earlier(target, digest)
        if undo:
            self._undo(name, earlier)
        elif earlier:
            self.stdout.write(earlier.refusal(name))
        else:
            job = follow(_interrupted(target, digest) or _submit(target, name, digest, export), "Storing", " rows")
            self._show(Report.of(Import.objects.get(origin=job.arguments["origin"]).report))

    def _undo(self, name: str, record: Import | None) -> None:
        if record is None:
            raise RaahError(f"{name} has not been imported into this project.")
        if warning := follow(request_undo(record), "Undoing").result.get("warning"):
            self.stderr.write(f"Warning: {warning}")
        self.stdout.write(f"The import of {name} is undone.")

    def _show(self, report: Report) -> None:
        for fault in report.faults:
            self.stderr.write(fault)
        if report.unnamed_faults:
            self.stderr.write(f"… and {report.unnamed_faults:,} more.")
        if report.warning():
            self.stderr.write(f"Warning: {report.warning()}")
        for label, value in report.facts():
            self.stdout.write(f"{label}: {value}")


def _interrupted(project: Project, digest: str) -> Job | None:
    origins = Import.objects.filter(origin__project=project, digest=digest).values_list("origin", flat=True)
    unfinished = project.jobs.filter(kind="import", state__in=[Job.State.WAITING, Job.State.RUNNING])
    return next((job for job in unfinished if job.arguments["origin"] in origins), None)


def _submit(project: Project, name: str, digest: str, export: Export) -> Job:
    remove_leftovers()
    report = export.new_report()
    with tqdm(desc="Reading", total=export.size, unit="B", unit_scale=True, disable=None, leave=False) as bar:
        chunks = report.counted(export.blocks(Site.of(project), bar.update, WORKERS))
        return submit(project, name, digest, chunks, export.kind, report)
