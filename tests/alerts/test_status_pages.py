import gzip
import re
from datetime import timedelta
from xml.etree import ElementTree

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from alerts import editing
from alerts.models import Delivery, Rule
from alerts.rules import evaluation
from alerts.rules.verdicts import Verdict
from alerts.status import copies, public, subscriptions
from alerts.status.components import set_components
from alerts.status.notices import post_update
from alerts.status.publishing import publish, publish_due

NAME = "A & <b>B</b>"


@pytest.fixture
def monitor(make_monitor):
    return make_monitor(name=NAME, url="http://hidden.test/hidden")


@pytest.fixture
def page(project, monitor, check):
    made = project.status_pages.create(slug="acme", title="Acme")
    set_components(made, {monitor: ""})
    check(monitor, "..")
    publish_due()
    return made


@pytest.fixture
def summary(client, clock):
    def read():
        clock.shift(0.001)
        publish_due()
        return client.get("/status/acme/api/v2/summary.json").json()

    return read


def states(found):
    return found["status"]["indicator"], *(part["status"] for part in found["components"])


def test_an_outage_opens_and_closes_an_incident(page, monitor, check, summary, client):
    assert states(summary()) == ("none", "operational")
    check(monitor, "x")
    (incident,) = (found := summary())["incidents"]
    assert (states(found), incident["name"], incident["status"]) == (
        ("critical", "major_outage"),
        f"{NAME} is down",
        "investigating",
    )
    check(monitor, "x.")
    assert (states(found := summary()), found["incidents"]) == (("none", "operational"), [])
    (past,) = client.get("/status/acme/api/v2/incidents.json").json()["incidents"]
    assert [update["status"] for update in past["incident_updates"]] == ["resolved", "investigating"]
    html = client.get("/status/acme/").text
    assert "A &amp; &lt;b&gt;B&lt;/b&gt; is down" in html
    assert html.count("<g><title>") == 90
    assert "60.00% uptime" in html


def test_an_outage_between_two_renderings_is_still_told(page, monitor, check, summary):
    check(monitor, "x.")
    summary()
    assert page.notices.get().resolved_at


def test_a_page_is_degraded_when_checks_pass_and_visitors_suffer(project, page, monitor, summary):
    rule = project.rules.create(name="Internal name", metric="lcp_p75", above=4000, evaluations_to_fire=1)
    set_components(page, {monitor: "", rule: "Shop"})
    evaluation.record([rule], [Verdict(True, 5000, 50, 4000)], timezone.now())
    assert states(found := summary()) == ("minor", "operational", "degraded_performance")
    assert found["incidents"][0]["name"] == "Shop is degraded"
    editing.delete(Rule.objects.get())
    assert (states(found := summary()), found["incidents"]) == (("none", "operational"), [])


def test_no_file_shows_what_was_not_published_or_sets_a_cookie(
    project, page, monitor, make_monitor, check, client, summary
):
    check(make_monitor(name="hidden"), "x")
    set_components(page, {monitor: "Shop"})
    monitor.name = "hidden"
    monitor.save()
    check(monitor, "x")
    now = timezone.now()
    project.maintenance.create(title="hidden", starts_at=now, ends_at=now + timedelta(1)).monitors.add(monitor)
    post_update(page.notices.create(title="hidden", removed=True), "identified", "hidden")
    summary()
    paths = [path for path in page.renderings.values_list("path", flat=True) if path != "style.css"]
    assert len(paths) > 10
    for path in paths:
        response = client.get(f"/status/acme/{path}")
        assert (response.status_code, dict(response.cookies), "Cookie" in response["Vary"]) == (200, {}, False)
        assert not re.search(r"(?<!aria-)hidden|HTTP 500|proj_|<script", response.text), path


def test_a_page_is_served_from_memory_and_says_when_it_is_stale(page, client, clock, django_assert_max_num_queries):
    fresh = client.get("/status/acme/")
    with django_assert_max_num_queries(1):
        assert (
            gzip.decompress(client.get("/status/acme/", headers={"Accept-Encoding": "gzip"}).content) == fresh.content
        )
    assert client.get("/status/acme/", headers={"If-None-Match": fresh["ETag"]}).status_code == 304
    assert "out of date" not in fresh.text
    client.get("/status/acme/badge.svg")

    def away(*_):
        raise OperationalError

    clock.shift(301)
    copies.forget_index()
    with connection.execute_wrapper(away):
        assert "may be out of date" in client.get("/status/acme/", headers={"If-None-Match": fresh["ETag"]}).text
        assert client.get("/status/acme/api/v2/status.json").json()["page"]["stale"]
        assert "unknown" in client.get("/status/acme/badge.svg").text


