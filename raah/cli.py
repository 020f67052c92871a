"""The `raah` command: Django's management commands, on a data folder that is ready for them."""

import os
import sys
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import ManagementUtility, get_commands, load_command_class
from django.db import OperationalError

from raah.errors import RaahError

_OWN_APPS = ("raah", "ingest", "dashboards", "alerts")
# A restore starts from an empty folder, and source maps may go to a remote server.
_UNPREPARED = {"restore", "sourcemaps"}
# A setting → the schemes that it may have, and an example
_ADDRESSES = {
    "RAAH_CLICKHOUSE_URL": ("http https clickhouse", "http://user:password@host:8123/raah"),
    "RAAH_REDIS_URL": ("redis rediss unix", "redis://:password@host:6379/0"),
    "RAAH_DATABASE_URL": ("postgres postgresql psql pgsql", "postgres://user:password@host:5432/raah"),
}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "raah.settings"
    try:
        _run(sys.argv[1:])
    except (RaahError, ImproperlyConfigured) as error:
        sys.exit(f"raah: {error}")
    except OperationalError as error:
        sys.exit(f"raah: The database cannot be used: {' '.join(str(error).split())}")
    except OSError as error:
        sys.exit(f"raah: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _run(arguments: list[str]) -> None:
    if arguments == ["--version"]:
        print(version("raah"))
        return
    _check_addresses()
    django.setup()
    own = {name: app for name, app in sorted(get_commands().items()) if app.split(".")[0] in _OWN_APPS}
    if not arguments or arguments in (["help"], ["--help"], ["-h"]):
        print("Usage: raah COMMAND [--help]\n")
        for name, app in own.items():
            print(f"  {name:<12}{load_command_class(app, name).help}")
        return
    if arguments[0] not in (*get_commands(), "help"):
        raise RaahError(f"There is no command {arguments[0]!r}. The commands are {', '.join(own)}.")
    if arguments[0] in own.keys() - _UNPREPARED and not {"-h", "--help"} & set(arguments):
        from raah.preparation import prepare

        prepare()
    ManagementUtility(["raah", *arguments]).execute()


def _check_addresses() -> None:
    for name, (schemes, example) in _ADDRESSES.items():
        if (address := os.environ.get(name)) and address.partition("://")[0] not in schemes.split():
            raise RaahError(f"{name} must look like {example}.")
