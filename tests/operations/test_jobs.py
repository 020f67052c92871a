from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from raah.errors import RaahError
from raah.jobs import runner
from raah.jobs.models import Job
from raah.operations import outbox
from tests.support.formats import releases
from tests.support.server import Installation


@pytest.fixture
def ran(db, monkeypatch):
    order = []
    monkeypatch.setitem(runner._handlers, "note", lambda job: order.append(job.pk))
    return order


def test_no_job_starts_while_another_process_runs_one(ran):
    running = Job.objects.create(kind="note", state="running", alive_at=timezone.now())
    waiting = Job.objects.create(kind="note")
    runner.run_waiting()
    assert ran == []
    Job.objects.filter(pk=running.pk).update(alive_at=timezone.now() - timedelta(minutes=2))
    runner.run_waiting()
    assert ran == [running.pk, waiting.pk]


def test_a_job_whose_files_are_in_another_folder_is_left_to_that_folder(ran):
    _, anywhere = Job.objects.create(kind="note", folder="elsewhere"), Job.objects.create(kind="note", folder="")
    runner.run_waiting()
    assert ran == [anywhere.pk]


@pytest.mark.parametrize(("target", "cause"), [("absent/file", "cannot be written"), (".", "not a regular file")])
def test_a_target_that_cannot_be_written_is_refused_before_the_work(target, cause, db, tmp_path):
    with pytest.raises(RaahError, match=cause):
        call_command("backup", tmp_path / target)
    assert not Job.objects.exists()


def test_an_earlier_file_stays_if_the_new_one_cannot_be_finished(db, tmp_path, monkeypatch):
    job, target = Job.objects.create(kind="backup"), tmp_path / "raah.backup"
    target.write_text("yesterday")
    with outbox.writing(job):
        monkeypatch.setattr(outbox.os, "fsync", lambda _, sync=outbox.os.fsync: sync(1 << 20))
    with pytest.raises(OSError, match="descriptor"):
        outbox.deliver(job, target)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["yesterday"]
    assert Job.objects.get().state == "failed"


def test_the_commands_preview_before_they_delete(tmp_path):
    stored, raah = releases()[-1], Installation(tmp_path, RAAH_CLICKHOUSE_URL="")
    stored.unpack(raah)
    site = stored.site(raah)
    erase = ["erase", "--project", site.id, "--from", "2020-01-01", "--to", "2099-01-01"]
    erase += ["--filter", '["browser", "is", ["Firefox"]]']
    with raah:
        preview = raah.run(*erase, check=False)
        assert (preview.returncode, preview.stdout.split()[:2]) == (1, ["1", "Visits,"])
        assert "no filter can reach" in preview.stdout
        assert site.total("pageviews") == (8,)
        raah.run(*erase, "--yes")
        assert site.total("pageviews") == (7,)
        assert "--yes" in raah.run("retention", "--project", site.id, "--days", 3, check=False).stderr
        assert "rows to" in raah.run("export", "--project", site.id, "--out", "export.zip").stdout
    assert (tmp_path / "export.zip").read_bytes().startswith(b"PK")
