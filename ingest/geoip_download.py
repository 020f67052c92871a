"""Fetches DB-IP's free monthly databases. A file in use is replaced only by a whole, readable one."""

import logging
import os
import time
import zlib
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import maxminddb
import msgspec
from filelock import FileLock, Timeout

from raah.intake import geoip

log = logging.getLogger(__name__)

URL = "https://download.db-ip.com/free/dbip-{kind}-lite-{month}.mmdb.gz"
MAX_BYTES = 2**30  # unpacked; the city database is about an eighth of this
MAX_SECONDS = 3600
FIRST_RETRY_SECONDS = 60
LAST_RETRY_SECONDS = 12 * 3600


class BadDownload(Exception):
    pass


class NotPublished(BadDownload):
    pass


class Progress(msgspec.Struct):
    """Kept beside a database, so that back-off holds across restarts and processes."""

    month: str = ""  # of the database in place
    attempts: int = 0
    not_before: float = 0


def is_due(kind: geoip.Kind) -> bool:
    if not geoip.is_downloaded(kind):
        return False
    progress = _progress(kind)
    return progress.month != _months()[0] and time.time() >= progress.not_before


def renew(kind: geoip.Kind) -> None:
    """Fetches a database, if that is due and no other process is at it."""
    path = geoip.path_of(kind)
    path.parent.mkdir(exist_ok=True)
    with suppress(Timeout), FileLock(path.with_suffix(".lock"), blocking=False):
        if not is_due(kind):
            return
        progress = _progress(kind)
        # The attempt is recorded first, so that one which ends the process is not repeated at once.
        wait = min(FIRST_RETRY_SECONDS * 4 ** min(progress.attempts, 10), LAST_RETRY_SECONDS)
        progress.attempts, progress.not_before = progress.attempts + 1, time.time() + wait
        _save(kind, progress)
        try:
            month = _fetch_newest(kind, progress.month)
        except (BadDownload, httpx.HTTPError, OSError, zlib.error) as error:
            log.warning("Could not fetch DB-IP's %s database; next try in %d min: %s", kind, wait // 60, error)
            return
        _save(kind, Progress(month) if month == _months()[0] else msgspec.structs.replace(progress, month=month))


def _fetch_newest(kind: geoip.Kind, held: str) -> str:
    """Returns the month that is in place afterwards. A month's files come out some time into it."""
    this_month, last_month = _months()
    try:
        _fetch(kind, this_month)
    except NotPublished:
        if held != last_month:
            _fetch(kind, last_month)
        return last_month
    return this_month


def _fetch(kind: geoip.Kind, month: str) -> None:
    path = geoip.path_of(kind)
    draft = path.with_suffix(".part")
    try:
        _download(URL.format(kind=kind, month=month), draft)
        _check(kind, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    log.info("Fetched DB-IP's %s database of %s", kind, month)


def _download(url: str, path: Path) -> None:
    deadline = time.monotonic() + MAX_SECONDS
    gunzip = zlib.decompressobj(16 + zlib.MAX_WBITS)
    headers = {"Accept-Encoding": "identity", "User-Agent": "Raah"}
    with httpx.stream("GET", url, headers=headers, timeout=30, follow_redirects=True) as response:
        if response.status_code != httpx.codes.OK:
            failure = NotPublished if response.status_code == httpx.codes.NOT_FOUND else BadDownload
            raise failure(f"{url} answered {response.status_code}")
        with path.open("wb") as out:
            for chunk in response.iter_raw():
                while chunk and not gunzip.eof and out.tell() <= MAX_BYTES:
                    out.write(gunzip.decompress(chunk, 2**20))
                    chunk = gunzip.unconsumed_tail
                if out.tell() > MAX_BYTES or time.monotonic() > deadline:
                    raise BadDownload("it is too large, or comes too slowly")
                if gunzip.eof:
                    break
            else:
                raise BadDownload("it ends early")
            out.flush()
            os.fsync(out.fileno())


def _check(kind: geoip.Kind, path: Path) -> None:
    try:
        with maxminddb.open_database(path) as reader:
            if kind not in (name := reader.metadata().database_type).lower():
                raise BadDownload(f"it is a database of another kind, {name}")
            next(iter(reader))
    except (maxminddb.InvalidDatabaseError, ValueError, StopIteration):
        raise BadDownload("it is not a GeoIP database with records") from None


def _months() -> tuple[str, str]:
    today = datetime.now(UTC).date()
    return f"{today:%Y-%m}", f"{today.replace(day=1) - timedelta(days=1):%Y-%m}"


def _progress(kind: geoip.Kind) -> Progress:
    path = geoip.path_of(kind)
    try:
        progress = msgspec.json.decode(path.with_suffix(".json").read_bytes(), type=Progress)
    except (OSError, msgspec.DecodeError):
        return Progress()
    return progress if path.exists() else msgspec.structs.replace(progress, month="")


def _save(kind: geoip.Kind, progress: Progress) -> None:
    geoip.path_of(kind).with_suffix(".json").write_bytes(msgspec.json.encode(progress))
