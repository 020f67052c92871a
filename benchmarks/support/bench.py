"""What every benchmark is given: scratch space, the large installation, the baseline, and a way to report."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

from benchmarks.support import load, visitors
from benchmarks.support.dataset import Dataset
from benchmarks.support.flat import FlatTable

# The targets for queries are set at this many page views. On a small site, the baseline takes next to no time.
FULL_SIZE = 10_000_000


def median_ms(work: Callable[[], object], runs: int = 5) -> float:
    """After one run that warms the file system's cache. A quick piece of work is run more often."""
    work()
    times: list[float] = []
    while len(times) < runs or (len(times) < 7 * runs and sum(times) < 300 * runs):
        started = time.perf_counter()
        work()
        times.append((time.perf_counter() - started) * 1000)
    return statistics.median(times)


class Bench(ExitStack):
    def __init__(self, page_views: int, seconds: int, busy: bool) -> None:
        super().__init__()
        self.page_views, self.seconds, self._busy = page_views, seconds, busy
        self._closest: dict[str, tuple[float, str]] = {}  # each target's narrowest margin, and the line that has it

    def scratch(self) -> Path:
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="raah-bench-")))

    @cached_property
    def large(self) -> Dataset:
        """A running installation with `page_views` in its last 30 days, and as many requests."""
        raah = self.enter_context(Dataset(self.scratch(), self.page_views, **visitors.geoip_settings()))
        if self._busy:
            self.enter_context(self._half_load(raah))
        return raah

    @cached_property
    def flat(self) -> FlatTable:
        _ = self.large  # The baseline runs beside the same load.
        return FlatTable(self.page_views)

    @cached_property
    def flat_overview_ms(self) -> float:
        return median_ms(self.flat.overview)

    def page(self, name: str, path: str) -> None:
        """Times a page of the large project, such as "vitals/", with every part that it loads by itself."""
        self.request(name, lambda: self.large.load_page(path))

    def request(self, name: str, work: Callable[[], object]) -> None:
        self.time(name, median_ms(work, runs=3), self.flat_overview_ms, 1, "any page or endpoint")

    def time(self, name: str, ms: float, baseline_ms: float, speedup: float, case_of: str = "") -> None:
        """Reports a time that should be `speedup` times as fast as its baseline."""
        ratio = baseline_ms / ms
        figures = f"{ms:,.0f} ms", f"{baseline_ms:,.0f} ms", f"{ratio:.2f}x"
        if self.page_views < FULL_SIZE:
            self.report(name, *figures)
        else:
            self._judge(name, figures, f"{speedup:.3g}x", ratio / speedup, case_of)

    def rate(self, name: str, rate: float, baseline: float, target: float) -> None:
        ratio = rate / baseline
        self._judge(name, (f"{rate:,.0f}/s", f"{baseline:,.0f}/s", f"{ratio:.2f}x"), f"{target:.3g}x", ratio / target)

    def limit(self, name: str, value: float, most: float, unit: str, baseline: float = 0) -> None:
        """The ratio is to the baseline if there is one, and else to the limit."""
        beside = f"{baseline:,.1f} {unit}" * bool(baseline)
        figures = f"{value:,.1f} {unit}", beside, f"{value / (baseline or most):.2f}x"
        self._judge(name, figures, f"{most:,g} {unit}", most / value if value > 0 else float("inf"))

    def report(
        self, name: str, value: str, baseline: str = "", ratio: str = "", target: str = "", met: bool = True
    ) -> None:
        print(_line(name, value, baseline, ratio, target, met), flush=True)

    def sum_up(self) -> None:
        if self._closest:
            print("\nThe targets, each with its worst case", *(line for _, line in self._closest.values()), sep="\n")

    def _judge(self, name: str, figures: tuple[str, str, str], target: str, margin: float, case_of: str = "") -> None:
        self.report(name, *figures, target, margin >= 1)
        found = margin, _line(f"{case_of}: {name}" if case_of else name, *figures, target, margin >= 1)
        self._closest[case_of or name] = min(found, self._closest.get(case_of or name, found))

    @contextmanager
    def _half_load(self, raah: Dataset) -> Iterator[None]:
        # Another project takes it, so that the large one keeps its size.
        site = raah.project()
        half = load.stored_rate(site, self.seconds) / 2
        with load.steady_load(site, half) as reached:
            yield
        print()
        self.report("page views accepted meanwhile, against half the top", f"{reached.rate:,.0f}/s", f"{half:,.0f}/s")


def _line(name: str, value: str, baseline: str, ratio: str, target: str, met: bool) -> str:
    verdict = f"target {target:<9} {'met' if met else 'MISSED'}" if target else ""
    return f"  {name:<66}{value:>12}  {f'baseline {baseline}' * bool(baseline):<20}{ratio:>8}  {verdict}".rstrip()
