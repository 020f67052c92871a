import email
import email.policy
import re
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
import time_machine
from aiosmtpd.controller import Controller
from django.test import Client

from dashboards.mail.schedule import last_whole, next_due
from dashboards.models import Goal, Subscription
from dashboards.tasks import send_reports
from tests.support.pages import text_of, url_of
from tests.support.server import free_port
from tests.support.traffic import PAGEVIEW, custom, line, load, vital

MONDAY = datetime(2026, 3, 16, 8, tzinfo=UTC)


@pytest.fixture
def smtp(settings, store):
    """A mail server. `refusals` holds its answer to each address that it will not take."""
    box = SimpleNamespace(messages=[], refusals={})

    class Handler:
        async def handle_RCPT(self, server, session, envelope, address, options):
            envelope.rcpt_tos.append(address)
            return box.refusals.get(address, "250 OK")

        async def handle_DATA(self, server, session, envelope):
            box.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    server = Controller(
        Handler(), hostname="127.0.0.1", port=free_port(), server_hostname="localhost", ready_timeout=30
    )
    server.start()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
    settings.RAAH_EMAIL_URL = f"smtp://127.0.0.1:{server.port}"
    yield box
    server.stop()


def subscribe(project, address="ada@example.org"):
    return Subscription.objects.create(project=project, email=address, due_at=MONDAY)


def run_at(instant):
    with time_machine.travel(instant):
        send_reports()


@pytest.mark.parametrize(
    ("frequency", "now", "covered", "due"),
    [
        ("weekly", "2026-03-23T07:59+01:00", ("2026-03-16", "2026-03-22"), "2026-03-23T08:00+01:00"),
        ("weekly", "2026-03-23T08:00+01:00", ("2026-03-16", "2026-03-22"), "2026-03-30T08:00+02:00"),
        ("monthly", "2026-12-31T23:30+00:00", ("2026-12-01", "2026-12-31"), "2027-01-01T08:00+01:00"),
        ("monthly", "2028-03-31T12:00+02:00", ("2028-02-01", "2028-02-29"), "2028-04-01T08:00+02:00"),
    ],
)
def test_the_schedule_follows_the_project_s_clock(frequency, now, covered, due):
    arguments = frequency, "Europe/Berlin", datetime.fromisoformat(now)
    dates = last_whole(*arguments)
    assert (str(dates.first_day), str(dates.last_day)) == covered
    assert next_due(*arguments) == datetime.fromisoformat(due)


def test_a_weekly_report_is_sent_once_and_can_be_stopped(make_project, smtp):
    project = make_project(name="A & <b>B</b>\nBcc: x@example.org")
    Goal.objects.create(project=project, name="Bought", value="Buy")
    load(project, [
        line("2026-03-08T23:59Z"), line("2026-03-16T00:01Z"),
        line("10:00", "/<i>", PAGEVIEW, vital("LCP", 1000), custom("Buy")), line("10:00", who=1),
    ])  # fmt: skip
    subscribe(project)
    run_at("2026-03-16T07:59Z")
    assert not smtp.messages
    for instant in ("2026-03-16T08:01Z", "2026-03-16T09:00Z"):
        run_at(instant)

    (message,) = smtp.messages
    assert message["Subject"].strip() == "A & <b>B</b> Bcc: x@example.org: your weekly report, 9 Mar – 15 Mar"
    text, markup = (message.get_body([kind]).get_content() for kind in ("plain", "html"))
    for expected in (
        "A & <b>B</b>",
        "Visitors (sum of daily): 2 (↑ 100%)",
        "LCP p75: 1.00 s, few samples",
        "1  /<i>",
        "1  Bought",
    ):
        assert expected in text
    assert ("<b>" in markup, "<i>" in markup, "/&lt;i&gt;" in markup) == (False, False, True)

    link, stranger = re.search("<(.*)>", message["List-Unsubscribe"])[1], Client(enforce_csrf_checks=True)
    assert "Stop this report?" in text_of(stranger.get(link))
    assert "You are unsubscribed" in text_of(stranger.post(link, {"List-Unsubscribe": "One-Click"}))
    assert not project.subscriptions.exists()


def test_a_passing_failure_is_retried_and_a_refusal_is_shown(member, project, smtp):
    for name in ("busy", "gone", "fine"):
        subscribe(project, f"{name}@example.org")
    smtp.refusals = {"busy@example.org": "451 Later", "gone@example.org": "550 Unknown"}
    run_at("2026-03-16T08:01Z")
    smtp.refusals = {}
    run_at("2026-03-16T08:40Z")
    assert [message["To"] for message in smtp.messages] == ["fine@example.org", "busy@example.org"]
    page = text_of(member.get(url_of("subscriptions", project)))
    assert "gone@example.org Not sent: The mail server refused this address." in page
    assert page.count("Not sent") == 1


def test_an_editor_adds_an_address_and_tries_it(member, project, smtp, settings):
    url, fields = url_of("subscriptions", project), {"email": "Ada@Example.org", "frequency": "monthly"}
    member.post(url, fields)
    assert "already gets that report" in text_of(member.post(url, fields))
    send_now = {"send": project.subscriptions.get().pk}
    assert "was sent to ada@example.org" in text_of(member.post(url, send_now, follow=True))
    assert len(smtp.messages) == 1
    settings.EMAIL_PORT = free_port()
    assert "Connection refused" in text_of(member.post(url, send_now, follow=True))


def test_without_a_mail_server_the_page_says_so_and_reports_wait(member, project, mailoutbox):
    subscribe(project)
    send_reports()
    assert (mailoutbox, project.subscriptions.get().due_at) == ([], MONDAY)
    assert "RAAH_EMAIL_URL" in text_of(member.get(url_of("subscriptions", project)))
