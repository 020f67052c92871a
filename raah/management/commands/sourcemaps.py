import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from raah.errors import RaahError
from raah.faults import maps
from raah.faults.builds import maps_in
from raah.faults.mappings import BadSourceMap
from raah.faults.remote import RemoteMaps
from raah.management.base import RaahCommand, add_project
from raah.preparation import prepare
from raah.projects.models import Project


class LocalMaps:
    def __init__(self, project_id: str) -> None:
        prepare()
        if not (project := Project.objects.filter(public_id=project_id).first()):
            raise RaahError(
                f"This machine has no project {project_id}. To reach a server, set RAAH_URL and RAAH_API_KEY."
            )
        self._project = project

    def upload(self, release: str, file: str, content: bytes) -> bool:
        return maps.store(self._project, release, file, content).has_sources

    def listed(self, release: str | None) -> list[dict[str, Any]]:
        stored = self._project.source_maps.order_by("pk").values("id", "release", "file", "size")
        return [dict(row) for row in stored if release in (None, row["release"])]

    def delete(self, pk: int) -> None:
        self._project.source_maps.filter(pk=pk).delete()


class Command(RaahCommand):
    help = "Upload, list and delete a release's source maps."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        upload = actions.add_parser("upload", help="upload the maps of a build")
        upload.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a build's folder, or one map")
        listing = actions.add_parser("list", help="print each map's release, script and size")
        delete = actions.add_parser("delete", help="delete a release's maps")
        for action in (upload, listing, delete):
            add_project(action)
            action.add_argument(
                "--release", required=action is not listing, help="the release, as in the tag's data-release"
            )
            action.add_argument("--url", help="the server, which needs a key in RAAH_API_KEY (default: RAAH_URL)")

    def handle(self, action: str, project: str, release: str | None, url: str | None, **options: Any) -> None:
        if action == "upload":
            found = _maps_of(options["paths"])
            self._upload(_target(project, url), release or "", found)
            return
        target = _target(project, url)
        stored = target.listed(release)
        for one in stored:
            if action == "delete":
                target.delete(one["id"])
            else:
                self.stdout.write(f"{one['release']}\t{one['file']}\t{one['size']}")
        if action == "delete":
            self.stdout.write(f"Deleted {_count(len(stored))} of release {release}.")

    def _upload(self, target: LocalMaps | RemoteMaps, release: str, found: dict[str, Path]) -> None:
        refused = []
        for script, file in found.items():
            try:
                if not 0 < file.stat().st_size <= maps.MAX_BYTES:
                    raise maps.MapTooLarge if file.stat().st_size else BadSourceMap("The file is empty.")
                has_sources = target.upload(release, script, file.read_bytes())
            except (BadSourceMap, maps.MapTooLarge) as error:
                refused.append(f"{file}: {error}")
            else:
                self.stdout.write(script if has_sources else f"{script} (no sourcesContent, so traces show no code)")
        self.stdout.write(f"Uploaded {_count(len(found) - len(refused))} for release {release}.")
        for line in refused[:-1]:
            self.stderr.write(line)
        if refused:
            raise RaahError(refused[-1])


def _target(project_id: str, url: str | None) -> LocalMaps | RemoteMaps:
    key = os.environ.get("RAAH_API_KEY", "").strip()
    if not key and not url:
        return LocalMaps(project_id)
    if not key:
        raise RaahError("A server needs an API key with the manage scope, in RAAH_API_KEY.")
    if not (url := url or os.environ.get("RAAH_URL")):
        raise RaahError("RAAH_API_KEY is set, so name its server with --url or RAAH_URL.")
    return RemoteMaps(url, key, project_id)


def _maps_of(paths: list[Path]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in paths:
        for script, file in maps_in(path).items():
            if not found.setdefault(script, file).samefile(file):
                raise RaahError(
                    f"{found[script]} and {file} are both maps of {script}. Give the folder that holds both."
                )
    return found


def _count(number: int) -> str:
    return f"{number} source map{'s' * (number != 1)}"
