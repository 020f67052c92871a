from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from raah.jobs.following import follow
from raah.jobs.models import Job
from raah.operations import outbox


class Command(BaseCommand):
    help = "Write the whole installation to one file, while it runs or not."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="- for standard output")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        outbox.check_target(file)
        size = outbox.deliver(follow(Job.objects.create(kind="backup"), "Backing up", " rows"), file)
        if file != outbox.STANDARD_OUTPUT:
            self.stdout.write(f"Wrote {file} ({size / 1e6:,.1f} MB). It holds secrets: keep it as safe as the server.")
