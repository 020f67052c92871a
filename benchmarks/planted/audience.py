"""Who visits a made-up site: skewed sizes, dimensions that go together, and each country's own daily cycle."""

import numpy as np

from benchmarks.planted.rows import HOUR_MS, Columns, Texts, choose, zipf
from raah.store.tables import VISIT_NUMBER_BITS

COUNTRIES = ["US", "DE", "GB", "IN", "FR", "BR", "SE", "AU", "JP", "CA", "NL", "ES"]
DEVICES = ["Desktop", "Mobile", "Tablet"]
SYSTEMS = ["Windows", "macOS", "Linux", "Android", "iOS"]
BROWSERS = ["Chrome", "Safari", "Firefox", "Edge"]
SOURCES = ["Direct", "Google", "Bing", "Facebook", "newsletter", "Reddit"]
CHANNELS = ["Direct", "Organic Search", "Organic Search", "Organic Social", "Email", "Organic Social"]
CAMPAIGNS = ["", "spring", "brand", "retarget", "launch"]
_SYSTEM_BY_DEVICE = np.array([[62, 30, 8, 0, 0], [0, 0, 0, 58, 42], [0, 0, 0, 35, 65]])
_BROWSER_BY_SYSTEM = np.array([[66, 0, 12, 22], [45, 45, 8, 2], [50, 0, 50, 0], [92, 0, 6, 2], [14, 85, 1, 0]])
_NETWORKS, _REGIONS = 5, 4  # in each country


class Audience:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        count = len(COUNTRIES)
        self.countries = zipf(count, rng.uniform(0.7, 1.5))
        self.peaks = rng.uniform(0, 24, count)
        self.networks = np.array([zipf(_NETWORKS, rng.uniform(0.5, 2.5)) for _ in range(count)])
        # Each network is strong in its own regions.
        self.regions = rng.dirichlet(np.full(_REGIONS, 1.5), count * _NETWORKS)
        self.phones = rng.uniform(0.3, 0.7, count)
        self.sources = zipf(len(SOURCES), rng.uniform(0.6, 1.4))
        self.campaigns = np.c_[np.full(len(SOURCES), 1.5), rng.dirichlet(np.full(4, 0.5), len(SOURCES))]
        self.campaigns[0, 1:] = 0
        self._next_visitor = 1

    def arrive(self, start: int, end: int, count: int) -> Columns:
        """About `count` visits that begin between two instants, were it not for the time of day."""
        rng = self.rng
        time = rng.integers(start, end, rng.poisson(1.6 * count))
        country = rng.choice(len(COUNTRIES), len(time), p=self.countries)
        awake = 1 + 0.6 * np.cos((time / HOUR_MS - self.peaks[country]) * np.pi / 12)
        kept = rng.random(len(time)) * 1.6 < awake
        time, country = time[kept], country[kept]
        network = country * _NETWORKS + choose(rng, self.networks[country])
        region = country * _REGIONS + choose(rng, self.regions[network])
        phones = self.phones[country] + 0.1 * np.sin((time / HOUR_MS - self.peaks[country]) * np.pi / 12)
        device = choose(rng, np.c_[0.94 - phones, phones, np.full(len(time), 0.06)])
        system = choose(rng, _SYSTEM_BY_DEVICE[device])
        source = rng.choice(len(SOURCES), len(time), p=self.sources)
        visitors = self._next_visitor + np.arange(len(time))
        self._next_visitor += len(time)
        return {
            "time": time,
            # Scattered, as the real ids are
            "visit": (visitors * 0x9E3779B97F % (1 << 55)) << VISIT_NUMBER_BITS | 1,
            "country": Texts(COUNTRIES, country),
            "isp": Texts([f"{code} Net {at + 1}" for code in COUNTRIES for at in range(_NETWORKS)], network),
            "region": Texts([f"{code} Region {at + 1}" for code in COUNTRIES for at in range(_REGIONS)], region),
            "device": Texts(DEVICES, device),
            "os": Texts(SYSTEMS, system),
            "browser": Texts(BROWSERS, choose(rng, _BROWSER_BY_SYSTEM[system])),
            "source": Texts(SOURCES, source),
            "channel": Texts(CHANNELS, source),
            "utm_campaign": Texts(CAMPAIGNS, choose(rng, self.campaigns[source])),
        }
