"""What every benchmark is given: scratch space, the large installation, the baseline, and a way to report."""

import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from benchmarks.support.dataset import Dataset
from benchmarks.support.flat import FlatTable


def median_ms(work: Callable[[], object], runs: int = 5) -> float:
    """After one run that warms the file system's cache."""
    work()
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        work()
        times.append((time.perf_counter() - started) * 1000)
    return statistics.median(times)


class Bench(ExitStack):
    def __init__(self, page_views: int, seconds: int) -> None:
        super().__init__()
        self.page_views, self.seconds = page_views, seconds

    def scratch(self) -> Path:
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="raah-bench-")))

    @cached_property
    def large(self) -> Dataset:
        """A running installation with `page_views` in its last 30 days, and as many requests."""
        return self.enter_context(Dataset(self.scratch(), self.page_views))

    @cached_property
    def flat(self) -> FlatTable:
        return FlatTable(self.page_views)

    @cached_property
    def flat_overview_ms(self) -> float:
        return median_ms(self.flat.overview)

    def page(self, name: str, path: str) -> None:
        """Times a page of the large project, such as "vitals/", with every part that it loads by itself."""
        self.time(name, median_ms(lambda: self.large.load_page(path), runs=3), self.flat_overview_ms, speedup=1)

    def time(self, name: str, ms: float, baseline_ms: float, speedup: float) -> None:
        """Reports a time that should be `speedup` times as fast as its baseline."""
        ratio = baseline_ms / ms
        self.report(
            name, f"{ms:,.0f} ms", f"{baseline_ms:,.0f} ms", f"{ratio:.2f}x", f"{speedup:.3g}x", ratio >= speedup
        )

    def rate(self, name: str, rate: float, baseline: float, target: float) -> None:
        ratio = rate / baseline
        self.report(name, f"{rate:,.0f}/s", f"{baseline:,.0f}/s", f"{ratio:.2f}x", f"{target:.3g}x", ratio >= target)

    def limit(self, name: str, value: float, most: float, unit: str) -> None:
        self.report(name, f"{value:,.1f} {unit}", "", f"{value / most:.2f}x", f"{most:,g} {unit}", value <= most)

    def report(
        self, name: str, value: str, baseline: str = "", ratio: str = "", target: str = "", met: bool = True
    ) -> None:
        verdict = f"target {target:<9} {'met' if met else 'MISSED'}" if target else ""
        print(
            f"  {name:<52}{value:>12}  {f'baseline {baseline}' * bool(baseline):<20}{ratio:>8}  {verdict}", flush=True
        )
