"""The files that jobs make. They lie in the data folder until a command moves them or their time is up."""

import os
import shutil
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryFile

from django.conf import settings
from django.utils import timezone

from raah.errors import RaahError
from raah.jobs.models import Job

KEPT = timedelta(days=1)
STANDARD_OUTPUT = Path("-")


def path_of(job: Job) -> Path:
    return _folder() / f"{job.pk}.zip"


@contextmanager
def writing(job: Job) -> Iterator[zipfile.ZipFile]:
    path = path_of(job)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    path.touch(0o600)
    with zipfile.ZipFile(path, "w") as file:
        yield file


def discard(job: Job) -> None:
    path_of(job).unlink(missing_ok=True)


def sweep() -> None:
    """Removes old files, and those of deleted projects."""
    files = {path.stem: path for path in _folder().glob("*.zip")}
    current = Job.objects.exclude(state__in=["done", "failed"], alive_at__lt=timezone.now() - KEPT)
    for name in files.keys() - set(map(str, current.values_list("pk", flat=True))):
        files[name].unlink(missing_ok=True)


def check_target(target: Path) -> None:
    """Fails now, and not after the long work, if the file could not be written."""
    if target == STANDARD_OUTPUT:
        if sys.stdout.isatty():
            raise RaahError("Standard output is a terminal. Redirect it to a file.")
    elif target.exists() and not target.is_file():
        raise RaahError(f"{target} is not a regular file. Name a file, or - for standard output.")
    else:
        try:
            TemporaryFile(dir=target.parent).close()
        except OSError as error:
            raise RaahError(f"{target} cannot be written: {error.strerror}.") from error


def deliver(job: Job, target: Path) -> int:
    """Moves the job's file, and returns its size. An earlier file of that name stays until the new one is whole."""
    source = path_of(job)
    size = source.stat().st_size
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        if target == STANDARD_OUTPUT:
            with source.open("rb") as file:
                shutil.copyfileobj(file, sys.stdout.buffer)
            return size
        draft.touch(0o600)
        shutil.move(source, draft, shutil.copyfile)
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(target)
        return size
    except OSError as error:
        # Or the system page would count it as the latest backup.
        Job.objects.filter(pk=job.pk).update(state=Job.State.FAILED, error=f"{target} could not be written: {error}")
        raise
    finally:
        discard(job)
        with suppress(OSError):
            draft.unlink()


def _folder() -> Path:
    folder: Path = settings.RAAH_DATA_DIR / "outbox"
    return folder
