import resource
import sys
from threading import Event

import psutil
import pytest

from raah.server import probes, threads
from tests.support.sender import Sender
from tests.support.server import Installation, eventually


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can change another process's limits")
def test_a_disk_that_takes_no_write_gives_503_and_never_a_false_202(tmp_path):
    with Installation(tmp_path) as raah:
        worker = psutil.Process(raah.process.pid)
        with Sender(raah.project()) as sender:
            worker.rlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
            sender.wait_for(503)
            accepted = sender.answers[202]
            sender.wait_for(503, 50)
            assert sender.answers[202] == accepted
            red = raah.http.get("/healthz")
            assert (red.status_code, red.json()["error"]) == (503, "buffer_unavailable")
            worker.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
            sender.wait_for(202)
        sender.assert_stored_once()
        assert raah.http.get("/metrics").status_code == 404


@pytest.fixture
def own_threads(monkeypatch):
    monkeypatch.setattr(threads, "running", [])
    monkeypatch.setattr(threads, "stopping", Event())
    yield
    threads.stopping.set()
    for loop in threads.running:
        loop.join()


def test_a_thread_that_fails_says_so_and_tries_again(own_threads):
    repaired = Event()
    threads.start("chore", lambda: 0.01 if repaired.is_set() else 1 / 0)
    eventually(lambda: probes.health()[1].get("retrying") == ["chore"])
    repaired.set()
    eventually(lambda: "retrying" not in probes.health()[1])


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_thread_that_ends_turns_the_health_check_red(own_threads):
    threads.start("chore", sys.exit).join()
    status, answer = probes.health()
    assert (status, answer["detail"]) == (503, "The chore has ended.")
