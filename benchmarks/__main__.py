"""Runs benchmarks: `python -m benchmarks [NAME ...]`. Each module here has a `run(bench)`."""

import argparse
import importlib
import pkgutil
from pathlib import Path

from benchmarks.support.bench import FULL_SIZE, Bench

# What runs when nothing is named: together, these measure each of Raah's targets.
TARGETS = ["ingest", "beacon", "disk", "overview", "addresses", "reports", "experience", "sites", "causes"]

known = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if not module.ispkg]
known.remove("__main__")
parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
parser.add_argument("--page-views", type=int, default=FULL_SIZE, help="in 30 days (default: %(default)s)")
parser.add_argument("--seconds", type=int, default=20, help="of each run of load (default: %(default)s)")
parser.add_argument("--busy", action="store_true", help="time queries while ingest runs at half its top rate")
options = parser.parse_args()
if unknown := set(options.names) - set(known):
    parser.error(f"there is no benchmark {', '.join(unknown)}")

with Bench(options.page_views, options.seconds, options.busy) as bench:
    for name in options.names or TARGETS:
        print(f"\n{name}", flush=True)
        importlib.import_module(f"benchmarks.{name}").run(bench)
bench.sum_up()
