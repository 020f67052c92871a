import socket
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.utils import timezone

from alerts.delivery import sender
from alerts.models import Channel
from alerts.status import copies
from alerts.uptime.probe import Result
from alerts.uptime.results import record
from raah import outbound
from tests.support.receiver import Receiver, mail_server


@pytest.fixture(autouse=True)
def only_loopback(settings, monkeypatch):
    def unknown(host):
        raise socket.gaierror

    settings.RAAH_ALLOW_PRIVATE_TARGETS = ["127.0.0.1/32"]
    monkeypatch.setattr(outbound.network, "resolve", unknown)
    monkeypatch.setattr(copies, "_copies", {})
    copies.forget_index()


@pytest.fixture
def clock():
    """Stands still until it is shifted."""
    with time_machine.travel(datetime(2026, 3, 10, 12, tzinfo=UTC), tick=False) as traveller:
        yield traveller


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


@pytest.fixture
def mail(settings):
    with mail_server() as (port, taken):
        settings.RAAH_EMAIL_URL = f"smtp://127.0.0.1:{port}"
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", port
        yield taken


@pytest.fixture
def make_channel(project, receiver):
    def make(kind="webhook", **fields):
        channel = Channel(**{"project": project, "name": kind, "kind": kind, "url": receiver.url} | fields)
        channel.clean()
        channel.save()
        return channel

    return make


@pytest.fixture
def channel(make_channel):
    return make_channel()


@pytest.fixture
def make_monitor(project):
    def make(*channels, **fields):
        defaults = {"name": "API", "url": "http://service.test/", "failures_to_alert": 1, "successes_to_recover": 1}
        monitor = project.monitors.create(**defaults | fields)
        monitor.channels.set(channels)
        return monitor

    return make


@pytest.fixture
def check(clock):
    """Records results one interval apart: `.` passes and `x` fails. Returns the monitor's state."""

    def run(monitor, results):
        for result in results:
            now = timezone.now()
            record([Result(monitor, now, "HTTP 500" if result == "x" else "", phases={"ttfb": 80})])
            clock.shift(timedelta(seconds=monitor.interval_seconds))
        monitor.refresh_from_db()
        return monitor.state

    return run


@pytest.fixture
def deliver():
    """Sends all that is due, on this thread."""

    def run():
        while claimed := sender.claim(100) + sender.claim(100, subscribers=True):
            sender.record([sender.perform(delivery) for delivery in claimed])

    return run
