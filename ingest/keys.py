"""The random keys that make visitor ids. Each is named by the instant at which its day ends, and then destroyed.

Projects whose days end together share a key. Their visitors' ids still differ, since the project is hashed too.
"""

import os
import time
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Protocol

from django.conf import settings

from ingest.refusals import Unavailable
from raah.settings.secret import stored_secret

KEY_BYTES = 32


class KeyStore(Protocol):
    def secret(self, expires: int) -> bytes:
        """The secret that lasts until an instant (Unix ms): made on first use, and the same for every process.

        Raises OSError if it cannot be had.
        """

    def destroy(self, now: int) -> None:
        """Leaves no trace of the secrets that have expired."""


class FileKeyStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def secret(self, expires: int) -> bytes:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        return stored_secret(self._path(expires)).encode()

    def has(self, expires: int) -> bool:
        return self._path(expires).exists()

    def destroy(self, now: int) -> None:
        for path in self.folder.glob("[0-9]*"):
            expires = path.name.partition(".")[0]  # a key's lock and its draft go too
            if expires.isdecimal() and int(expires) <= now:
                # Renamed first, so that no process takes the zeros for a key. Another may be destroying it too.
                with suppress(FileNotFoundError):
                    doomed = path.replace(path.with_suffix(".old")) if path.suffix == ".key" else path
                    with doomed.open("r+b") as file:
                        file.write(bytes(os.fstat(file.fileno()).st_size))
                        file.flush()
                        os.fsync(file.fileno())
                    doomed.unlink()

    def _path(self, expires: int) -> Path:
        return self.folder / f"{expires}.key"


def get_store() -> KeyStore:
    files = FileKeyStore(settings.RAAH_DATA_DIR / "keys")
    if not settings.RAAH_REDIS_URL:
        return files
    from ingest.redis_keys import RedisKeyStore  # it builds on this module

    return RedisKeyStore(files)


class DayKeys(dict[int, bytes]):
    """Keys of live traffic, by the end of their day."""

    def __missing__(self, expires: int) -> bytes:
        try:
            key = self[expires] = blake2b(get_store().secret(expires), digest_size=KEY_BYTES).digest()
        except OSError as error:
            raise Unavailable(f"The day's key cannot be read or saved: {error.strerror}.") from error
        return key


class ThrowawayKeys(dict[int, bytes]):
    """Keys of one import. They follow from its secret, so that its processes agree, and are never saved."""

    def __init__(self, secret: bytes) -> None:
        self.secret = secret

    def __missing__(self, expires: int) -> bytes:
        key = self[expires] = blake2b(b"%b %d" % (self.secret, expires), digest_size=KEY_BYTES).digest()
        return key


day_keys = DayKeys()


def destroy_overdue() -> None:
    """Destroys the keys of the days that have ended, in this process and in the store."""
    now = int(time.time() * 1000)
    for expires in list(day_keys):
        if expires <= now:
            day_keys.pop(expires, None)
    get_store().destroy(now)
