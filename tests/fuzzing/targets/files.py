"""Files that users hand over."""

import gzip
import io
import zipfile
from itertools import groupby

from django.conf import settings

from ingest.hit import decode_hit
from ingest.imports.files.unpacking import Member
from ingest.imports.formats import Export, recognise
from ingest.imports.formats.plausible import decode_figures
from ingest.imports.formats.plausible_days import day_totals
from ingest.imports.models import Kind
from raah.errors import RaahError
from raah.faults.mapfile import MapFile
from tests.fuzzing.targets.base import SITE, STORE, store, target, text_of
from tests.support import exports
from tests.support.intake import line_bytes

_MAP = {"version": 3, "sources": ["a.js", None], "names": ["f"], "mappings": "AAAA,gBAAgBA,C;;ACCD", "sourceRoot": "/s"}


@target(
    _MAP | {"sourcesContent": ["f()\ng()"], "ignoreList": [1]},
    {"version": 3, "sections": [{"offset": {"line": line, "column": 5}, "map": _MAP} for line in (0, 9)]},
)
def source_maps(data):
    parsed = MapFile(data)
    parsed.check()
    try:
        found = parsed.originals([(0, 0), (0, 20), (2, 0), (9, 7), (999_999_998, 999_999_998)])
    except RaahError as error:
        raise AssertionError("A map that was taken cannot be read") from error
    assert all(min(original.line, original.column) >= 0 for original in found.values())


def _entries(export):
    return [entry[2] for entry in sorted(entry for block in export.blocks(SITE, int, 1) for entry in block.entries)]


def _member(name, data):
    return Member(name, len(data), lambda: io.BytesIO(data))


_UMAMI = exports.umami_csv(exports.UMAMI_ROWS)


@target(*(exports.umami_csv([row]) for row in exports.UMAMI_ROWS), _UMAMI.replace("2026-03-13 ", "13/3/2026 "))
def umami_events(data):
    store([decode_hit(entry) for entry in _entries(Export(Kind.UMAMI, [_member("website_event.csv", data)]))])


@target(exports.UMAMI_DATA)
def umami_properties(data):
    members = [
        _member("website_event.csv", exports.umami_csv(exports.UMAMI_ROWS[2:3]).encode()),
        _member("event_data.csv", data),
    ]
    store([decode_hit(entry) for entry in _entries(Export(Kind.UMAMI, members))])


@target(*(f"{table}\n{text}" for table, text in exports.PLAUSIBLE.items()))
def plausible_export(data):
    """The first line names the file."""
    table, _, content = data.partition(b"\n")
    if text_of(table) not in exports.PLAUSIBLE:
        raise RaahError
    files = {"visitors": exports.PLAUSIBLE["visitors"].encode(), text_of(table): content}
    members = [_member(f"imported_{name}.csv", content) for name, content in files.items()]
    figures = map(decode_figures, _entries(Export(Kind.PLAUSIBLE, members)))
    days = (day_totals(list(rows), "custom_events" in files) for _, rows in groupby(figures, lambda row: row.day))
    STORE.add_totals(filter(None, days))


def _zipped(method):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        archive.writestr("é/a.ndjson", line_bytes())
    return file.getvalue()


@target(
    gzip.compress(line_bytes()),
    *map(_zipped, [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]),
)
def archives(data):
    (path := settings.RAAH_DATA_DIR / "fuzzed").write_bytes(data)
    export = recognise(path, "export")
    export.digest(), _entries(export)
