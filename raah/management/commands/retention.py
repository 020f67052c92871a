from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from raah.jobs.following import follow
from raah.management.arguments import ask_holder, confirm, find_project
from raah.operations import retention


class Command(BaseCommand):
    help = "Show or set how long a project keeps raw events. Daily totals stay."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True, metavar="ID")
        period = parser.add_mutually_exclusive_group()
        period.add_argument("--days", type=int, help=f"{retention.FEWEST_DAYS} or more")
        period.add_argument("--forever", action="store_true")
        parser.add_argument("--yes", action="store_true", help="do not ask")

    def handle(self, *args: Any, project: str, days: int | None, forever: bool, yes: bool, **options: Any) -> None:
        target = find_project(project)
        if days is not None:
            found = ask_holder(target, "preview_retention", {"days": days})
            if found["rows"]:
                self.stdout.write(
                    f"Rows to delete now: {found['rows']:,}. Days: {found['days']:,}, "
                    f"all before {found['first_kept']}. Their daily totals stay."
                )
                if not yes:
                    confirm("Delete them for good?")
        if (forever or days is not None) and (job := retention.change(target, days)):
            follow(job, "Deleting", " tables")
        kept = f"for {target.retention_days:,} days" if target.retention_days else "for good"
        self.stdout.write(f"{target.name} keeps raw events {kept}.")
