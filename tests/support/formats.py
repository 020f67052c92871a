"""What each release stored, in tests/fixtures/formats. `python -m tools.make_format_fixture` adds today's."""

import json
import tarfile

from tests.support.server import ROOT, LiveProject

FOLDER = ROOT / "tests/fixtures/formats"
QUESTIONS = [
    ("visitors visits pageviews events bounce_rate visit_duration", ""),
    ("visitors pageviews engaged_time", "page"),
    ("visits", "source browser"),
    ("events", "event prop:plan"),
    ("revenue", "currency"),
    ("lcp_p75 lcp_samples", "device"),
    ("requests error_rate duration_p95", "endpoint"),
    ("blocking_time", "host"),
    ("errors error_visits", "error_group"),
]


def figures(site):
    return [site.rows(metrics, dimensions) for metrics, dimensions in QUESTIONS]


class Stored:
    def __init__(self, folder):
        self.name, self.backup, self._folder = folder.name, folder / "raah.backup", folder
        self._facts = json.loads((folder / "expected.json").read_text())
        self.figures = self._facts["figures"]

    def unpack(self, raah):
        with tarfile.open(self._folder / "data.tar.xz") as archive:
            archive.extractall(raah.data, filter="data")

    def site(self, raah):
        return LiveProject(raah, "example.com", self._facts["id"], self._facts["api_key"])


def releases():
    """The oldest first."""
    return [Stored(folder) for folder in sorted(FOLDER.iterdir(), key=lambda one: list(map(int, one.name.split("."))))]
