"""The `raah` command: Django's management commands, on a data folder that is ready for them."""

import os
import sys


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "raah.settings")
    from django.core.management import execute_from_command_line

    execute_from_command_line(sys.argv)
