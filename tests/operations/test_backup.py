import io
import json
import random
import sqlite3
import stat
import zipfile
from contextlib import closing

import pytest
from backports import zstd

from raah.errors import RaahError
from raah.operations.archive import verified
from raah.operations.restore import restore
from tests.support.formats import figures, releases
from tests.support.sender import Sender
from tests.support.server import Installation


def contents(path):
    with zipfile.ZipFile(path) as file:
        return {name: file.read(name) for name in file.namelist()}


def test_a_backup_of_a_running_server_replaces_other_data_only_when_asked(tmp_path):
    stored, backup = releases()[-1], tmp_path / "raah.backup"
    raah = Installation(tmp_path / "one")
    raah.run("restore", stored.backup)
    site = stored.site(raah)
    with closing(sqlite3.connect(raah.data / "raah.sqlite3")) as database, database:
        database.execute("INSERT INTO store_origin (project_id, visible) SELECT id, false FROM projects_project")
    with raah:
        assert figures(site) == stored.figures
        with Sender(site):
            pass
        raah.run("backup", backup)
        expected = figures(site)
        site.send("/too-late")
        assert "Stop it" in raah.run("restore", backup, "--overwrite", check=False).stderr
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert not list((raah.data / "outbox").iterdir())
    (key,) = [path.read_bytes() for path in raah.data.glob("keys/*.key")]
    unpacked = [zstd.decompress(data) if name.endswith(".zst") else data for name, data in contents(backup).items()]
    assert not any(key in data for data in unpacked)

    before = (raah.data / "raah.sqlite3").read_bytes()
    assert "--overwrite" in raah.run("restore", backup, check=False).stderr
    (tmp_path / "cut.backup").write_bytes(backup.read_bytes()[:-100])
    assert "damaged" in raah.run("restore", tmp_path / "cut.backup", "--overwrite", check=False).stderr
    assert (raah.data / "raah.sqlite3").read_bytes() == before

    (raah.data / "restore.unfinished").touch()
    assert "did not finish" in raah.run("project", "list", check=False).stderr
    site.raah = raah = Installation(raah.folder)
    raah.run("restore", backup, "--overwrite")
    with closing(sqlite3.connect(raah.data / "raah.sqlite3")) as database:
        assert not database.execute("SELECT * FROM store_origin WHERE NOT visible").fetchall()
        assert not database.execute("SELECT * FROM jobs_job WHERE state != 'done'").fetchall()
    with raah:
        assert figures(site) == expected


def test_any_changed_byte_is_refused_or_harmless(tmp_path):
    good, changed = releases()[-1].backup, tmp_path / "changed.backup"
    original, pick, refused = good.read_bytes(), random.Random(1), 0
    for _ in range(150):
        data = bytearray(original)
        data[pick.randrange(len(data))] ^= 1 << pick.randrange(8)
        changed.write_bytes(data)
        try:
            with verified(changed):
                assert contents(changed) == contents(good)
        except RaahError:
            refused += 1
    assert refused > 75


@pytest.mark.parametrize("content", [b"", b"not a zip", b"PK\x05\x06" + bytes(18)])
def test_another_kind_of_file_is_refused(content, tmp_path):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(RaahError, match="not a Raah backup"), verified(tmp_path / "file"):
        pass


@pytest.mark.parametrize("change", [{"format": 99}, {"store_format": 99}, {"migrations": [["jobs", "0999_new"]]}])
def test_a_backup_from_a_newer_release_is_refused(change, tmp_path):
    members, newer = contents(releases()[-1].backup), io.BytesIO()
    members["manifest.json"] = json.dumps(json.loads(members["manifest.json"]) | change)
    with zipfile.ZipFile(newer, "w") as file:
        for name, data in members.items():
            file.writestr(name, data)
    (tmp_path / "newer").write_bytes(newer.getvalue())
    with pytest.raises(RaahError, match="Upgrade Raah"):
        restore(tmp_path / "newer", overwrite=False)
