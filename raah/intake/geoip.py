"""Where the GeoIP databases are, and whether they can be used."""

from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

import maxminddb
from django.conf import settings

Kind = Literal["city", "asn"]
KINDS: tuple[Kind, ...] = ("city", "asn")
CREDIT_TEXT = "IP Geolocation by DB-IP"
CREDIT_URL = "https://db-ip.com"


class Status(NamedTuple):
    places: bool
    networks: bool
    credit_due: bool  # DB-IP's licence asks for a link on every page that shows its results
    downloads: bool  # whether Raah fetches what is missing by itself


class Version(NamedTuple):
    """One content of a file: a renewed database has another."""

    path: Path
    inode: int
    size: int
    modified: int


def status() -> Status:
    types = {kind: _type_of(version) if (version := version_of(kind)) else None for kind in KINDS}
    return Status(
        places=types["city"] is not None,
        networks=types["asn"] is not None,
        credit_due=any(name.upper().startswith("DBIP") for name in types.values() if name),
        downloads=any(is_downloaded(kind) for kind in KINDS if types[kind] is None),
    )


def path_of(kind: Kind) -> Path:
    given = given_path(kind)
    return Path(given).expanduser() if given else settings.RAAH_DATA_DIR / "geoip" / f"{kind}.mmdb"


def is_downloaded(kind: Kind) -> bool:
    return settings.RAAH_GEOIP_DOWNLOAD and not given_path(kind)


def version_of(kind: Kind) -> Version | None:
    path = path_of(kind)
    try:
        found = path.stat()
    except OSError:
        return None
    return Version(path, found.st_ino, found.st_size, found.st_mtime_ns)


def given_path(kind: Kind) -> str:
    return settings.RAAH_GEOIP_CITY if kind == "city" else settings.RAAH_GEOIP_ASN


@lru_cache(maxsize=4)
def _type_of(version: Version) -> str | None:
    try:
        with maxminddb.open_database(version.path) as reader:
            return reader.metadata().database_type
    except (OSError, ValueError, maxminddb.InvalidDatabaseError):
        return None
