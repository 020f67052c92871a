import multiprocessing
import os
import signal
from threading import Thread


def end_with_parent() -> None:
    """Call in a worker process. If its parent were killed, it would otherwise wait for ever."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    Thread(target=watch, name="parent-watch", daemon=True).start()
