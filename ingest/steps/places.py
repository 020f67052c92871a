"""An address's place and network, from the GeoIP databases."""

import logging
from sys import intern
from typing import Any

import maxminddb

from ingest.hit import Place
from raah.addresses import IPV4_FIRST, IPV4_LAST, format_address
from raah.intake import geoip
from raah.projects.privacy import Privacy

log = logging.getLogger(__name__)

MAX_BLOCKS = 40_000


class Atlas:
    """One version of the databases, and what they have said so far.

    An address is seldom seen twice, so answers are kept by block: a /24 of IPv4 or a /48 of IPv6, the smallest that
    the internet routes.
    """

    def __init__(self, versions: list[geoip.Version | None]) -> None:
        self.versions = versions
        self._city, self._asn = map(_open, versions)
        self._blocks: dict[int, Place] = {}

    def find(self, address: int) -> Place:
        if IPV4_FIRST <= address <= IPV4_LAST:
            block, prefix = address >> 8, 24
        else:
            block, prefix = ~(address >> 80), 48
        place = self._blocks.get(block)
        if place is None:
            place, holds_for = self._look_up(format_address(address))
            if holds_for <= prefix:
                if len(self._blocks) >= MAX_BLOCKS:
                    self._blocks.clear()
                self._blocks[block] = place
        return place

    def _look_up(self, address: str) -> tuple[Place, int]:
        """With the prefix length of the network that has this place all over."""
        city, city_prefix = _record(self._city, address)
        network, network_prefix = _record(self._asn, address)
        number = network.get("autonomous_system_number")
        place = Place(
            intern(city.get("country", {}).get("iso_code", "")),
            _english((city.get("subdivisions") or [{}])[0]),
            _english(city.get("city", {})),
            intern(network.get("autonomous_system_organization", "")),
            number if isinstance(number, int) and 0 < number < 2**32 else 0,
        )
        return place, max(city_prefix, network_prefix)


class Places:
    def __init__(self) -> None:
        self._atlas: Atlas | None = None

    def find(self, address: int, privacy: Privacy) -> Place:
        place = (self._atlas or self._current_atlas()).find(address)
        if not privacy.city:
            place = place._replace(city="")
        if not privacy.isp:
            place = place._replace(isp="", asn=0)
        return place

    def reload(self) -> None:
        """Picks up databases that were renewed, added or removed."""
        self._current_atlas()

    def _current_atlas(self) -> Atlas:
        versions = [geoip.version_of(kind) for kind in geoip.KINDS]
        if self._atlas is None or self._atlas.versions != versions:
            self._atlas = Atlas(versions)
            for kind, version in zip(geoip.KINDS, versions, strict=True):
                if version is None and geoip.given_path(kind):
                    log.warning("RAAH_GEOIP_%s names no file: %s", kind.upper(), geoip.path_of(kind))
        return self._atlas


def _open(version: geoip.Version | None) -> maxminddb.Reader | None:
    try:
        return maxminddb.open_database(version.path) if version else None
    except (OSError, ValueError, maxminddb.InvalidDatabaseError) as error:
        log.warning("A GeoIP database cannot be used: %s", error)
        return None


def _record(reader: maxminddb.Reader | None, address: str) -> tuple[dict[str, Any], int]:
    """What a database says of an address, and the prefix length of the network for which that holds."""
    if reader is None:
        return {}, 0
    try:
        record, prefix = reader.get_with_prefix_len(address)
    except ValueError:  # an IPv6 address, and a database of IPv4 only
        return {}, 0
    except maxminddb.InvalidDatabaseError:
        return {}, 128 if ":" in address else 32
    return record if isinstance(record, dict) else {}, prefix


def _english(named: dict[str, Any]) -> str:
    return intern(named.get("names", {}).get("en", ""))


places = Places()
