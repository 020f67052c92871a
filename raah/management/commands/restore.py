import shutil
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from django.conf import settings

from raah.management.base import RaahCommand
from raah.operations.restore import restore


class Command(RaahCommand):
    help = "Fill a stopped installation from a backup."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="the backup, or - for standard input")
        parser.add_argument("--overwrite", action="store_true", help="replace all that the installation holds")

    def handle(self, *args: Any, file: Path, overwrite: bool, **options: Any) -> None:
        with NamedTemporaryFile(dir=settings.RAAH_DATA_DIR, prefix="standard-input-") as copy:
            if file == Path("-"):
                shutil.copyfileobj(sys.stdin.buffer, copy)
                copy.flush()
                file = Path(copy.name)
            manifest = restore(file, overwrite)
        self.stdout.write(f"Restored the installation as it was on {manifest.made_at:%Y-%m-%d at %H:%M} UTC.")
