import re
from datetime import timedelta

import pytest
from django.utils import timezone
from msgspec.structs import replace

from dashboards.manage.diagnosis import address_fault
from ingest.hit import Place
from raah.intake.models import AddressSample
from raah.projects.models import Role
from tests.support import traffic
from tests.support.people import client_as, copyable


@pytest.fixture
def url(project):
    return f"/p/{project.public_id}/settings/install/"


@pytest.fixture
def editor(team):
    return client_as(team, Role.EDITOR)


def count(project, reason, events, detail="", days_ago=0):
    ago = timedelta(days=days_ago)
    project.intake_counts.create(
        day=project.today() - ago, reason=reason, detail=detail, events=events, last_seen=timezone.now() - ago
    )


def words(response):
    return " ".join(re.sub(r"<[^>]*>", "", response.text).split())


def test_the_check_answers_only_when_something_changed(editor, project, url):
    poll = re.search(r'hx-get="([^"]*/check/[^"]*)"', editor.get(url).text)[1]
    assert editor.get(poll).status_code == 204
    count(project, "bot", 3)
    assert "Waiting for the first event" in words(editor.get(poll))
    assert "came from bots" in words(editor.get(poll))
    count(project, "accepted", 1)
    assert "Events are arriving" in words(editor.get(poll))


def test_a_site_that_fell_silent_is_not_green(editor, project, url):
    count(project, "accepted", 50, days_ago=3)
    assert "No event for 3 days" in words(editor.get(url))


def test_a_refused_host_is_added_with_one_click(editor, project, url):
    count(project, "foreign_domain", 12, "localhost")
    assert "12 from localhost: add this domain?" in words(editor.get(url))
    assert "add this domain" not in words(client_as(project, Role.VIEWER).get(url))
    page = editor.post(f"{url}domain/", {"domain": "localhost"}, follow=True)
    assert 'data-domain="example.com,localhost"' in copyable(page)
    assert "12 from" not in words(page)
    assert "not a host name" in editor.post(f"{url}domain/", {"domain": "a b"}, follow=True).text


@pytest.mark.parametrize(
    ("address", "fault"),
    [
        ("https://raah.example.com", None),
        ("http://raah.example.com", "http"),
        ("http://127.0.0.1:8000", "local"),
        ("http://0.0.0.0:8000", "local"),
        ("https://[::1]", "local"),
        ("https://raah.localhost", "local"),
        ("https://192.168.1.4", "local"),
    ],
)
def test_an_address_that_a_public_site_cannot_use(settings, editor, url, address, fault):
    settings.RAAH_URL = address
    assert address_fault() == fault
    assert ("will not work from a public site" in editor.get(url).text) == bool(fault)


@pytest.mark.parametrize(("public", "advice"), [(True, "RAAH_TRUSTED_PROXIES"), (False, "X-Forwarded-For")])
def test_most_visitors_from_one_address(editor, project, url, public, advice):
    AddressSample.objects.create(
        project=project, visitors=12, on_one_address=11, public=public, taken_at=timezone.now()
    )
    text = words(editor.get(url))
    assert "Most visitors come from one address (11 of the latest 12)" in text
    assert advice in text


@pytest.mark.parametrize(
    ("network", "visitors", "warns"),
    [(13335, 12, True), (13335, 3, False), (3320, 12, False)],
    ids=["CDN", "few", "ISP"],
)
def test_most_visitors_from_a_hosting_network(editor, project, url, network, visitors, warns):
    hits = traffic.hits_of(project, [traffic.line(timezone.now(), who=who) for who in range(visitors)])
    traffic.load_hits(project, [replace(hit, place=Place(isp="Some Net", asn=network)) for hit in hits])
    count(project, "accepted", visitors)
    assert ("from a hosting network (Some Net)" in words(editor.get(url))) == warns


def test_missing_places_are_mentioned(editor, url):
    assert "Places are missing" in editor.get(url).text
