"""Beacon requests as a busy site would send them, for load and for imports."""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from mmdb_writer import MMDBWriter
from netaddr import IPSet

from benchmarks.support.cache import cached
from benchmarks.support.synthetic import COUNTRIES

# Addresses only ever appear as data, in a header or a line. Each network is a /24 from 11.0.0.0 up.
NETWORKS = 200_000
_FIRST_NETWORK = 11 << 16

_PLATFORMS = ["Windows NT 10.0; Win64; x64", "Macintosh; Intel Mac OS X 10_15_7", "X11; Linux x86_64"]
_PLATFORMS += [f"Linux; Android {version}; SM-A{model}F" for version in range(11, 17) for model in range(100, 116)]
AGENTS = [
    f"Mozilla/5.0 ({platform}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{version}.0.0.0 "
    f"{'Mobile ' * ('Android' in platform)}Safari/537.36"
    for version in range(152, 122, -1)
    for platform in _PLATFORMS
]
_LANGUAGES = ("de", "en", "es", "fa", "fr", "ja", "ko", "pt-BR", "ru", "zh-CN")


def _rank(random: Random, count: int) -> int:
    """From 0 up to `count`, by Zipf's law."""
    return int((count + 1) ** random.random()) - 1


def network(number: int) -> str:
    """The first three parts of its addresses."""
    return ".".join(map(str, (_FIRST_NETWORK + number).to_bytes(3)))


def address(random: Random) -> str:
    """Some networks are far busier than others, and those are spread over the whole range. So it is in load.lua."""
    return f"{network(int(NETWORKS ** random.random()) * 7919 % NETWORKS)}.{random.randrange(1, 255)}"


def requests(full: bool, seed: int = 1) -> Iterator[tuple[str, dict[str, Any]]]:
    """User agents and bodies, without end. A full body is what the beacon sends once a page has loaded."""
    random = Random(seed)
    while True:
        source = _rank(random, 400)
        campaign = f"?utm_source=newsletter&utm_medium=email&utm_campaign=issue-{_rank(random, 40)}" * (source == 3)
        body = {
            "url": f"https://example.com/articles/topic-{_rank(random, 5000)}{campaign}",
            "referrer": ["", "https://www.google.com/", f"https://site{source}.example/post"][min(source, 2)],
            "language": random.choice(("en-US", "en-GB", "de-DE", "fr-FR")),
            "seq": 0,
            "events": [{"type": "pageview"}, *(_measurements(random) if full else ())],
        }
        yield AGENTS[_rank(random, len(AGENTS))], body


def _measurements(random: Random) -> Iterator[dict[str, Any]]:
    def ms(median: int) -> int:
        return round(random.lognormvariate(0, 0.6) * median)

    parts = {"ttfb": ms(300), "load_delay": ms(200), "load_duration": ms(600), "render_delay": ms(100)}
    yield {"type": "vital", "name": "TTFB", "value": parts["ttfb"]}
    yield {"type": "vital", "name": "FCP", "value": ms(900)}
    yield {"type": "vital", "name": "LCP", "value": sum(parts.values()), "target": "main>img", "parts": parts}
    yield {"type": "engagement", "ms": ms(9000), "scroll": random.randrange(101)}
    for kind, url in [
        ("document", "https://example.com/articles/topic-1"),
        ("script", "https://www.googletagmanager.com/gtm.js"),
        *(("api", f"https://api.example.com/things-{_rank(random, 200)}/{ms(5000)}") for _ in range(3)),
    ]:
        phases = {"dns": 0, "tcp": 0, "tls": 0, "ttfb": ms(120), "download": ms(8)}
        yield {
            "type": "request",
            "kind": kind,
            "url": url,
            "duration": ms(140),
            "method": "GET",
            "status": 200,
        } | phases


def geoip_settings() -> dict[str, str]:
    """Databases whose records are as large as DB-IP's, with far more networks than any cache holds."""
    folder = cached("geoip", str(NETWORKS), _write_databases)
    return {"RAAH_GEOIP_CITY": str(folder / "city.mmdb"), "RAAH_GEOIP_ASN": str(folder / "asn.mmdb")}


def _write_databases(folder: Path) -> None:
    def named(name: str, number: int) -> dict[str, Any]:
        return {"geoname_id": number, "names": dict.fromkeys(_LANGUAGES, name)}

    def city(number: int) -> dict[str, Any]:
        country = COUNTRIES[number % len(COUNTRIES)]
        return {
            "continent": named("Continent", 1) | {"code": "EU"},
            "country": named(country, 2) | {"iso_code": country, "is_in_european_union": False},
            "subdivisions": [{"names": {"en": f"Region {number % 900}"}}],
            "city": {"names": {"en": f"City {number}"}},
            "location": {"latitude": number / 1000, "longitude": number / 500},
        }

    def owner(number: int) -> dict[str, Any]:
        return {"autonomous_system_number": number + 1, "autonomous_system_organization": f"Network {number}"}

    random = Random(1)
    for name, kind, record, count, bits in [
        ("city", "DBIP-City-Lite", city, 20_000, 24),
        ("asn", "DBIP-ASN-Lite (compat=GeoLite2-ASN)", owner, 3000, 21),
    ]:
        writer, records = MMDBWriter(ip_version=4, database_type=kind), list(map(record, range(count)))
        for number in range(0, NETWORKS, 1 << 24 - bits):
            writer.insert_network(IPSet([f"{network(number)}.0/{bits}"]), records[_rank(random, count)])
        writer.to_db_file(str(folder / f"{name}.mmdb"))
