"""An installation that holds the synthetic traffic, with a user signed in."""

import html
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urljoin

from benchmarks.support.cache import cached
from tests.support.server import ROOT, Installation, LiveProject, eventually

EMAIL, PASSWORD = "owner@example.com", "a password for benchmarks"
TODAY = datetime.now(UTC).date()
# The last 30 finished days, and the 30 that end with today
FINISHED = {"from": str(TODAY - timedelta(30)), "to": str(TODAY - timedelta(1))}
LIVE = {"from": str(TODAY - timedelta(29)), "to": str(TODAY)}

# Raise it after a change to the synthetic traffic or to the groupings, so that kept installations are made anew.
EDITION = 2
_LOADS_ITSELF = re.compile(r'<[^>]*\bhx-trigger="(?:load|intersect|revealed)[^>]*>')


class Dataset(Installation):
    def __init__(self, folder: Path, page_views: int, **environment: str) -> None:
        made = made_installation(page_views)
        super().__init__(folder, **environment)
        shutil.copytree(made / "data", self.data, symlinks=True)
        self.site = LiveProject(self, "example.com", **json.loads((made / "project.json").read_text()))
        _run(self, "survey", page_views, folder / "survey.json")
        found = json.loads((folder / "survey.json").read_text())
        self.sizes: dict[str, list[float]] = found["sizes"]
        self.addresses: list[str] = found["addresses"]
        os.sync()  # or the copy would still be on its way to the disk during the timings

    def start(self) -> "Dataset":
        super().start()
        form = self.http.get("/", follow_redirects=True)
        fields = {"login": EMAIL, "password": PASSWORD, "csrfmiddlewaretoken": self.http.cookies["raah_csrf"]}
        assert self.http.post(form.url, data=fields).is_redirect
        return self

    def ask(self, endpoint: str, **fields: object) -> dict:
        """Posts to the API, about the last 30 finished days unless the fields say otherwise."""
        return self.site.api("POST", endpoint, {"project": self.site.id} | FINISHED | fields).raise_for_status().json()

    def await_summaries(self) -> None:
        """After an import, until the periodic job has been over its days."""
        waiting = "SELECT 1 FROM store_storedday WHERE revision > summarised_revision AND day < ?"
        with closing(sqlite3.connect(self.data / "raah.sqlite3")) as database:
            eventually(lambda: not database.execute(waiting, [str(TODAY)]).fetchall(), 300)

    def get(self, endpoint: str) -> object:
        return self.site.api("GET", endpoint).raise_for_status().json()

    def load_page(self, path: str) -> str:
        """A page of the project, and every part that htmx would fetch for it unasked."""
        reply = self.http.get(urljoin(f"/p/{self.site.id}/", path)).raise_for_status()
        return reply.text + "".join(
            self.http.get(reply.url.join(html.unescape(address)), headers={"HX-Request": "true"})
            .raise_for_status()
            .text
            for tag in _LOADS_ITSELF.findall(reply.text)
            for address in re.findall(r'hx-get="([^"]*)"', tag)
        )


def made_installation(page_views: int) -> Path:
    return cached(f"installation-{page_views}", f"{TODAY}-{EDITION}", lambda target: _make(target, page_views))


def _make(folder: Path, page_views: int) -> None:
    raah = Installation(folder, TZ="UTC")
    raah.run("user", "create", EMAIL, "--admin", "--password-stdin", stdin=PASSWORD)
    project = raah.project(timezone="UTC")
    (folder / "project.json").write_text(json.dumps({"id": project.id, "api_key": project.api_key}))
    _run(raah, "fill", page_views)


def _run(raah: Installation, module: str, *arguments: object) -> None:
    command = [sys.executable, "-m", f"benchmarks.support.{module}", *map(str, arguments)]
    subprocess.run(command, env=raah.env, cwd=ROOT, check=True)
