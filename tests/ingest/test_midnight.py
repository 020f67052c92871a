"""A real server whose clock is moved past a project's midnight."""

import signal
import textwrap

from tests.support.server import Installation, eventually

# Python runs this at its start: the clock goes on from the time in the file "clock", whenever that changes.
MOVED_CLOCK = """
    import pathlib, threading, time, time_machine

    def follow(shown):
        while True:
            time.sleep(0.05)
            if (wanted := pathlib.Path("clock").read_text()) not in (shown, ""):
                traveller.move_to(shown := wanted)

    start = pathlib.Path("clock").read_text()
    traveller = time_machine.travel(start).start()
    threading.Thread(target=follow, args=[start], daemon=True).start()
"""


def files_holding(folder, secret):
    spellings = (secret, secret.hex().encode())
    return [
        path for path in folder.rglob("*") if path.is_file() and any(map(path.read_bytes().__contains__, spellings))
    ]


def only_key(raah):
    (path,) = [path for path in (raah.data / "keys").iterdir() if path.stat().st_size]
    return path, path.read_bytes()


def test_yesterdays_key_is_gone_from_every_file_and_todays_ids_differ(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(textwrap.dedent(MOVED_CLOCK))
    clock = tmp_path / "clock"
    clock.write_text("2031-03-10T23:45:00+05:30")
    raah = Installation(tmp_path, PYTHONPATH=str(tmp_path))
    site, days = raah.project(timezone="Asia/Kolkata"), {"from": "2031-03-10", "to": "2031-03-11"}
    with raah:
        site.send(), site.send()
        assert site.total("visitors pageviews", **days) == (1, 2)
        path, first_key = only_key(raah)

        clock.write_text("2031-03-11T00:00:01+05:30")
        eventually(lambda: not path.exists())
        site.send()
        # Were the id the same, this would go on yesterday's visit, a quarter of an hour after it.
        assert [row["visits"] for row in site.rows("visits", "time:day", **days)] == [1, 1]
        _, second_key = only_key(raah)
        raah.stop(signal.SIGKILL)
    assert second_key != first_key
    assert (files_holding(tmp_path, first_key), len(files_holding(tmp_path, second_key))) == ([], 1)

    clock.write_text("2031-03-12T08:00:00+05:30")
    raah.run("project", "list")
    assert files_holding(tmp_path, second_key) == []
