"""The lock on the data folder. The embedded store and buffer can be open in only one process: the holder."""

from functools import cache

from django.conf import settings
from filelock import BaseFileLock, FileLock, Timeout

from raah.errors import RaahError


class FolderInUse(RaahError):
    code = "folder_in_use"
    status = 503

    def __init__(self) -> None:
        super().__init__(f"The data folder {settings.RAAH_DATA_DIR} is in use by another Raah process.")


@cache
def _lock() -> BaseFileLock:
    return FileLock(settings.RAAH_DATA_DIR / "folder.lock", thread_local=False)


def try_to_hold(seconds: float = 0) -> bool:
    """Takes the folder for the rest of this process's life, unless another process has it."""
    if not _lock().is_locked:
        try:
            _lock().acquire(timeout=seconds)
        except Timeout:
            return False
    return True


def hold(seconds: float = 0) -> None:
    if not try_to_hold(seconds):
        raise FolderInUse


def let_go() -> None:
    """Only for a process that has opened neither the store nor the buffer."""
    _lock().release(force=True)
