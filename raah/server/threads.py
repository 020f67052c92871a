"""Background threads that outlive their own failures, and own up to them."""

import logging
import time
from collections.abc import Callable
from threading import Event, Thread

from django.db import close_old_connections

from raah.errors import RaahError

log = logging.getLogger(__name__)

LONGEST_BACKOFF_SECONDS = 5
LOG_SECONDS = 60

stopping = Event()


class Loop(Thread):
    """Calls `turn` until the server stops. It returns the seconds to wait before the next."""

    def __init__(self, name: str, turn: Callable[[], float]) -> None:
        super().__init__(name=name, daemon=True)
        self._turn = turn
        self.failures = 0

    def run(self) -> None:
        pause, next_log = 0.0, 0.0
        while not stopping.wait(pause):
            try:
                pause = self._turn()
            except Exception as error:
                self.failures += 1
                pause = min(self.failures / 4, LONGEST_BACKOFF_SECONDS)
                if time.monotonic() >= next_log:
                    next_log = time.monotonic() + LOG_SECONDS
                    unforeseen = not isinstance(error, RaahError)
                    log.error("The %s failed, and will try again: %s", self.name, error, exc_info=unforeseen)
                close_old_connections()
            else:
                if self.failures:
                    log.info("The %s works again.", self.name)
                self.failures, next_log = 0, min(next_log, time.monotonic() + LONGEST_BACKOFF_SECONDS)


running: list[Loop] = []


def start(name: str, turn: Callable[[], float]) -> Loop:
    loop = Loop(name, turn)
    loop.start()
    running.append(loop)
    return loop


def failing() -> list[str]:
    return [loop.name for loop in running if loop.failures or not loop.is_alive()]
