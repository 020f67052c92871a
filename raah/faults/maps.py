"""Stores source maps, and finds the one for a script."""

import zlib
from collections.abc import Iterable
from datetime import timedelta
from urllib.parse import unquote

from django.db.models import Max
from django.utils import timezone

from raah.errors import RaahError
from raah.faults.mapfile import MapFile
from raah.faults.models import MAX_FILE, MAX_RELEASE, SourceMap
from raah.projects.models import Project

MAX_BYTES = 64 << 20
KEEP_RELEASES = 20
KEEP_FOR = timedelta(days=90)


class MapTooLarge(RaahError):
    code = "too_large"
    status = 413

    def __init__(self) -> None:
        super().__init__(f"A source map can have at most {MAX_BYTES >> 20} MiB.")


def store(project: Project, release: str, file: str, content: bytes) -> SourceMap:
    """Checks a map and keeps it, in place of any earlier one for this release and file."""
    release = _label("release", release, MAX_RELEASE)
    file = _label("file", "/".join(_segments(file.replace("\\", "/"))).removesuffix(".map"), MAX_FILE)
    if len(content) > MAX_BYTES:
        raise MapTooLarge
    parsed = MapFile(content)
    parsed.check()
    fields = {
        "size": len(content),
        "has_sources": parsed.has_sources,
        "uploaded_at": timezone.now(),
        "content": zlib.compress(content, 3),
    }
    stored = SourceMap.objects.defer("content")
    return stored.update_or_create(project=project, release=release, file=file, defaults=fields)[0]


def for_scripts(project: Project, release: str, urls: Iterable[str]) -> dict[str, SourceMap]:
    """By URL, the release's map whose file shares the longest ending with it. None is better than a guess."""
    stored = [(one.file.split("/"), one) for one in project.source_maps.filter(release=release).defer("content")]
    found = {}
    for url in urls:
        path = _segments(url)
        named = [(_fit(path, file), one) for file, one in stored if file[-1:] == path[-1:]]
        best = max((fit for fit, _ in named), default=None)
        if len(fitting := [one for fit, one in named if fit == best]) == 1:
            found[url] = fitting[0]
    return found


def read(stored: SourceMap) -> MapFile:
    return MapFile(zlib.decompress(stored.content))


def forget_old(project: Project) -> None:
    releases = project.source_maps.values("release").annotate(latest=Max("uploaded_at")).order_by("-latest")
    old = [row["release"] for row in releases[KEEP_RELEASES:] if row["latest"] < timezone.now() - KEEP_FOR]
    project.source_maps.filter(release__in=old).delete()


def _segments(address: str) -> list[str]:
    """Of a path, or of a URL's path."""
    path = address.partition("://")[2].partition("/")[2] if "://" in address else address
    return [segment for segment in unquote(path.partition("?")[0]).split("/") if segment not in ("", ".", "..")]


def _fit(path: list[str], file: list[str]) -> tuple[int, bool]:
    """How many last segments agree, and whether those are all of the file's."""
    pairs = enumerate(zip(reversed(path), reversed(file), strict=False))
    shared = next((place for place, (one, other) in pairs if one != other), min(len(path), len(file)))
    return shared, shared == len(file)


def _label(name: str, text: str, limit: int) -> str:
    if not (text.strip() and len(text) <= limit and text.isprintable()):
        raise RaahError(f"{name} must be text of 1 to {limit} printable characters.")
    return text.strip()
