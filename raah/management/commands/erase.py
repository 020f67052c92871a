import json
from argparse import ArgumentParser
from datetime import date
from typing import Any

from django.core.management.base import BaseCommand

from raah.errors import RaahError
from raah.jobs.following import follow
from raah.management.arguments import ask_holder, confirm, find_project
from raah.operations import erasure
from raah.stats.parse import parse_filters


class Command(BaseCommand):
    help = "Erase a project's visits by dates and filters, after a preview."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True, metavar="ID")
        parser.add_argument("--from", dest="first", required=True, type=date.fromisoformat, metavar="DATE")
        parser.add_argument("--to", dest="last", required=True, type=date.fromisoformat, metavar="DATE")
        parser.add_argument(
            "--filter", action="append", default=[], help='as in the query API: \'["page", "is", ["/a"]]\'; repeatable'
        )
        parser.add_argument("--yes", action="store_true", help="do not ask")

    def handle(self, *args: Any, project: str, first: date, last: date, yes: bool, **options: Any) -> None:
        target = find_project(project)
        try:
            filters = parse_filters([json.loads(text) for text in options["filter"]])
        except json.JSONDecodeError as error:
            raise RaahError(f"A --filter is not valid JSON: {error}.") from error
        asked = erasure.describe(first, last, filters)
        preview = erasure.Preview(**ask_holder(target, "preview_erasure", asked))
        for name, count in {"Visits, each erased whole": preview.visits, **preview.rows}.items():
            self.stdout.write(f"{count:>12,}  {name}")
        if preview.sealed_days:
            fate = "which are erased too" if preview.erases_sealed else "which no filter can reach, and so stay"
            self.stdout.write(f"{preview.sealed_days:>12,}  Days that keep only totals, {fate}")
        if preview.is_empty:
            self.stdout.write("Nothing matches.")
            return
        if not yes:
            confirm("Erase these for good, and count their days' totals again?")
        job = follow(erasure.request(target, asked), "Erasing", " visits")
        self.stdout.write(f"Erased. Visits: {job.result['visits']:,}. Rows: {job.result['rows']:,}.")
