"""Reads the rows of Umami's website_event.csv into hits. Its visitors' ids end here."""

import secrets
import time
from collections.abc import Iterator
from contextlib import closing
from hashlib import blake2b
from urllib.parse import quote

from ingest import wire
from ingest.cache import Cache
from ingest.hit import Device, Event, Hit, Page, PageView, Place, Source, encode_hit
from ingest.imports.blocks import Block, read_all
from ingest.imports.files.cells import count_in, measurement_in, text_in
from ingest.imports.files.dates import Ambiguous, Dates
from ingest.imports.files.sheets import BadRow, Layout, Piece, Row, Sheet
from ingest.imports.files.unpacking import Advance, Member
from ingest.imports.formats import names
from ingest.imports.formats.umami_data import EventData
from ingest.keys import ThrowawayKeys
from ingest.refusals import InvalidBody
from ingest.site import Site
from ingest.steps.events import convert_events
from ingest.steps.labels import languages
from ingest.steps.pages import locations
from ingest.steps.sources import UTM, sources
from ingest.steps.urls import split_query
from raah.days import day_at

LAYOUT = Layout(
    ["session_id", "created_at", "event_type", "hostname", "url_path", "browser", "os", "device", "country"],
    "Raah reads event lines, Plausible's full export, and Umami's website_event.csv, which has the columns of both "
    "its events and their sessions. For a self-hosted Umami, docs/importing.md has the psql command that joins them.",
)
_PAGE_VIEW, _CUSTOM, _PERFORMANCE = 1, 2, 5
_VIEWED: list[Event] = [PageView(0)]
_TAGS = (*UTM, "gclid", "msclkid", "ttclid", "twclid", "li_fat_id")
_VITALS = ("lcp", "inp", "cls", "fcp", "ttfb")

Cells = tuple[str, ...]


def read_umami(events: Member, data: Member | None, site: Site, advance: Advance, workers: int) -> Iterator[Block]:
    sheet = Sheet(events, LAYOUT)
    with closing(EventData()) as properties:
        if data:
            yield from properties.fill(data, advance)
        yield from read_all(_Reader(sheet, site, properties).read, sheet.pieces(advance), workers)


class _Reader:
    def __init__(self, sheet: Sheet, site: Site, data: EventData) -> None:
        self._sheet, self._site, self._data = sheet, site, data
        self._dates = Dates(sheet.cells("created_at"))
        self._keys = ThrowawayKeys(secrets.token_bytes(32))
        self._latest = (time.time() + 86_400) * 1000
        region = "region" if "region" in sheet.columns else "subdivision1"
        self._basics = sheet.picker("session_id", "created_at", "event_type", "language")
        self._custom, self._vitals = sheet.picker("event_id", "event_name"), sheet.picker(*_VITALS)
        self._page, self._pages = sheet.picker("hostname", "url_path"), Cache(self._page_of, megabytes=8)
        self._source = sheet.picker("referrer_domain", "referrer_path", "url_query", *_TAGS)
        self._sources = Cache(self._source_of, megabytes=8)
        self._place, self._places = sheet.picker("country", region, "city"), Cache(self._place_of, megabytes=8)
        self._device, self._devices = sheet.picker("device", "browser", "os"), Cache(_device_of, megabytes=1)

    def read(self, piece: Piece) -> Block:
        block = Block(self._sheet.name)
        for line, row in self._sheet.rows(piece, block.bad):
            try:
                hit = self._hit(row)
            except BadRow as error:
                block.bad(line, error)
            except Ambiguous as error:
                raise self._sheet.fault(line, error) from None
            else:
                if isinstance(hit, str):
                    block.skipped[hit] += 1
                else:
                    # Times are in whole seconds. Within one, a page view comes before what happened on it.
                    block.entries.append((hit.time, int(hit.events is not _VIEWED), encode_hit(hit)))
        return block

    def _hit(self, row: Row) -> Hit | str:
        """Or the reason to skip the row."""
        site = self._site
        session, created, kind, language = self._basics(row)
        when = self._dates.unix_ms(created)
        if not (session := text_in(session)):
            raise BadRow("session_id is empty.")
        if when > self._latest:
            raise BadRow("created_at is in the future.")
        events = _VIEWED if kind == "1" else self._events(count_in(kind, "event_type"), row)
        if isinstance(events, str):
            return events
        page, verdict = self._pages[self._page(row)]
        device = self._devices[self._device(row)]
        if verdict or not device:
            return verdict or "bot"
        visitor = blake2b(self._keys[day_at(site.zone, when).end] + session.encode(), digest_size=8).digest()
        source, place = self._sources[self._source(row)], self._places[self._place(row)]
        visitor_id, language = int.from_bytes(visitor), languages[language]
        return Hit(site.pk, when, site.zone, visitor_id, 0, None, page, "", source, place, device, language, events)

    def _events(self, kind: int, row: Row) -> list[Event] | str:
        given: list[wire.Event | None]
        if kind == _PAGE_VIEW:
            return _VIEWED
        if kind == _CUSTOM:
            event_id, name = map(text_in, self._custom(row))
            if not name:
                raise BadRow("event_name is empty, though event_type is 2.")
            given = [self._data.custom(event_id, name)]
        elif kind == _PERFORMANCE:
            values = zip(_VITALS, map(measurement_in, self._vitals(row), _VITALS), strict=True)
            given = [
                wire.Vital(name=name.upper(), value=value)  # type: ignore[arg-type]
                for name, value in values
                if value is not None and 0 <= value <= wire.MAX_VITAL_MS
            ]
        else:
            return "other_type"
        return convert_events(self._site, wire.Report(url="", events=given), 0)[0] or "no_event"

    def _page_of(self, cells: Cells) -> tuple[Page, str]:
        host, path = map(text_in, cells)
        # A fragment is part of the page where it is a route, and not where it is an anchor.
        url, _ = split_query(f"https://{host or min(self._site.domains)}/{path.removeprefix('/')}", "#/" in path)
        try:
            return locations[self._site, url, None]
        except InvalidBody:
            raise BadRow("hostname is not the name of a host.") from None

    def _source_of(self, cells: Cells) -> Source:
        domain, path, query, *tags = map(text_in, cells)
        tagged = (f"{name}={quote(value)}" for name, value in zip(_TAGS, tags, strict=True) if value)
        return sources[self._site, "&".join((query.removeprefix("?"), *tagged)), domain and f"https://{domain}{path}"]

    def _place_of(self, cells: Cells) -> Place:
        place = names.place_of(*cells)
        return place if self._site.privacy.city else place._replace(city="")


def _device_of(cells: Cells) -> Device | tuple[()]:
    """Empty for a bot."""
    device, browser, system = cells
    if {browser.strip().lower(), system.strip().lower()} & names.BOTS:
        return ()
    return Device(names.device_named(device), names.browser_named(browser), "", names.system_named(system))
