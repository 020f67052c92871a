"""Backup, restore, export and erasing on the large installation, against copying its data folder into a tar file."""

import resource
import tarfile
import time
from collections.abc import Callable
from functools import partial

from benchmarks.support.bench import Bench
from benchmarks.support.dataset import FINISHED, Dataset
from tests.support.server import Installation


def run(bench: Bench) -> None:
    # Not the shared one, since this erases. No server runs, so each command does the work itself.
    raah, restored = Dataset(bench.scratch(), bench.page_views), Installation(bench.scratch())
    with tarfile.open(raah.folder / "data.tar", "w") as archive:
        started = time.monotonic()
        archive.add(raah.data)
    copying = time.monotonic() - started
    bench.report("the data folder", f"{(raah.folder / 'data.tar').stat().st_size / 1e6:,.0f} MB")

    def measure(name: str, work: Callable[[], object], made: str = "") -> None:
        started, before = time.monotonic(), _cpu_seconds()
        work()
        seconds, cpu = time.monotonic() - started, _cpu_seconds() - before
        size = f", {(raah.folder / made).stat().st_size / 1e6:,.0f} MB" if made else ""
        bench.report(f"{name} ({cpu:,.0f} s of CPU{size})", f"{seconds:,.1f} s", f"{copying:,.1f} s")

    measure("backup", partial(raah.run, "backup", "raah.backup"), "raah.backup")
    measure("restore", partial(restored.run, "restore", raah.folder / "raah.backup"))
    project = ["--project", raah.site.id]
    measure("export as Parquet", partial(raah.run, "export", *project, "--out", "out", "--format", "parquet"), "out")
    day, browser = FINISHED["to"], '["browser", "is", ["Firefox"]]'
    measure(
        "erasing part of a day",
        partial(raah.run, "erase", *project, "--from", day, "--to", day, "--filter", browser, "--yes"),
    )


def _cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
