"""Fuzzes Raah's own parsers with atheris: `python -m tests.fuzzing [--seconds 60] [TARGET…]`."""

import argparse
import atexit
import os
import random
import subprocess
import sys
import tempfile
import time
import traceback
from importlib import import_module
from pathlib import Path

import atheris
import django

from tests.fuzzing.mutation import mutate, stretched

FINDINGS = Path("dist/fuzzing")
STRETCH_EVERY = 40
# Eight times the input may take twenty times as long, or too little to matter.
GROWTH, SLACK_SECONDS = 20, 0.25


class Run:
    """Goes on after a finding, and keeps the first input for each place that fails."""

    def __init__(self, name, target, store, seconds):
        self.name, self.target, self.store = name, target, store
        self.runs, self.found, self.end = 0, set(), time.monotonic() + seconds

    def __call__(self, data):
        self.runs += 1
        self.timed(data)
        if self.runs % STRETCH_EVERY == 0:
            short, long = stretched(data, random.Random(self.runs))
            if self.timed(long) > SLACK_SECONDS + GROWTH * self.timed(short):
                self.report("slow", long, "The time grows faster than the input.")
        is_over = time.monotonic() > self.end
        if is_over or self.store.is_full:
            for refused, error in self.store.flush():
                self.report("unstorable", refused, error)
        if is_over:
            print(f"{self.name}: {self.runs:,} runs, {len(self.found)} findings", flush=True)
            atexit._run_exitfuncs()  # libFuzzer never returns.
            os._exit(bool(self.found))

    def timed(self, data):
        began, self.store.input = time.thread_time(), data
        try:
            self.target(data)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            self.report(f"{Path(frame.filename).stem}-{frame.lineno}", data, traceback.format_exc(-4))
        return time.thread_time() - began

    def report(self, place, data, details):
        if place not in self.found:
            self.found.add(place)
            (path := FINDINGS / f"{self.name}-{place}").write_bytes(data)
            print(f"{path}\n{str(details)[-1500:]}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    parser.add_argument("targets", nargs="*", metavar="TARGET")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    alone = len(options.targets) == 1
    with atheris.instrument_imports(include=["raah", "ingest", "dashboards", "alerts"] if alone else ["none"]):
        django.setup()
        from raah.preparation import migrate
        from raah.store import schema
        from tests.fuzzing import targets

        import_module("raah.urls")
    names = options.targets or list(targets.TARGETS)
    if unknown := set(names) - targets.TARGETS.keys():
        parser.error(f"There is no target {min(unknown)}. Choose from {', '.join(targets.TARGETS)}.")
    if not alone:
        command = [sys.executable, "-m", "tests.fuzzing", f"--seconds={options.seconds}"]
        sys.exit(any([subprocess.run([*command, name]).returncode for name in names]))  # noqa: C419 - all must run

    migrate()
    schema.migrate()
    FINDINGS.mkdir(parents=True, exist_ok=True)
    target, seeds = targets.TARGETS[names[0]]
    corpus = tempfile.TemporaryDirectory()
    for number, seed in enumerate(seeds):
        Path(corpus.name, str(number)).write_bytes(seed)
    flags = ["-max_len=8192", "-timeout=30", "-verbosity=0", "-rss_limit_mb=3000", f"-artifact_prefix={FINDINGS}/"]
    atheris.Setup(
        [sys.argv[0], corpus.name, *flags],
        Run(names[0], target, targets.STORE, options.seconds),
        custom_mutator=lambda data, size, seed: mutate(data, random.Random(seed), atheris.Mutate)[:size],
    )
    atheris.Fuzz()


main()
