import io
import zipfile

import pytest
from django.urls import reverse
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from raah import meters
from raah.jobs import runner
from raah.models import Process
from raah.server import probes
from tests.support.people import client_as, client_of, make_user
from tests.support.traffic import DAY, by, custom, line, load, total

PERIOD = {"first": DAY, "last": DAY}


@pytest.fixture
def owner(store, project):
    load(project, [line("10:00", "/spam"), line("10:00", "/", who=1), line("10:01", "/", custom("Paid", a="b"), who=1)])
    return client_as(project.team)


def url(name, project, **query):
    return reverse(name, args=[project.public_id], query=query)


def scrape(token):
    answers = []
    environ = {"PATH_INFO": "/metrics", "HTTP_AUTHORIZATION": f"Bearer {token}"}
    body = probes.application(environ, lambda status, headers: answers.append(status))
    return answers[0], b"".join(body).decode()


def test_an_export_shows_its_progress_and_then_its_file(owner, project):
    for _ in range(2):
        waiting = owner.post(url("project_data", project), {"format": "csv"}, follow=True)
    assert "Waiting" in waiting.text
    assert "hx-trigger" in owner.get(url("project_data_jobs", project)).text
    runner.run_waiting()
    link = reverse("project_export", args=[project.public_id, project.jobs.get().pk])
    done = owner.get(url("project_data_jobs", project)).text
    assert (link in done, "hx-trigger" in done) == (True, False)
    assert b"/spam" in zipfile.ZipFile(io.BytesIO(owner.get(link).getvalue())).read("actions.csv")


def test_retention_says_what_it_will_delete(owner, project):
    assert "3 raw rows" in owner.get(url("project_retention", project, days=30)).text
    owner.post(url("project_retention", project, days=2))
    assert not project.jobs.exists()
    owner.post(url("project_retention", project, days=30))
    runner.run_waiting()
    assert "3 rows deleted" in owner.get(url("project_data", project)).text
    assert total(project, "pageviews") == 2


@pytest.mark.parametrize(("dimension", "value", "left"), [("page", "/spam", "/"), ("prop:", "a = b", "/spam")])
def test_erasing_takes_what_its_preview_shows(owner, project, dimension, value, left):
    address = url("project_erase", project, **PERIOD, dimension1=dimension, operator1="is", value1=value)
    assert 'Visits</th><td class="number">1<' in owner.get(address).text
    assert not project.jobs.exists()
    owner.post(address)
    runner.run_waiting()
    assert by(project, "page") == {left: 1}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"value0": "/spam"}, "Choose what this value is"),
        ({"dimension0": "page", "operator0": "is"}, "Give a value"),
        ({"dimension0": "asn", "operator0": "is", "value0": "many"}, "whole number"),
        ({"first": "2026-04-01"}, "after the last"),
        ({"last": "9999-01-01"}, "must lie between"),
    ],
)
def test_a_condition_that_is_not_whole_erases_nothing(owner, project, fields, cause):
    assert cause in owner.post(url("project_erase", project, **PERIOD | fields)).text
    assert not project.jobs.exists()


def test_the_system_page_and_the_metrics_show_the_same(owner, project, settings, monkeypatch):
    settings.RAAH_METRICS_TOKEN = "right"
    monkeypatch.setattr(probes, "close_old_connections", lambda: None)  # It would end the test's transaction.
    total(project, "pageviews")
    meters.add({"events:gpc": 1_234_000})
    meters.save()
    assert scrape("wrong é")[0] == "401 Unauthorized"
    families = text_string_to_metric_families(scrape("right")[1])
    samples = {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}
    assert samples["raah_query_seconds_count",] >= 1
    assert {value for key, value in samples.items() if key[0] == "raah_up"} == {1}
    page = client_of(make_user(is_admin=True)).get(reverse("system")).text
    assert f"<dt>gpc</dt><dd>{samples['raah_events_dropped_total', 'gpc']:,.0f}</dd>" in page
    assert samples["raah_events_dropped_total", "gpc"] >= 1_234_000


def test_the_system_page_names_a_missing_role(store, db):
    now = timezone.now()
    Process.objects.create(name="one", role="web", memory=0, failing=["upkeep"], started_at=now, seen_at=now)
    page = client_of(make_user(is_admin=True)).get(reverse("system")).text
    assert "No writer runs" in page
    assert "The upkeep on" in page
