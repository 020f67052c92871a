"""The steps from a report to a hit, the same for live traffic and imports. The address and the user agent end here."""

from collections.abc import Mapping
from datetime import datetime
from hashlib import blake2b
from struct import Struct

from ingest import wire
from ingest.decoding import Decoder, check_event_count
from ingest.hit import Hit
from ingest.keys import ThrowawayKeys
from ingest.refusals import ForeignDomain, InvalidBody, TooLarge
from ingest.site import Site
from ingest.steps.agents import agents
from ingest.steps.events import convert_events
from ingest.steps.labels import languages, releases
from ingest.steps.pages import locations
from ingest.steps.places import places
from ingest.steps.sources import sources
from ingest.steps.urls import split_query
from raah.addresses import parse_address
from raah.days import day_at

__all__ = ["Drops", "LineReader", "Site", "process"]

Drops = dict[str, int]  # events, by the reason for which they were dropped

MAX_LINE_BYTES = wire.MAX_BODY_BYTES + 4096
YEARS = range(2000, 2100)

_as_integer = Struct("<Q").unpack_from
_decode_line = Decoder(wire.Line).decode


def process(
    site: Site, report: wire.Report, address: int, user_agent: str, now: int, keys: Mapping[int, bytes]
) -> tuple[Hit | None, Drops]:
    """Enriches a report that came at `now` (Unix ms). There is no hit if no event is left.

    `keys` gives the key of the day that ends at an instant. A report that is refused whole raises a RaahError.
    """
    check_event_count(report.events)
    url, query = split_query(report.url, report.hash)
    page, verdict = locations[site, url, report.route]
    if verdict == "foreign_domain":
        raise ForeignDomain(page.hostname)
    agent = agents[user_agent]

    if agent is None or report.bot:
        return _drop_all(report, "bot")
    if verdict:
        return _drop_all(report, verdict)
    if site.excluded_networks is not None and address in site.excluded_networks:
        return _drop_all(report, "excluded_address")
    if report.gpc and site.privacy.honor_gpc:
        return _drop_all(report, "gpc")

    day = day_at(site.zone, now)
    events, drops = convert_events(site, report, now - day.start)
    if not events:
        return None, drops

    # BLAKE2 is a sound keyed hash with the key as a prefix, and this way all of it fits in one block.
    visitor = blake2b(b"%b%b%b%d" % (keys[day.end], address.to_bytes(16), agent.digest, site.pk)).digest()
    view = _as_integer(blake2b(f"{site.pk} {report.view}".encode()).digest())[0] if report.view else 0
    hit = Hit(
        site.pk,
        now,
        site.zone,
        _as_integer(visitor)[0],
        view,
        report.seq if view else None,
        page,
        releases[report.release] if report.release else "",
        sources[site, query, report.referrer],
        places.find(address, site.privacy),
        agent.touch_device if report.touch else agent.device,
        languages[report.language] if report.language else "",
        events,
    )
    return hit, drops


def _drop_all(report: wire.Report, reason: str) -> tuple[None, Drops]:
    return None, {reason: len(report.events)} if report.events else {}


class LineReader:
    """Reads one import's event lines. Readers with the same secret give the same visitor ids, in any process."""

    def __init__(self, site: Site, secret: bytes) -> None:
        self._site = site
        self._keys = ThrowawayKeys(secret)

    def read(self, line: bytes) -> tuple[Hit | None, Drops]:
        """Raises a RaahError that names what is wrong with a bad line. A blank line holds nothing."""
        if len(line) > MAX_LINE_BYTES:
            raise TooLarge(f"The line is over the limit of {MAX_LINE_BYTES // 1024} KiB.")
        if not line or line.isspace():
            return None, {}
        report = _decode_line(line)
        address = parse_address(report.ip)
        if address is None:
            raise InvalidBody("The field ip is not an IPv4 or IPv6 address.")
        return process(self._site, report, address, report.user_agent, _unix_ms(report.time), self._keys)


def _unix_ms(text: str) -> int:
    try:
        instant = datetime.fromisoformat(text)
    except ValueError:
        try:
            instant = datetime.fromisoformat(text.strip().upper())
        except ValueError:
            raise InvalidBody("The field time is not an ISO 8601 time such as 2026-03-10T14:30:00Z.") from None
    if instant.tzinfo is None:
        raise InvalidBody("The field time has no offset, such as Z or +02:00.")
    if instant.year not in YEARS:
        raise InvalidBody(f"The field time is not in the years {YEARS[0]} to {YEARS[-1]}.")
    # Rounded down, so that a day's last instant stays in that day. The addend outweighs a float's error.
    return int(instant.timestamp() * 1000 + 0.0005)