def test_a_monitor_whose_checks_have_stopped_has_no_data(page, clock, summary, client):
    clock.shift(600)
    assert summary()["components"][0]["has_data"] is False
    assert "Operational" not in client.get("/status/acme/").text


def test_a_handwritten_incident_sets_the_status_and_feeds(page, summary, client, clock):
    notice = page.notices.create(title=f"Mail {NAME}\x08", impact="major")
    notice.components.set(page.components.all())
    post_update(notice, "identified", "<i>Late</i>\x08")
    clock.shift(60)
    assert states(summary()) == ("major", "partial_outage")
    (entry,) = ElementTree.fromstring(client.get("/status/acme/feed.atom").content).findall("{*}entry")
    assert (entry.findtext("{*}title"), entry.findtext("{*}summary")) == (
        f"Identified: Mail {NAME}",
        "<p>&lt;i&gt;Late&lt;/i&gt;</p>",
    )
    assert ElementTree.fromstring(client.get("/status/acme/badge.svg").content).get("aria-label") == "status: outage"


def test_planned_maintenance_shows_before_and_while_it_runs(project, page, monitor, summary, clock):
    start = timezone.now() + timedelta(seconds=70)
    project.maintenance.create(
        title="Move", starts_at=start, ends_at=start + timedelta(seconds=20), published=True
    ).monitors.add(monitor)
    for seconds, status, indicator in (
        (60, ["scheduled"], "none"),
        (11, ["in_progress"], "maintenance"),
        (20, [], "none"),
    ):
        clock.shift(seconds)
        found = summary()
        assert ([one["status"] for one in found["scheduled_maintenances"]], found["status"]["indicator"]) == (
            status,
            indicator,
        )


def test_an_unpublished_page_is_gone(page, client, clock):
    page.published = False
    page.save()
    clock.shift(1)
    publish(page.pk)
    assert [client.get(f"/status/acme/{path}").status_code for path in ("", "feed.atom")] == [404, 404]


def test_a_custom_domain_serves_the_page_and_nothing_else(page, client, clock):
    page.domain = "status.example.com"
    page.save()
    clock.shift(1)
    publish(page.pk)
    host = {"Host": "Status.Example.com:443"}
    assert "All Systems Operational" in client.get("/", headers=host).text
    assert client.get("/api/v2/status.json", headers=host).json()["page"]["url"] == "https://status.example.com/"
    assert [
        client.get(path, headers=host).status_code for path in ("/style.css", "/account/login/", "/status/acme/")
    ] == [200, 404, 404]
    assert [client.get("/status-domain", {"domain": name}).status_code for name in (page.domain, "example.com")] == [
        200,
        404,
    ]
    assert public.is_public({"REQUEST_METHOD": "GET", "PATH_INFO": "/", "HTTP_HOST": page.domain})


def test_a_reader_subscribes_confirms_hears_and_leaves(project, page, monitor, check, summary, client, mail, deliver):
    def link(letter, action):
        return re.search(rf"/status/acme/{action}\?token=\w+", letter.get_content())[0]

    for address in ("Ada@example.org", "ada@example.org", "bo@example.org"):
        assert not client.post("/status/acme/subscribe", {"email": address}).cookies
    deliver()
    assert [letter["To"] for letter in mail] == ["ada@example.org", "bo@example.org"]
    client.post(link(mail[0], "confirm"))
    client.get(link(mail[1], "confirm"))  # as a mail scanner would
    check(monitor, "x")
    start = timezone.now() + timedelta(1)
    project.maintenance.create(
        title="Move", starts_at=start, ends_at=start + timedelta(1), published=True
    ).monitors.add(monitor)
    summary()
    check(monitor, "xx")
    summary()
    deliver()
    subjects = [f"[Acme] Investigating: {NAME} is down", "[Acme] Planned maintenance: Move"]
    assert [(letter["To"], letter["Subject"]) for letter in mail[2:]] == [
        ("ada@example.org", subject) for subject in subjects
    ]
    assert mail[2]["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    client.post(link(mail[2], "unsubscribe"))
    check(monitor, ".")
    summary()
    deliver()
    assert (len(mail), page.subscribers.get().email) == (4, "bo@example.org")


def test_strangers_can_cause_only_so_much_mail(page, client, settings, monkeypatch):
    assert client.post("/status/acme/subscribe", {"email": "ada@example.org"}).status_code == 404
    settings.RAAH_EMAIL_URL = "smtp://127.0.0.1"
    monkeypatch.setattr(subscriptions, "MOST_UNCONFIRMED_AN_HOUR", 2)
    addresses = ["a\n@example.org", "a@example.org", "b@example.org", "c@example.org"]
    assert [client.post("/status/acme/subscribe", {"email": one}).status_code for one in addresses] == [
        400,
        200,
        200,
        429,
    ]
    assert Delivery.objects.count() == 2
