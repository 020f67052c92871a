"""Tells what a user's file is."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ingest.imports.blocks import Block
from ingest.imports.files.sheets import Sheet
from ingest.imports.files.unpacking import Advance, Member, members_of
from ingest.imports.formats import plausible, umami
from ingest.imports.formats.lines import read_lines
from ingest.imports.models import Kind
from ingest.imports.report import Report
from ingest.site import Site
from raah.errors import RaahError

_JSON_LINE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*\{[ \t]*"[a-z]', re.MULTILINE)
_LINES_NAME = re.compile(r"\.(?:json|jsonl|ndjson)(?:\.gz)?\Z", re.IGNORECASE)
_QUICK_EXPORT = {"visitors.csv", "sources.csv"}


@dataclass(frozen=True)
class Export:
    kind: Kind
    members: list[Member]
    left_out: list[str] = field(default_factory=list)  # the names of other files

    @property
    def size(self) -> int:
        return sum(member.size for member in self.members)

    def new_report(self) -> Report:
        return Report(files=[member.name for member in self.members], left_out=self.left_out)

    def digest(self) -> str:
        """Of what it holds, however that is packed."""
        digests = []
        for member in self.members:
            with member.open() as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest())  # type: ignore[call-overload]
        return digests[0] if len(digests) == 1 else hashlib.sha256("".join(sorted(digests)).encode()).hexdigest()

    def blocks(self, site: Site, advance: Advance, workers: int) -> Iterator[Block]:
        first, *others = self.members
        if self.kind == Kind.PLAUSIBLE:
            return plausible.read_plausible(self.members, site, advance)
        if self.kind == Kind.UMAMI:
            return umami.read_umami(first, next(iter(others), None), site, advance, workers)
        return read_lines(first, site, advance, workers)


def recognise(path: Path, name: str) -> Export:
    members = members_of(path, name)
    if tables := [member for member in members if plausible.table_of(member.name)]:
        _check_plausible(name, Counter(plausible.table_of(member.name) for member in tables))
        return _export(Kind.PLAUSIBLE, tables, members)
    if {member.name.lower() for member in members} >= _QUICK_EXPORT or name.lower() in _QUICK_EXPORT:
        raise RaahError(f"{name} is the quick export of Plausible's dashboard, which is cut short. {plausible.ADVICE}")
    if len(members) == 1 and _holds_lines(members[0]):
        return Export(Kind.LINES, members)
    events = members if len(members) == 1 else _named("website_event", members)
    if len(events) != 1:
        found = f"{len(events)} files named website_event" if events else "no export that Raah knows"
        raise RaahError(f"{name} holds {found}. {umami.LAYOUT.advice}")
    Sheet(events[0], umami.LAYOUT)  # Whatever is none of these is refused here, by its header.
    data = _data_beside(path) if events[0].name == path.name else _named("event_data", members)
    return _export(Kind.UMAMI, [*events, *data[:1]], members)


def _export(kind: Kind, used: list[Member], members: list[Member]) -> Export:
    return Export(kind, used, [member.name for member in members if member not in used])


def _check_plausible(name: str, tables: Counter[str]) -> None:
    if "visitors" not in tables:
        raise RaahError(f"{name} lacks Plausible's imported_visitors file. Import the whole zip, or its folder.")
    table, count = tables.most_common(1)[0]
    if count > 1:
        raise RaahError(f"{name} holds {count} files named imported_{table}. Import one export at a time.")


def _holds_lines(member: Member) -> bool:
    with member.open() as file:
        start = file.read(1 << 16)
    return bool(_LINES_NAME.search(member.name) or _JSON_LINE.search(start))


def _named(table: str, members: list[Member]) -> list[Member]:
    return [member for member in members if member.name.lower().startswith(table)]


def _data_beside(path: Path) -> list[Member]:
    files = (path.with_name(name) for name in ("event_data.csv", "event_data.csv.gz"))
    return [members_of(file, file.name)[0] for file in files if file != path and file.is_file()]
