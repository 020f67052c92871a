from threading import Event, Thread

import psutil


def megabytes(pid: int) -> float:
    """What a process and its children hold, shared pages counted once, without the mapped GeoIP files."""
    parent = psutil.Process(pid)
    maps = [one for process in (parent, *parent.children(recursive=True)) for one in process.memory_maps()]
    # The proportional size would flatter whenever another process has ClickHouse's library open.
    files: dict[str, int] = {}
    for one in maps:
        files[one.path] = max(files.get(one.path, 0), one.rss - one.anonymous)
    mapped = sum(size for path, size in files.items() if not path.endswith(".mmdb"))
    return (sum(one.anonymous for one in maps) + mapped) / 2**20


class PeakMemory:
    def __init__(self, pid: int) -> None:
        self.megabytes = 0.0
        self._pid, self._over = pid, Event()
        self._thread = Thread(target=self._watch)

    def __enter__(self) -> "PeakMemory":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._thread.join()

    def _watch(self) -> None:
        while not self._over.wait(2):
            self.megabytes = max(self.megabytes, megabytes(self._pid))
