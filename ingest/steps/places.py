"""An address's place and network, from the GeoIP databases."""

import logging
from bisect import bisect_right, insort
from sys import intern
from typing import Any

import maxminddb

from ingest.hit import Place
from raah.addresses import IPV4_FIRST, IPV4_LAST, format_address
from raah.intake import geoip
from raah.projects.privacy import Privacy

log = logging.getLogger(__name__)

MAX_NETWORKS = 20_000


class Atlas:
    """One version of the databases, and the networks found in them so far: an address is seldom seen twice."""

    def __init__(self, versions: list[geoip.Version | None]) -> None:
        self.versions = versions
        self._city, self._asn = map(_open, versions)
        self._firsts = [-1]
        self._networks: dict[int, tuple[int, Place]] = {}  # by its first address: a network's last, and its place

    def find(self, address: int) -> Place:
        firsts = self._firsts
        first = firsts[bisect_right(firsts, address) - 1]
        found = self._networks.get(first)
        # Both ends are checked, since another thread may have inserted meanwhile.
        if found is not None and first <= address <= found[0]:
            return found[1]
        return self._look_up(address)

    def _look_up(self, address: int) -> Place:
        text = format_address(address)
        city, city_prefix = _record(self._city, text)
        network, network_prefix = _record(self._asn, text)
        number = network.get("autonomous_system_number")
        place = Place(
            intern(city.get("country", {}).get("iso_code", "")),
            _english((city.get("subdivisions") or [{}])[0]),
            _english(city.get("city", {})),
            intern(network.get("autonomous_system_organization", "")),
            number if isinstance(number, int) and 0 < number < 2**32 else 0,
        )
        # Both answers hold for the smaller of the two networks.
        is_ipv4 = IPV4_FIRST <= address <= IPV4_LAST
        host_bits = (1 << (32 if is_ipv4 else 128) - max(city_prefix, network_prefix)) - 1
        first, last = address & ~host_bits, address | host_bits
        if not is_ipv4 and first <= IPV4_LAST and last >= IPV4_FIRST:
            first, last = (IPV4_LAST + 1, last) if address > IPV4_LAST else (first, IPV4_FIRST - 1)
        if len(self._firsts) > MAX_NETWORKS:
            self._firsts, self._networks = [-1], {}
        self._networks[first] = (last, place)
        insort(self._firsts, first)
        return place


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
