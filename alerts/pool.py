"""Threads for slow calls, apart from Celery's own, so that a call that hangs holds up nothing else."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from django.db import close_old_connections

logger = logging.getLogger(__name__)

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
IDLE_SECONDS = 60


class Pool(Generic[Job, Outcome]):
    """Claims as many jobs as it has room for, performs each in a thread, and records the outcomes in batches.

    In a large pool `perform` leaves the database alone, so that the pool needs one connection. A claim must lapse
    by itself: the threads end with the process, and a failure here is only logged.
    """

    def __init__(
        self,
        name: str,
        size: int,
        claim: Callable[[int], Sequence[Job]],
        perform: Callable[[Job], Outcome],
        record: Callable[[list[Outcome]], None],
        gather_seconds: float = 0,
    ) -> None:
        self._name, self._size, self._gather_seconds = name, size, gather_seconds
        self._claim, self._perform, self._record = claim, perform, record
        self._jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._outcomes: queue.SimpleQueue[Outcome] = queue.SimpleQueue()
        self._counting, self._claiming = threading.Lock(), threading.Lock()
        self._unfinished = self._workers = 0
        self._recorder: threading.Thread | None = None

    @property
    def is_idle(self) -> bool:
        return self._unfinished == 0

    def fill(self, freed: int = 0) -> None:
        with self._claiming:
            room = self._size - self._unfinished + freed
            jobs = self._claim(room) if room > 0 else []
            if jobs and not self._recorder:
                self._recorder = self._start(self._keep_recording)
            for job in jobs:
                with self._counting:
                    self._unfinished += 1
                    if self._workers < self._unfinished:
                        self._workers += 1
                        self._start(self._keep_performing)
                self._jobs.put(job)

    def _start(self, loop: Callable[[], None]) -> threading.Thread:
        thread = threading.Thread(target=loop, name=self._name, daemon=True)
        thread.start()
        return thread

    def _keep_performing(self) -> None:
        while True:
            try:
                job = self._jobs.get(timeout=IDLE_SECONDS)
            except queue.Empty:
                with self._counting:
                    if self._workers > self._unfinished:
                        self._workers -= 1
                        return
                continue
            try:
                self._outcomes.put(self._perform(job))
            except Exception:
                logger.exception("A job among the %s failed", self._name)
                self._finish(1)

    def _keep_recording(self) -> None:
        while True:
            batch = [self._outcomes.get()]
            time.sleep(self._gather_seconds)
            batch += [self._outcomes.get() for _ in range(self._outcomes.qsize())]
            try:
                close_old_connections()
                self._record(batch)
                if not self._gather_seconds:
                    # What waited for these jobs need not also wait for the next tick.
                    self.fill(freed=len(batch))
            except Exception:
                logger.exception("The outcomes of %d %s could not be stored", len(batch), self._name)
            self._finish(len(batch))

    def _finish(self, count: int) -> None:
        with self._counting:
            self._unfinished -= count
