import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from django.core.management.base import BaseCommand

from raah.errors import RaahError
from raah.projects.services import create_user


class Command(BaseCommand):
    help = "Creates users."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="create a user")
        create.add_argument("email")
        create.add_argument("--admin", action="store_true", help="let them see and manage everything")
        create.add_argument("--password-stdin", action="store_true", help="read the password from standard input")

    def handle(self, action: str, **options: Any) -> None:
        if not options["password_stdin"] and not sys.stdin.isatty():
            raise RaahError("Give a password with --password-stdin.")
        password = sys.stdin.readline().rstrip("\r\n") if options["password_stdin"] else getpass()
        self.stdout.write(f"Created {create_user(options['email'], password, options['admin']).email}.")
