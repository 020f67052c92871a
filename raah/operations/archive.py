"""The backup file: a ZIP of Zstandard-compressed members, and a manifest that says what they are."""

import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Any, cast

import msgspec
from msgspec import Struct

from raah.errors import RaahError
from raah.store.schema import NewerFormat

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FORMAT = 1
_MANIFEST = "manifest.json"
# What a changed byte makes zipfile raise, depending on where it lies
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OverflowError, OSError)


class Rows(Struct):
    """A relational table, as one JSON array a line."""

    model: str
    fields: list[str]
    member: str


class Events(Struct):
    """A ClickHouse table, in its Native format."""

    declaration: dict[str, Any]
    members: list[str]
    rows: int


class Version(Struct):
    format: int


class Manifest(Version):
    release: str
    made_at: datetime
    secret_key: str  # empty if RAAH_SECRET_KEY gave it
    migrations: list[tuple[str, str]]
    store_format: int
    relational: list[Rows]
    events: list[Events]


class Archive:
    def __init__(self, file: zipfile.ZipFile) -> None:
        self._file = file

    @contextmanager
    def writing(self, member: str) -> Iterator[IO[bytes]]:
        with self._file.open(member, "w", force_zip64=True) as raw, zstd.ZstdFile(raw, "w") as out:
            out.write(b"")  # Without any write there would be no frame, which cannot be read back.
            yield cast(IO[bytes], out)

    @contextmanager
    def reading(self, member: str) -> Iterator[IO[bytes]]:
        with self._file.open(member) as raw, zstd.ZstdFile(raw) as source:
            yield cast(IO[bytes], source)

    def seal(self, manifest: Manifest) -> None:
        self._file.writestr(_MANIFEST, msgspec.json.encode(manifest), zipfile.ZIP_DEFLATED)


@contextmanager
def verified(path: Path) -> Iterator[tuple[Archive, Manifest]]:
    """Opens a backup, once every byte that a restore would use has matched its checksum."""
    with path.open("rb") as raw:
        try:
            file = zipfile.ZipFile(raw)
            text = file.read(_MANIFEST)
            if (found := msgspec.json.decode(text, type=Version).format) > FORMAT:
                raise NewerFormat(f"{path} is a backup of format {found}, from a newer Raah. Upgrade Raah.")
            manifest = msgspec.json.decode(text, type=Manifest)
            members = [rows.member for rows in manifest.relational]
            for member in members + [name for events in manifest.events for name in events.members]:
                with file.open(member) as content:
                    while content.read(1 << 20):
                        pass
        except (*_DAMAGE, msgspec.DecodeError) as error:
            raise RaahError(f"{path} is damaged, or is not a Raah backup: {error}. Nothing was changed.") from error
        yield Archive(file), manifest
