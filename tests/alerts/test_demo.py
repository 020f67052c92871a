from datetime import timedelta

from django.utils import timezone

from alerts import demo
from alerts.uptime import schedule
from raah.jobs.models import Job
from tests.support.traffic import PAGEVIEW, line, load, request


def test_the_demo_relives_an_alert_from_its_traffic_and_calls_nobody(store, project, client):
    slow, now = request("https://api.example.com/cart", 5000), timezone.now()
    load(project, [line(now - timedelta(2), "/", PAGEVIEW, slow, who=who) for who in range(30)])
    for _ in ("first", "after an interruption"):
        demo.furnish(Job(project=project))
    assert project.incidents.get(kind="alert").evidence["visits"]["affected"] == 30
    assert "Shopping experience is degraded" in client.get("/status/demo/").text
    assert (project.monitors.filter(paused=True).count(), project.monitors.count(), schedule.claim(10)) == (2, 2, [])
