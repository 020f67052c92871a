"""Reads the files of Plausible's full export. Each row becomes figures for one day, in Raah's names."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import partial
from urllib.parse import quote, urlencode

from msgspec import Struct, msgpack

from ingest.hit import Page
from ingest.imports.blocks import Block
from ingest.imports.files.cells import count_in, text_in
from ingest.imports.files.dates import Ambiguous, Dates
from ingest.imports.files.sheets import BadRow, Layout, Row, Sheet
from ingest.imports.files.unpacking import Advance, Member
from ingest.imports.formats import names
from ingest.site import Site
from ingest.steps.channels import CLICK_IDS
from ingest.steps.events import MAX_NAME
from ingest.steps.known_sources import known_source
from ingest.steps.labels import clean
from ingest.steps.pages import locations
from ingest.steps.sources import UTM, sources
from ingest.steps.urls import split_query
from raah.days import EPOCH

ADVICE = "In Plausible, the full export is under Site settings, Imports & exports, Export data."
_FILE_NAME = re.compile(r"imported_([a-z]+(?:_[a-z]+)*)(?:_(\d{8})_(\d{8}))?", re.IGNORECASE)
_MEASURES = {
    **{name: name for name in ("visitors", "visits", "pageviews", "bounces", "events")},
    "entrances": "visits",
    "exits": "visits",
    "visit_duration": "visit_ms",
}

Cells = dict[str, str]
Keys = dict[str, str | bool]


class Figures(Struct, array_like=True, gc=False):
    day: date
    table: str
    keys: Keys
    measures: dict[str, int]


decode_figures = msgpack.Decoder(Figures).decode


def _source(site: Site, cells: Cells) -> Keys:
    """As the visit's first request would have been read."""
    source, referrer, tags = cells["source"], cells["referrer"], {name: cells[name] for name in UTM}
    # Plausible's own name for a site that Raah does not know gives way to the site's host.
    if source != "Direct / None" and not (referrer and not source.islower() and not known_source(source.lower())):
        tags["ref"] = source
    if (click := tags["utm_medium"].strip("()")) in CLICK_IDS:
        tags |= {"utm_medium": "", click: "1"}
    url = referrer if "://" in referrer or not referrer else f"https://{referrer}"
    return dict(sources[site, urlencode(tags, quote_via=quote), url]._asdict())


def _located(site: Site, path: str) -> Page:
    return locations[site, split_query(f"https://host/{path.removeprefix('/')}", True)[0], None][0]


def _page(column: str, site: Site, cells: Cells) -> Keys:
    page = _located(site, cells[column])
    return {column: page.page, "route": page.route, "entry_route": page.route}


def _event(site: Site, cells: Cells) -> Keys:
    return {"custom": True, "event": clean(cells["name"], MAX_NAME)}


def _place(site: Site, cells: Cells) -> Keys:
    place = names.place_of(cells["country"], cells["region"])
    return {"country": place.country, "region": place.region}


def _browser(site: Site, cells: Cells) -> Keys:
    major = re.match(r"\d{0,10}", cells["browser_version"])
    return {"browser": names.browser_named(cells["browser"]), "browser_version": major[0] if major else ""}


@dataclass(frozen=True)
class Table:
    texts: str  # its columns of text; the first is required
    counts: str
    keys: Callable[[Site, Cells], Keys]
    groupings: str = "total"  # as in a layout
    # The distinct counts that add up over rows. One visitor has one place and one device, but may have many visits.
    apart: str = "visitors visits"


_OF_VISITS = "visitors visits pageviews bounces visit_duration"
_OF_SOURCES = ("source", "channel", "referrer", *UTM)
TABLES = {
    "visitors": Table("", _OF_VISITS, lambda *_: {}),
    "sources": Table(
        f"source referrer {' '.join(UTM)}",
        _OF_VISITS,
        _source,
        " ".join([*_OF_SOURCES, *(f"{one},{other}" for one in ("source", "utm_campaign") for other in _OF_SOURCES)]),
        apart="visits",
    ),
    "pages": Table("page", "visitors visits pageviews", partial(_page, "page"), "page route", apart=""),
    "entry_pages": Table(
        "entry_page",
        _OF_VISITS.replace("visits", "entrances"),
        partial(_page, "entry_page"),
        "entry_page entry_route",
        apart="visits",
    ),
    "exit_pages": Table(
        "exit_page", _OF_VISITS.replace("visits", "exits"), partial(_page, "exit_page"), "exit_page", apart="visits"
    ),
    "custom_events": Table("name", "visitors events", _event, "custom,event", apart=""),
    "locations": Table("country region", _OF_VISITS, _place, "country region country,region"),
    "devices": Table("device", _OF_VISITS, lambda _, row: {"device": names.device_named(row["device"])}, "device"),
    "browsers": Table("browser browser_version", _OF_VISITS, _browser, "browser browser,browser_version"),
    "operating_systems": Table(
        "operating_system", _OF_VISITS, lambda _, row: {"os": names.system_named(row["operating_system"])}, "os"
    ),
}


def table_of(file_name: str) -> str:
    """Empty for a file that is not named as one of the export's."""
    match = _FILE_NAME.match(file_name)
    return match[1].lower() if match and match[1].lower() in TABLES else ""


def read_plausible(members: list[Member], site: Site, advance: Advance) -> Iterator[Block]:
    readers = [_Reader(member, site) for member in members]  # Every header is checked before any row is read.
    for reader in readers:
        yield from reader.blocks(advance)


class _Reader:
    def __init__(self, member: Member, site: Site) -> None:
        self._name, self._site = table_of(member.name), site
        self._table = table = TABLES[self._name]
        texts, counts = table.texts.split(), table.counts.split()
        self._sheet = sheet = Sheet(member, Layout(["date", *texts[:1], *counts], ADVICE))
        self._dates, self._date = Dates(sheet.cells("date"), _range_of(member)), sheet.index("date")
        self._texts, self._counts = ({name: sheet.index(name) for name in listed} for listed in (texts, counts))
        self._days: set[date] = set()

    def blocks(self, advance: Advance) -> Iterator[Block]:
        sheet = self._sheet
        for piece in sheet.pieces(advance):
            block = Block(sheet.name)
            for line, row in sheet.rows(piece, block.bad):
                try:
                    figures = self._figures(row)
                except BadRow as error:
                    block.bad(line, error)
                except Ambiguous as error:
                    raise sheet.fault(line, error) from None
                else:
                    if figures.keys.get("event") in ("engagement", "") or not any(figures.measures.values()):
                        block.skipped["no_event"] += 1
                    else:
                        block.entries.append(((figures.day - EPOCH).days, 0, msgpack.encode(figures)))
            yield block

    def _figures(self, row: Row) -> Figures:
        day = self._dates.day(row[self._date])
        measures = {_MEASURES[name]: count_in(row[at], name) for name, at in self._counts.items()}
        if "visit_ms" in measures:
            measures["visit_ms"] *= 1000
            measures["entries"] = measures["visits"]
            measures["bounces"] = min(measures["bounces"], measures["visits"])
        if not self._texts:
            if day in self._days:
                raise Ambiguous(f"This is the second row for {day}, and a day has only one.")
            self._days.add(day)
        keys = self._table.keys(self._site, {name: text_in(row[at]) for name, at in self._texts.items()})
        return Figures(day, self._name, keys, measures)


def _range_of(member: Member) -> tuple[date, date]:
    match = _FILE_NAME.match(member.name)
    with suppress(ValueError):
        if match and match[2]:
            return date.fromisoformat(match[2]), date.fromisoformat(match[3])
    return date.min, date.max
