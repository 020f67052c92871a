"""A real server is killed at each step of a write, and started again."""

import signal
import textwrap

import httpx

from tests.support.server import Installation, eventually
from tests.support.traffic import PAGEVIEW, address, custom, error, request, vital

# The function whose return is the last thing that the server does, and the table for which it is called
STEPS = [
    "ingest.buffers.sqlite:SqliteBuffer.take",
    "raah.store.ledger:open_days",
    *(f"raah.store.table:Table.insert:{table}" for table in ("actions", "requests", "errors", "views")),
    "raah.store.ledger:outdate",
    "raah.store.memory:save",
    "ingest.buffers.sqlite:SqliteBuffer.finish",
]

# Python runs this at its start. It wraps the step in the server, so that Raah itself needs no test switch.
SABOTAGE = """
    import os, pkgutil, signal, sys, threading, time

    def sabotage(module, path, table=None):
        while not os.path.exists("go"):
            time.sleep(0.05)
        owner, _, name = path.rpartition(".")
        owner = pkgutil.resolve_name(f"{module}:{owner}")
        original = getattr(owner, name)

        def fatal(*arguments):
            result = original(*arguments)
            if (name != "take" or result) and (table is None or arguments[0].name == table):
                os.killpg(0, signal.SIGKILL)
            return result

        setattr(owner, name, fatal)
        os.remove("go")

    if "raah.server.launch" in sys.orig_argv and (step := os.environ.get("DIE_AFTER")):
        threading.Thread(target=sabotage, args=step.split(":"), daemon=True).start()
"""


def test_every_acknowledged_event_is_stored_once(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(textwrap.dedent(SABOTAGE))
    go, raah = tmp_path / "go", Installation(tmp_path, PYTHONPATH=str(tmp_path))
    site = raah.project()
    events = [PAGEVIEW, custom("Signup"), vital("LCP", 900), request("https://example.com/a", 5), error("boom")]
    unanswered = []

    def send(view, who):
        assert site.send("/", *events, view=view, seq=0, ip=address(who)).status_code == 202

    try:
        for turn, step in enumerate(STEPS):
            raah.env["DIE_AFTER"] = step
            raah.start().settle()  # The last turn's batch is replayed first.
            go.touch()
            eventually(lambda: not go.exists())
            for who in range(5):
                try:
                    send(f"{turn}-{who}", who)
                except httpx.TransportError:
                    unanswered.append((f"{turn}-{who}", who))
            assert raah.process.wait(60) == -signal.SIGKILL, step
    finally:
        raah.stop(signal.SIGKILL)
    del raah.env["DIE_AFTER"]
    with raah:
        for view, who in unanswered:  # as the beacon would
            send(view, who)
        assert len(unanswered) < 4 * len(STEPS)
        assert site.total("pageviews events lcp_samples requests errors") == (5 * len(STEPS),) * 5
        assert site.total("visitors visits bounce_rate") == (5, 5, 0)
