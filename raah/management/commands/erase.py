import json
from argparse import ArgumentParser
from datetime import date
from typing import Any

from raah.errors import RaahError
from raah.jobs.following import follow
from raah.management.arguments import ask_holder, confirm, find_project
from raah.management.base import RaahCommand, add_project, add_yes, day
from raah.operations import erasure
from raah.stats.parse import parse_filters


class Command(RaahCommand):
    help = "Erase a project's visits by dates and filters, after a preview."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument("--from", dest="first", required=True, type=day, metavar="DATE", help="the first local day")
        parser.add_argument("--to", dest="last", required=True, type=day, metavar="DATE", help="the last local day")
        parser.add_argument(
            "--filter", action="append", default=[], help='such as \'["page", "is", ["/a"]]\'; repeat it for more'
        )
        add_yes(parser)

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
