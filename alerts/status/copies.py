"""The rendered pages, in this process's memory. While the database is away, they are served as they were."""

import gzip
import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from django.db import Error as DatabaseError
from django.utils import timezone

from alerts.models import Rendering, StatusPage

logger = logging.getLogger(__name__)

INDEX_SECONDS = 1
STALE_AFTER = timedelta(minutes=5)


@dataclass(frozen=True)
class File:
    content_type: str
    body: bytes

    @cached_property
    def packed(self) -> bytes:
        return gzip.compress(self.body, 6)


class Copy(NamedTuple):
    rendered_at: datetime
    fresh: dict[str, File]
    stale: dict[str, File]

    @property
    def is_stale(self) -> bool:
        return timezone.now() - self.rendered_at > STALE_AFTER


class Index(NamedTuple):
    read_at: float
    rendered: dict[str, datetime]  # by slug
    slugs: dict[str, str]  # by custom domain


_index = Index(-INDEX_SECONDS, {}, {})
_copies: dict[str, Copy] = {}
_reading = threading.Lock()


def forget_index() -> None:
    global _index
    _index = _index._replace(read_at=-INDEX_SECONDS)


def slug_at(domain: str) -> str | None:
    return _current().slugs.get(domain)


def copy_of(slug: str) -> Copy | None:
    if not (rendered_at := _current().rendered.get(slug)):
        return None
    if slug not in _copies or _copies[slug].rendered_at != rendered_at:
        _read(lambda: _load(slug, rendered_at), wait=slug not in _copies)
    return _copies.get(slug)


def _current() -> Index:
    if time.monotonic() - _index.read_at >= INDEX_SECONDS:
        _read(_load_index, wait=_index.read_at < 0)
    return _index


def _read(load: Callable[[], None], wait: bool) -> None:
    """One thread reads. The others go on with what there is, so a database that hangs holds up one request."""
    if _reading.acquire(timeout=2 if wait else 0):
        try:
            load()
        except DatabaseError as error:
            logger.warning("Status pages are served from memory, as the database failed: %s", type(error).__name__)
        finally:
            _reading.release()


def _load_index() -> None:
    global _index
    _index = _index._replace(read_at=time.monotonic())
    pages = list(StatusPage.objects.filter(published=True).values_list("slug", "domain", "rendered_at"))
    rendered = {slug: at for slug, _, at in pages if at}
    _index = _index._replace(rendered=rendered, slugs={domain: slug for slug, domain, _ in pages if domain})
    for slug in _copies.keys() - rendered.keys():
        del _copies[slug]


def _load(slug: str, rendered_at: datetime) -> None:
    rows = list(Rendering.objects.filter(page__slug=slug))
    fresh = {row.path: File(row.content_type, bytes(row.body)) for row in rows}
    stale = {row.path: File(row.content_type, bytes(row.stale_body)) for row in rows if row.stale_body}
    _copies[slug] = Copy(rendered_at, fresh, fresh | stale)
