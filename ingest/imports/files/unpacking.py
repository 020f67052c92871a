"""The files that a user's file or folder holds, unpacked as they are read."""

import errno
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from raah.errors import RaahError

MAX_UNPACKED_GB = 50
MAX_FILES = 1000
# Real exports pack about 10 to 1. A gzip file does not state its size, so this is what stops an endless one early.
MAX_RATIO = 300
_RATIO_FROM_BYTES = 64 << 20
# What a changed byte makes the unpackers raise, depending on where it lies
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, UnicodeError, OverflowError)

Advance = Callable[[int], object]


@dataclass(frozen=True)
class Member:
    name: str
    size: int  # what `advance` adds up to
    opener: Callable[[], IO[bytes]]

    @contextmanager
    def open(self, advance: Advance = int) -> Iterator[IO[bytes]]:
        with _explained(self.name), self.opener() as stored:
            packed = _Counted(stored, lambda count, _: advance(count))
            file = io.BufferedReader(packed, 1 << 16)
            if file.peek(2).startswith(b"\x1f\x8b"):
                unpacked = cast(IO[bytes], gzip.GzipFile(fileobj=file))
                file = io.BufferedReader(_Counted(unpacked, lambda _, total: _check(self.name, total, packed.total)))
            yield file


def members_of(path: Path, name: str) -> list[Member]:
    """`name` is what the user calls the file."""
    if path.is_dir():
        return [_on_disk(file, file.name) for file in sorted(path.iterdir()) if file.is_file() and _matters(file.name)]
    with path.open("rb") as file:
        if file.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
            return [_on_disk(path, name)]
    with _explained(name), zipfile.ZipFile(path) as archive:
        entries = archive.infolist()
    if len(entries) > MAX_FILES:
        raise RaahError(f"{name} holds {len(entries):,} files, and the limit is {MAX_FILES:,}.")
    if any(entry.filename == "[Content_Types].xml" or entry.filename == "mimetype" for entry in entries):
        raise RaahError(f"{name} is a spreadsheet's workbook. Import the export itself, or save the sheet as CSV.")
    if any(entry.flag_bits & 1 for entry in entries):
        raise RaahError(f"{name} is protected by a password. Unpack it, and pack it again without one.")
    # A member is never read past the size that it states.
    _check(name, sum(entry.file_size for entry in entries), path.stat().st_size)
    named = ((entry.filename.replace("\\", "/").rpartition("/")[2], entry) for entry in entries)
    return [Member(base, entry.file_size, partial(_unzip, path, entry)) for base, entry in named if _matters(base)]


def _on_disk(path: Path, name: str) -> Member:
    return Member(name, path.stat().st_size, lambda: path.open("rb"))


def _unzip(path: Path, entry: zipfile.ZipInfo) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        return archive.open(entry)


def _matters(name: str) -> bool:
    """A folder in a zip has no name of its own, and macOS adds a hidden twin of each file."""
    return name[:1] not in ("", ".")


def _check(name: str, unpacked: int, packed: int) -> None:
    if unpacked > MAX_UNPACKED_GB << 30:
        raise RaahError(f"{name} unpacks to over {MAX_UNPACKED_GB} GB, which is the limit. Import it in parts.")
    if unpacked > max(_RATIO_FROM_BYTES, MAX_RATIO * packed):
        raise RaahError(f"{name} unpacks to over {MAX_RATIO} times its size, which is the limit. Unpack it first.")


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OSError) as error:
        # gzip and bzip2 raise an OSError with no number, and a wrong offset makes an invalid seek.
        if getattr(error, "errno", None) not in (None, errno.EINVAL):
            raise
        raise RaahError(f"{name} cannot be unpacked, and may be cut short or damaged: {error}") from error


class _Counted(io.RawIOBase):
    def __init__(self, source: IO[bytes], note: Callable[[int, int], object]) -> None:
        self._source, self._note = source, note
        self.total = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = cast(io.BufferedIOBase, self._source).readinto(buffer)
        self.total += count
        self._note(count, self.total)
        return count
