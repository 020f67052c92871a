from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from raah.jobs.following import follow
from raah.jobs.models import Job
from raah.management.base import RaahCommand
from raah.operations import outbox


class Command(RaahCommand):
    help = "Write the whole installation to one file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="the file to write, or - for standard output")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        outbox.check_target(file)
        size = outbox.deliver(follow(Job.objects.create(kind="backup"), "Backing up", " rows"), file)
        if file != outbox.STANDARD_OUTPUT:
            self.stdout.write(f"Wrote {file} ({size / 1e6:,.1f} MB). It holds secrets: keep it as safe as the server.")
