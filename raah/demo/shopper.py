"""One visit to the made-up shop, as the event lines that its beacon would have sent."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from random import Random
from typing import Any

from raah.demo import story
from raah.demo.audience import Arrival, Person, Weighted
from raah.demo.story import DOMAIN, Story

Event = dict[str, Any]

_PRODUCTS = Weighted(
    (9, ("house-espresso", 14.5)),
    (7, ("ethiopia-guji", 17.0)),
    (5, ("colombia-huila", 15.5)),
    (4, ("hand-grinder", 79.0)),
    (3, ("tasting-set", 32.0)),
    (2, ("decaf-blend", 13.5)),
    (1, ("pour-over-kettle", 58.0)),
)
_ARTICLES = Weighted((5, "how-to-brew-espresso"), (3, "grind-size-guide"), (2, "cold-brew-at-home"), (1, "our-farms"))
_ENTRIES = Weighted((40, "/"), (25, "/products/[slug]"), (12, "/shop"), (20, "/blog/[slug]"), (3, "/about"))
_BROWSING = Weighted((40, "/products/[slug]"), (35, "/shop"), (12, "/blog/[slug]"), (8, "/"), (5, "/about"))
# Route → the median ms to draw its largest element, that element, and the API calls that it makes
_PAGES = {
    "/": (800, "section.hero>img", ["/featured"]),
    "/shop": (700, "ul.products>li>img", ["/products", "/cart"]),
    "/products/[slug]": (1450, "div.gallery>img.zoom", ["/products/{id}", "/cart", "/recommendations"]),
    "/blog/[slug]": (420, "article>h1", []),
    "/about": (380, "main>p", []),
    "/cart": (450, "table.basket", ["/cart"]),
    "/checkout": (600, "form#payment", ["/cart", "/shipping-rates"]),
    "/thanks": (350, "main>h1", ["/orders"]),
}
_API_MS = {story.DISTANT_ENDPOINT: 440, "/shipping-rates": 260, "/orders": 320}
_SCRIPTS = {
    "https://www.googletagmanager.com/gtm.js": (110, 92_000),
    "https://js.stripe.com/v3/": (160, 165_000),
    story.COSTLY_SCRIPT: (420, 310_000),
}


class Shopper:
    def __init__(self, random: Random, plot: Story, start: datetime, person: Person, arrival: Arrival) -> None:
        self.home, self._browser, self._address = person
        self._random, self._plot, self._now, self._arrival = random, plot, start, arrival
        self._release = plot.release_at(start)
        self._slowness = self.home.slowness * (1.35 if self._browser.phone else 1) * random.lognormvariate(0, 0.3)
        self._has_widget = random.random() < 0.3
        self._product, self._price = _PRODUCTS.pick(random)
        self._patience = arrival.intent * (0.85 if self._browser.phone else 1)

    def lines(self) -> Iterator[Event]:
        route: str | None = _ENTRIES.pick(self._random)
        first = True
        while route and self._now < self._plot.now:
            sender = self._sender(route, first)
            loading, broken = self._loading(route, sender["url"].partition("?")[0], first)
            yield sender | {"seq": 0, "time": self._now.isoformat(), "events": loading}
            stay = 3 + self._arrival.intent * self._random.expovariate(1 / (75 if "blog" in route else 28))
            self._now += timedelta(seconds=stay)
            following = None if broken and self._chance(0.85) else self._next(route)
            if self._now < self._plot.now:
                yield sender | {
                    "seq": 1,
                    "time": self._now.isoformat(),
                    "events": self._leaving(route, following, stay),
                }
            route, first = following, False

    def _sender(self, route: str, first: bool) -> Event:
        slug = _ARTICLES.pick(self._random) if "blog" in route else self._product
        return {
            "ip": self._address,
            "user_agent": self._browser.user_agent,
            "view": f"{self._random.getrandbits(64):x}",
            "url": f"https://{DOMAIN}{route.replace('[slug]', slug)}{self._arrival.query * first}",
            "referrer": self._arrival.referrer if first else None,
            "route": route,
            "release": self._release,
            "language": self.home.language,
        }

    def _next(self, route: str) -> str | None:
        onward = {"/products/[slug]": ("/cart", 0.42), "/cart": ("/checkout", 0.74), "/checkout": ("/thanks", 0.8)}
        if route in onward and self._chance(onward[route][1] * self._patience):
            return onward[route][0]
        if route in ("/thanks", "/checkout") or not self._chance((0.3 if "blog" in route else 0.62) * self._patience):
            return None
        self._product, self._price = _PRODUCTS.pick(self._random)
        return _BROWSING.pick(self._random)

    def _loading(self, route: str, url: str, first: bool) -> tuple[list[Event], bool]:
        draw_ms, element, calls = _PAGES[route]
        document = self._request("document", url, 190, first)
        ttfb = round(document["duration"] - document["download"])
        delay, load, render = (self._ms(draw_ms * share, 0.55) for share in (0.2, 0.6, 0.2))
        if "img" not in element:
            delay, load, render = 0, 0, delay + load + render
        parts = {"ttfb": ttfb, "load_delay": delay, "load_duration": load, "render_delay": render}
        lcp = sum(parts.values())
        self._patience *= 0.72 if lcp > 4000 else 1
        events = [
            {"type": "pageview"},
            document,
            {"type": "vital", "name": "TTFB", "value": ttfb},
            {"type": "vital", "name": "FCP", "value": min(lcp, ttfb + self._ms(380))},
            {"type": "vital", "name": "LCP", "value": lcp, "target": element, "parts": parts},
            *map(self._call, calls),
            *self._scripts(route, first),
        ]
        broken = route == "/checkout" and self._release == story.BAD_RELEASE and not self._browser.chromium
        if broken:
            events.append(
                self._error("undefined is not an object (evaluating 'wallet.methods')", "renderPayment", 8812)
            )
        if route == "/shop" and self._chance(0.02):
            events.append(self._error(f"Filter {self._random.randrange(40)} has no options", "applyFilters", 20417))
        if route == "/thanks":
            amount = round(self._price * self._random.choice((1, 1, 2, 3)) + 4.9, 2)
            events.append(self._custom("Purchase") | {"revenue": {"amount": amount, "currency": "EUR"}})
        return events, broken

    def _leaving(self, route: str, following: str | None, stay: float) -> list[Event]:
        scroll = min(100, round(self._random.betavariate(2, 1.6) * 110))
        events: list[Event] = [{"type": "engagement", "ms": round(stay * 800), "scroll": scroll}]
        if self._browser.chromium:
            shift = self._random.expovariate(1 / (0.11 if route == "/shop" else 0.025))
            target = "div.promo-banner" if route == "/shop" else "footer"
            events.append({"type": "vital", "name": "CLS", "value": round(shift, 3), "target": target})
        if following:
            processing = self._ms(140 if route == "/shop" else 35, 0.7)
            parts = {"input_delay": self._ms(14), "processing": processing, "presentation_delay": self._ms(30)}
            target = "select#sort" if route == "/shop" else "button.primary"
            events.append(
                {"type": "vital", "name": "INP", "value": sum(parts.values()), "target": target, "parts": parts}
            )
        if following == "/cart":
            events.append(self._custom("Add to cart") | {"age": 900})
        if "blog" in route and self._chance(0.05):
            events.append({"type": "custom", "name": "Subscribe", "props": {"form": "article"}, "age": 900})
        return events

    def _scripts(self, route: str, first: bool) -> Iterator[Event]:
        for url, (ms, size) in _SCRIPTS.items():
            costly = url == story.COSTLY_SCRIPT
            if not (route == "/checkout" if "stripe" in url else first and (self._has_widget or not costly)):
                continue
            yield {"type": "request", "kind": "script", "url": url, "duration": self._ms(ms), "bytes": size}
            if self._browser.chromium and (costly or self._chance(0.2)):
                self._patience *= 0.7 if costly else 1
                yield {"type": "blocking", "url": url, "ms": self._ms(380 if costly else 25)}

    def _call(self, path: str) -> Event:
        start, end = self._plot.incident
        slow = (self.home.place.isp, path) == (story.SLOW_ISP, story.SLOW_ENDPOINT) and start <= self._now < end
        url = f"https://api.{DOMAIN}{path.format(id=self._random.randrange(1000, 1100))}"
        distant = (self.home.place.country, path) == (story.DISTANT_COUNTRY, story.DISTANT_ENDPOINT)
        call = self._request(
            "api", url, _API_MS.get(path, 85) * (25 if slow else 2.5 if distant else 1), self._chance(0.15)
        )
        failing = self._chance(0.03 if path == "/recommendations" else 0.002)
        status = self._random.choice((500, 503, 0)) if failing else 404 if self._chance(0.004) else 200
        return call | {"method": "POST" if path == "/orders" else "GET", "status": status}

    def _request(self, kind: str, url: str, wait: float, connects: bool) -> Event:
        phases = {name: self._ms(ms) * connects for name, ms in (("dns", 18), ("tcp", 24), ("tls", 32))}
        phases |= {"ttfb": self._ms(wait), "download": self._ms(28 if kind == "document" else 5)}
        size = self._random.randrange(2000, 30_000)
        fields = {"kind": kind, "url": url, "method": "GET", "status": 200, "bytes": size}
        return {"type": "request", **fields, "duration": sum(phases.values()) + 2, **phases}

    def _error(self, message: str, function: str, column: int) -> Event:
        script = f"https://{DOMAIN}/assets/app.{self._release.encode().hex()[-8:]}.js:1"
        frames = [(function, f"{script}:{column}"), ("mount", f"{script}:312")]
        if self._browser.chromium:
            stack = "\n".join([f"TypeError: {message}", *(f"    at {name} ({where})" for name, where in frames)])
        else:
            stack = "\n".join(f"{name}@{where}" for name, where in frames)
        return {"type": "error", "name": "TypeError", "message": message, "stack": stack}

    def _custom(self, name: str) -> Event:
        return {"type": "custom", "name": name, "props": {"product": self._product}}

    def _ms(self, median: float, spread: float = 0.4) -> int:
        return round(median * self._slowness * self._random.lognormvariate(0, spread))

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability
