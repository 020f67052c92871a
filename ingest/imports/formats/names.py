"""Other products' names for browsers, systems, devices and places, as Raah's."""

import json
from functools import cache
from unicodedata import normalize

from django.conf import settings

from ingest.hit import Place
from ingest.imports.files.cells import quoted, text_in
from ingest.imports.files.sheets import BadRow
from ingest.steps.labels import clean

MAX_NAME = 50
MAX_PLACE = 100
BOTS = frozenset(("searchbot", "search bot", "phantomjs", "curl"))


def _by_alias(aliases: dict[str, str]) -> dict[str, str]:
    return {alias: name for name, listed in aliases.items() for alias in (name.lower(), *listed.split(", ")) if alias}


_BROWSERS = _by_alias(
    {
        "": "unknown, mobile app",
        "Amazon Silk": "silk, mobile silk",
        "Android": "android browser",
        "AOL": "",
        "BlackBerry WebKit": "bb10",
        "Chrome": "crios, chromium-webview, chrome mobile, chrome webview",
        "DuckDuckGo": "duckduckgo privacy browser",
        "Edge": "edge-chromium, edge-ios, microsoft edge",
        "Facebook": "",
        "Firefox": "fxios, firefox mobile",
        "Google": "google search app",
        "Instagram": "",
        "Internet Explorer": "ie",
        "KakaoTalk": "",
        "MiuiBrowser": "miui, miui browser, mi browser",
        "Opera": "opera mobile, opera gx",
        "Opera Mini": "opera-mini",
        "Safari": "ios, ios-webview, mobile safari",
        "Samsung Internet": "samsung, samsung browser",
        "Yandex Browser": "yandexbrowser",
    }
)
_SYSTEMS = _by_alias(
    {
        "": "unknown",
        "Android": "android os, amazon os, fire os",
        "ChromeOS": "chrome os, chromium os",
        "iOS": "ipados",
        "Linux": "gnu/linux, ubuntu, kubuntu, debian, fedora, red hat, centos, mint, arch linux, gentoo",
        "macOS": "mac, mac os, mac os x",
        "OpenBSD": "open bsd",
        "Windows": "",
        "Windows Phone": "windows mobile",
    }
)
_DEVICES = _by_alias({"Desktop": "laptop", "Mobile": "", "Tablet": ""})


def _plain(cell: str) -> str:
    """A spreadsheet or a keyboard may have put in a no-break space, or wide letters."""
    return " ".join(normalize("NFKC", clean(text_in(cell), MAX_NAME)).split())[:MAX_NAME]


def browser_named(cell: str) -> str:
    name = _plain(cell)
    return _BROWSERS.get(name.lower(), name)


def system_named(cell: str) -> str:
    name = _plain(cell)
    return _SYSTEMS.get(name.lower(), "Windows" if name.lower().startswith("windows ") else name)


def device_named(cell: str) -> str:
    return _DEVICES.get(_plain(cell).lower(), "")


def place_of(country: str, region: str, city: str = "") -> Place:
    """`region` is an ISO 3166-2 code, with or without its country. One with no known name stays a code."""
    country, region = _plain(country).upper(), clean(text_in(region), MAX_PLACE)
    if len(country) > 2:
        raise BadRow(f"country is {quoted(country)}, which is not a code of two letters.")
    if len(country) != 2 or not (country.isascii() and country.isalpha()) or country in ("ZZ", "XX"):
        return Place()
    code = country + region.upper().removeprefix(f"{country}-")
    return Place(country, _regions().get(code.lower(), region), clean(text_in(city), MAX_PLACE))


@cache
def _regions() -> dict[str, str]:
    names: dict[str, str] = json.loads((settings.RAAH_BUILT_DIR / "data" / "regions.json").read_bytes())
    return names
