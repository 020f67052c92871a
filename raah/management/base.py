"""What Raah's commands share. A command's `help` is an order, as a sentence; an argument's is a phrase."""

from argparse import ArgumentParser, ArgumentTypeError
from datetime import date

from django.core.management.base import BaseCommand


class RaahCommand(BaseCommand):
    requires_system_checks = []
    # Django's own options would fill most of each help text, and none of them matters to a user.
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color")
    }


def add_project(parser: ArgumentParser) -> None:
    parser.add_argument("--project", required=True, metavar="ID", help="the project's id: proj_…")


def add_yes(parser: ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", help="go ahead without asking")


def day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a date such as 2026-03-01") from None
