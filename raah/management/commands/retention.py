from argparse import ArgumentParser
from typing import Any

from raah.jobs.following import follow
from raah.management.arguments import ask_holder, confirm, find_project
from raah.management.base import RaahCommand, add_project, add_yes
from raah.operations import retention


class Command(RaahCommand):
    help = "Show or set how long a project keeps raw events."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        period = parser.add_mutually_exclusive_group()
        period.add_argument("--days", type=int, help=f"keep them this long: {retention.FEWEST_DAYS} or more")
        period.add_argument("--forever", action="store_true", help="keep them for good")
        add_yes(parser)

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
