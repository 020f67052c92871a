"""Who visits the made-up shop, and where they come from. The networks' names are invented."""

from random import Random
from typing import Generic, NamedTuple, TypeVar

from ingest.hit import Place

T = TypeVar("T")


class Weighted(Generic[T]):
    def __init__(self, *options: tuple[float, T]) -> None:
        self._weights, self._values = zip(*options, strict=True)

    def pick(self, random: Random) -> T:
        value: T = random.choices(self._values, self._weights)[0]
        return value


class Home(NamedTuple):
    place: Place
    language: str
    utc_offset: int
    slowness: float


class Browser(NamedTuple):
    user_agent: str
    phone: bool
    chromium: bool


class Person(NamedTuple):
    home: Home
    browser: Browser
    address: str


class Arrival(NamedTuple):
    referrer: str | None
    query: str
    intent: float  # scales the wish to go on towards buying


def _home(weight: float, where: str, isp: str, language: str, offset: int, slowness: float = 1) -> tuple[float, Home]:
    country, region, city = where.split("/")
    return weight, Home(Place(country, region, city, isp, 64496 + _ISPS.index(isp)), language, offset, slowness)


_ISPS = ["Example Net", "Northlight Fibre", "Harbour Mobile", "Meridian Cable", "Alpen Broadband", "Southern Link"]

HOMES = Weighted(
    _home(9, "US/California/San Francisco", "Example Net", "en-US", -8),
    _home(8, "US/New York/New York", "Meridian Cable", "en-US", -5),
    _home(5, "US/Texas/Austin", "Harbour Mobile", "en-US", -6, 1.15),
    _home(4, "US/Washington/Seattle", "Meridian Cable", "en-US", -8),
    _home(7, "GB/England/London", "Example Net", "en-GB", 0),
    _home(4, "GB/Scotland/Edinburgh", "Northlight Fibre", "en-GB", 0, 0.9),
    _home(4, "DE/Berlin/Berlin", "Example Net", "de-DE", 1),
    _home(6, "DE/Bavaria/Munich", "Alpen Broadband", "de-DE", 1),
    _home(5, "FR/Île-de-France/Paris", "Harbour Mobile", "fr-FR", 1),
    _home(4, "NL/North Holland/Amsterdam", "Northlight Fibre", "nl-NL", 1, 0.85),
    _home(3, "SE/Stockholm/Stockholm", "Northlight Fibre", "sv-SE", 1, 0.85),
    _home(4, "CA/Ontario/Toronto", "Meridian Cable", "en-CA", -5),
    _home(2, "ES/Madrid/Madrid", "Harbour Mobile", "es-ES", 1, 1.1),
    _home(1.5, "CH/Zurich/Zürich", "Alpen Broadband", "de-CH", 1, 0.9),
    _home(4, "IN/Karnataka/Bengaluru", "Harbour Mobile", "en-IN", 5, 1.5),
    _home(3, "BR/São Paulo/São Paulo", "Southern Link", "pt-BR", -3, 1.4),
    _home(2.5, "AU/New South Wales/Sydney", "Southern Link", "en-AU", 10, 1.35),
    _home(2, "JP/Tokyo/Tokyo", "Northlight Fibre", "ja-JP", 9, 1.15),
    _home(1, "ZA/Western Cape/Cape Town", "Southern Link", "en-ZA", 2, 1.5),
)

_BLINK = "Mozilla/5.0 ({}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{}.0.0.0 {}"
_WEBKIT = "Mozilla/5.0 ({}) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/26.2 {}"
_WINDOWS, _MAC = "Windows NT 10.0; Win64; x64", "Macintosh; Intel Mac OS X 10_15_7"

BROWSERS = Weighted(
    (20, Browser(_BLINK.format(_WINDOWS, 152, "Safari/537.36"), False, True)),
    (5, Browser(_BLINK.format(_WINDOWS, 151, "Safari/537.36"), False, True)),
    (11, Browser(_BLINK.format(_MAC, 152, "Safari/537.36"), False, True)),
    (6, Browser(_BLINK.format(_WINDOWS, 152, "Safari/537.36 Edg/152.0.0.0"), False, True)),
    (22, Browser(_BLINK.format("Linux; Android 10; K", 152, "Mobile Safari/537.36"), True, True)),
    (8, Browser(_WEBKIT.format(_MAC, "Safari/605.1.15"), False, False)),
    (
        20,
        Browser(_WEBKIT.format("iPhone; CPU iPhone OS 18_7 like Mac OS X", "Mobile/15E148 Safari/604.1"), True, False),
    ),
    (3, Browser(_WEBKIT.format("iPad; CPU OS 18_7 like Mac OS X", "Mobile/15E148 Safari/604.1"), False, False)),
    (3, Browser(f"Mozilla/5.0 ({_WINDOWS}; rv:154.0) Gecko/20100101 Firefox/154.0", False, False)),
    (2, Browser("Mozilla/5.0 (X11; Linux x86_64; rv:154.0) Gecko/20100101 Firefox/154.0", False, False)),
)

NEWSLETTER = Arrival(None, "?utm_source=newsletter&utm_medium=email&utm_campaign=new-harvest", 1.3)

ARRIVALS = Weighted(
    (30, Arrival("https://www.google.com/", "", 1)),
    (26, Arrival(None, "", 1.1)),
    (4, Arrival("https://duckduckgo.com/", "", 1)),
    (3, Arrival("https://www.bing.com/", "", 1)),
    (6, Arrival("https://www.instagram.com/", "", 0.8)),
    (4, Arrival("https://www.reddit.com/r/Coffee/", "", 0.75)),
    (4, Arrival("https://chatgpt.com/", "", 1.1)),
    (2, Arrival("https://www.youtube.com/", "", 0.8)),
    (2, Arrival("https://brewing.example.org/best-roasters", "", 1.1)),
    (
        6,
        Arrival(
            "https://www.google.com/", "?utm_source=google&utm_medium=cpc&utm_campaign=beans&utm_term=espresso", 1.1
        ),
    ),
    (7, Arrival(None, "?utm_source=facebook&utm_medium=paid_social&utm_campaign=gift-ideas&utm_content=video", 0.55)),
    (2, NEWSLETTER),
)

# How busy each local hour is
HOURS = Weighted(
    *zip([3, 2, 1, 1, 1, 2, 4, 7, 9, 10, 10, 10, 11, 10, 9, 9, 9, 9, 10, 11, 11, 9, 7, 5], range(24), strict=True)
)


def someone(random: Random) -> Person:
    address = f"2001:db8::{random.getrandbits(16):x}:{random.getrandbits(16):x}"
    return Person(HOMES.pick(random), BROWSERS.pick(random), address)
