import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone

from alerts.delivery import outbox, sender
from alerts.models import Delivery, Incident
from alerts.pool import Pool
from alerts.uptime.probe import Result
from alerts.uptime.results import record
from tests.support.receiver import Receiver
from tests.support.server import eventually


def test_a_receiver_that_was_down_gets_each_message_in_order_under_its_id(
    make_monitor, channel, receiver, check, clock, deliver
):
    receiver.status = 503
    check(make_monitor(channel, interval_seconds=5), "x.")
    for _ in range(60):
        deliver()
        clock.shift(1)
    tries = list(receiver.calls)
    assert len({(call.headers["webhook-id"], call.body) for call in tries}) == 1
    assert [round(call.at - tries[0].at) for call in tries] == [0, 3, 13, 33]

    receiver.status = 200
    clock.shift(60)
    deliver()
    assert receiver.types() == ["monitor.down", "monitor.up"]
    assert (
        receiver.calls[-2].headers["webhook-id"]
        == tries[0].headers["webhook-id"]
        != receiver.calls[-1].headers["webhook-id"]
    )


@pytest.mark.parametrize(("status", "passes"), [(400, True), (500, True), (503, False), (429, False)])
def test_a_refused_message_holds_up_only_those_about_its_monitor(
    make_monitor, channel, receiver, check, clock, deliver, status, passes
):
    taken, refused = [], {("Odd", "monitor.down")}

    def answer(handler):
        message = receiver.calls[-1].json()
        about = message["data"]["name"], message["type"]
        taken.extend({about} - refused)
        handler.answer(status if about in refused else 200)

    receiver.routes["/"] = answer
    check(make_monitor(channel, name="Odd"), "x.")
    check(make_monitor(channel, name="API"), "x.")
    deliver()
    odd, api = ([(name, "monitor.down"), (name, "monitor.up")] for name in ("Odd", "API"))
    assert taken == api * passes

    refused.clear()
    clock.shift(60)
    deliver()
    assert taken == (api + odd if passes else odd + api)


def test_a_claim_that_a_crash_left_behind_lapses(make_monitor, channel, receiver, check, clock, deliver):
    check(make_monitor(channel), "x")
    (lost,) = sender.claim(10)
    deliver()
    assert receiver.calls == []
    clock.shift(sender.HTTP_CLAIM)
    deliver()
    # The worker that was thought dead wakes up, and must not undo that.
    sender.record([sender.Attempt(lost, sender.NotSent("HTTP 500"))])
    assert (receiver.types(), Delivery.objects.get().status) == (["monitor.down"], "delivered")


def test_retry_after_is_obeyed_and_a_day_is_the_limit(make_monitor, channel, receiver, check, clock, deliver):
    receiver.status, receiver.headers = 429, {"Retry-After": "7200"}
    check(make_monitor(channel), "x")
    for seconds, calls in ((0, 1), (7199, 1), (1, 2), (86400, 3), (86400, 3)):
        clock.shift(seconds)
        deliver()
        assert len(receiver.calls) == calls
    assert Delivery.objects.values_list("status", "result").get() == ("failed", "HTTP 429")


def test_messages_keep_the_distance_that_a_service_asks_for(
    make_monitor, make_channel, receiver, check, clock, deliver
):
    check(make_monitor(make_channel("slack")), "x.x")
    for expected in (1, 2, 3):
        deliver()
        assert len(receiver.calls) == expected
        clock.shift(1)


def test_gone_switches_a_channel_off_and_a_test_still_reaches_it(
    project, make_monitor, channel, receiver, check, deliver
):
    receiver.status = 410
    check(make_monitor(channel), "x.")
    deliver()
    channel.refresh_from_db()
    assert (channel.enabled, len(receiver.calls)) == (False, 1)
    receiver.status = 200
    outbox.test_message(project, channel)
    deliver()
    assert receiver.types() == ["channel.test"]


def test_no_secret_reaches_the_log(make_monitor, make_channel, receiver, check, clock, deliver, caplog):
    caplog.set_level("INFO")
    receiver.status, receiver.body = 400, b"no such bot: SECRET"
    check(
        make_monitor(make_channel("telegram", token="1:SECRET", recipient="1"), url="http://u:SECRET@a.test/?k=SECRET"),
        "x",
    )
    deliver()
    assert "HTTP 400" in caplog.text
    assert "SECRET" not in caplog.text + str(list(Delivery.objects.values()))


def test_a_change_of_state_is_stored_with_its_messages_or_not_at_all(make_monitor, channel, check, monkeypatch):
    monitor = make_monitor(channel)
    with monkeypatch.context() as patch:
        patch.setattr(outbox, "to_channels", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            check(monitor, "x")
    assert (check(monitor, ""), Incident.objects.count()) == ("unknown", 0)


@pytest.mark.django_db(transaction=True)
def test_workers_that_run_at_once_claim_each_message_once(make_monitor, make_channel):
    record([Result(make_monitor(*(make_channel() for _ in range(30))), timezone.now(), "HTTP 500")])
    together = threading.Barrier(4)

    def worker(_):
        together.wait()
        try:
            return [delivery.pk for delivery in sender.claim(100)]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        claimed = [pk for keys in threads.map(worker, range(4)) for pk in keys]
    assert sorted(claimed) == sorted(Delivery.objects.values_list("pk", flat=True))
    assert len(claimed) == 30


@pytest.mark.django_db(transaction=True)
def test_dead_receivers_delay_no_other(make_monitor, make_channel, receiver, monkeypatch):
    monkeypatch.setattr("alerts.channels.kinds.base.SECONDS", 100)
    pool = Pool("test", 128, sender.claim, sender.perform, sender.record)
    with Receiver() as dead:
        dead.routes["/"] = dead.hang
        monitor = make_monitor(*(make_channel(url=dead.url, name="a") for _ in range(20)), make_channel(name="z"))
        for error in ("HTTP 500", ""):
            record([Result(monitor, timezone.now(), error)])
        pool.fill()
        eventually(lambda: receiver.types() == ["monitor.down", "monitor.up"] and len(dead.calls) == 20)
        assert not Delivery.objects.exclude(result="").exists()
        Delivery.objects.filter(status="pending").delete()
    eventually(lambda: pool.is_idle)
