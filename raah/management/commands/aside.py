from argparse import ArgumentParser
from typing import Any

from raah.management.arguments import ask_holder, confirm
from raah.management.base import RaahCommand, add_yes


class Command(RaahCommand):
    help = "Show, retry or discard the requests that could not be stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--retry", action="store_true", help="store those that can be tried again")
        action.add_argument("--discard", action="store_true", help="delete them all")
        add_yes(parser)

    def handle(self, *args: Any, retry: bool, discard: bool, yes: bool, **options: Any) -> None:
        if retry:
            done = ask_holder(None, "retry_aside", title="Storing")
            self.stdout.write(f"Tried again: {done['moved']:,}. Set aside now: {done['left']:,}.")
            return
        found = ask_holder(None, "preview_aside")
        for reason, count in found["reasons"]:
            self.stdout.write(f"{count:>12,}  {reason}")
        self.stdout.write(f"Set aside: {found['all']:,}. Can be tried again: {found['retryable']:,}.")
        if discard and found["all"]:
            if not yes:
                confirm("Delete them for good?")
            ask_holder(None, "discard_aside", title="Deleting")
            self.stdout.write("Deleted.")
