from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from raah.jobs.following import follow
from raah.management.arguments import find_project
from raah.management.base import RaahCommand, add_project
from raah.operations import outbox
from raah.store.exporting import FORMATS


class Command(RaahCommand):
    help = "Write all of a project's traffic to a ZIP file, in an open format."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument(
            "--out", required=True, type=Path, metavar="FILE", help="the file to write, or - for standard output"
        )
        parser.add_argument(
            "--format", choices=FORMATS, default="csv", help="the tables' format (default: %(default)s)"
        )

    def handle(self, *args: Any, project: str, out: Path, **options: Any) -> None:
        target = find_project(project)
        outbox.check_target(out)
        job = follow(target.jobs.create(kind="export", arguments={"format": options["format"]}), "Exporting", " rows")
        outbox.deliver(job, out)
        if out != outbox.STANDARD_OUTPUT:
            self.stdout.write(f"Wrote {job.result['rows']:,} rows to {out}, a ZIP file.")
