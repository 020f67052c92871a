import time
from threading import Event, Thread

import psutil


def megabytes(pid: int) -> float:
    """What a process and its children hold, shared pages counted once, without the mapped GeoIP files."""
    family = _family(pid)
    return (_private(family) + _mapped(family)) / 2**20


def _family(pid: int) -> list[psutil.Process]:
    parent = psutil.Process(pid)
    return [parent, *parent.children(recursive=True)]


def _private(family: list[psutil.Process]) -> int:
    return sum(info.rss - info.shared for info in map(psutil.Process.memory_info, family))


def _mapped(family: list[psutil.Process]) -> int:
    # The proportional size would flatter whenever another process has ClickHouse's library open.
    files: dict[str, int] = {}
    for process in family:
        for one in process.memory_maps():
            files[one.path] = max(files.get(one.path, 0), one.rss - one.anonymous)
    return sum(size for path, size in files.items() if not path.endswith(".mmdb"))


class PeakMemory:
    """Looks often enough to see a single insert or merge. Mapped files are slow to count, and slow to change."""

    def __init__(self, pid: int) -> None:
        self.samples: list[float] = []
        self._family, self._over = _family(pid), Event()
        self._thread = Thread(target=self._watch)

    def __enter__(self) -> "PeakMemory":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._thread.join()

    @property
    def megabytes(self) -> float:
        return max(self.samples)

    def _watch(self) -> None:
        mapped, due = 0, 0.0
        while not self._over.wait(0.05):
            if time.monotonic() >= due:
                mapped, due = _mapped(self._family), time.monotonic() + 2
            self.samples.append((_private(self._family) + mapped) / 2**20)
