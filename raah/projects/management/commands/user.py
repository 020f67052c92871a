import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from raah.management.base import RaahCommand
from raah.projects.models import User
from raah.projects.recovery import remove_second_factor, reset_link
from raah.projects.services import create_user, find_user, set_password


class Command(RaahCommand):
    help = "Create and list users, and reset a lost password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="create a user")
        create.add_argument("--admin", action="store_true", help="let them see and manage everything")
        reset = actions.add_parser("reset-password", help="give a user a new password")
        reset.add_argument("--remove-two-factor", action="store_true", help="also turn off their two-factor sign-in")
        for action in create, reset:
            action.add_argument("email", metavar="EMAIL", help="the user's e-mail address")
            action.add_argument(
                "--password-stdin",
                action="store_true",
                help="read the password from standard input, instead of printing a link to choose one",
            )
        actions.add_parser("list", help="print each user's address")

    def handle(self, action: str, **options: Any) -> None:
        if action == "list":
            for user in User.objects.order_by("email"):
                self.stdout.write(user.email + ("\tadmin" if user.is_admin else ""))
            return
        password = _read_password() if options["password_stdin"] else None
        if action == "create":
            user = create_user(options["email"], password, options["admin"])
            self.stdout.write(f"Created {user.email}.")
        else:
            user = find_user(options["email"])
            if password is not None:
                set_password(user, password)
                self.stdout.write(f"Changed the password of {user.email}.")
            if options["remove_two_factor"]:
                remove_second_factor(user)
        if password is None:
            self.stdout.write(f"This link sets the password. It works once, within a day:\n{reset_link(user)}")


def _read_password() -> str:
    return getpass() if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
