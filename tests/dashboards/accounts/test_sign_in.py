from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.test import Client
from django.utils import timezone

from raah.projects.tasks import forget_expired
from tests.support.people import PASSWORD, make_user, sign_in, signed_in_as

pytestmark = pytest.mark.django_db
THROTTLED = "Too many"


def via_proxy(address):
    return {"REMOTE_ADDR": "10.0.0.2", "HTTP_X_FORWARDED_FOR": address}


def fail(email, **extra):
    return sign_in(Client(), email, "a wrong guess", **extra)


def cache_rows():
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM raah_cache")
        return cursor.fetchall()


def test_signing_in_and_out(client):
    make_user(email="ada@example.org")
    assert "is wrong" in fail("ada@example.org").text
    assert "is wrong" in fail("nobody@example.org").text
    assert sign_in(client, " Ada@Example.org").url == "/"
    assert signed_in_as(client) == "ada@example.org"
    client.post("/account/logout/")
    assert signed_in_as(client) is None


@pytest.mark.parametrize(
    ("given", "taken"), [("/teams/", "/teams/"), ("https://evil.example/", "/"), ("//evil.example", "/")]
)
def test_only_a_page_of_raah_can_come_next(client, given, taken):
    form = {"login": make_user().email, "password": PASSWORD, "next": given}
    assert client.post("/account/login/", form).url == taken


def test_it_works_behind_a_tls_proxy_that_rewrites_the_host(settings):
    settings.CSRF_TRUSTED_ORIGINS = ["https://raah.example.com"]
    user, client = make_user(), Client(enforce_csrf_checks=True, headers={"Host": "127.0.0.1:8000"})
    token = client.get("/account/login/").cookies["raah_csrf"].value
    form = {"login": user.email, "password": PASSWORD, "csrfmiddlewaretoken": token}
    assert client.post("/account/login/", form, headers={"Origin": "https://evil.example"}).status_code == 403
    assert client.post("/account/login/", form, headers={"Origin": "https://raah.example.com"}).url == "/"


def test_guessing_one_account_stops_whatever_address_is_claimed_and_the_stop_ends(client):
    email = make_user().email
    for number in range(5):
        assert THROTTLED not in fail(email, **via_proxy(f"203.0.113.{number}")).text
    assert THROTTLED in sign_in(client, email.upper(), **via_proxy("203.0.113.99")).text
    with time_machine.travel(timezone.now() + timedelta(minutes=6)):
        assert sign_in(client, email).status_code == 302


@pytest.mark.parametrize(
    "sender",
    [
        lambda number: {"REMOTE_ADDR": "203.0.113.7", "HTTP_X_FORWARDED_FOR": f"198.51.100.{number}"},
        lambda number: via_proxy(f"198.51.100.{number}, 203.0.113.7"),
        lambda number: via_proxy(f"2001:db8::{number}"),
    ],
    ids=["forged header", "forged entry", "one IPv6 network"],
)
def test_one_sender_trying_many_accounts_is_stopped_and_nobody_else(client, sender):
    email = make_user().email
    for number in range(20):
        assert THROTTLED not in fail(f"guess{number}@example.org", **sender(number)).text
    assert THROTTLED in fail("one-more@example.org", **sender(21)).text
    assert sign_in(client, email, **via_proxy("192.0.2.9")).status_code == 302


def test_a_proxy_that_forwards_no_address_does_not_lock_everyone_out(client):
    email = make_user().email
    for number in range(35):
        fail(f"guess{number}@example.org", REMOTE_ADDR="10.0.0.2")
    assert sign_in(client, email, REMOTE_ADDR="10.0.0.2").status_code == 302


def test_a_browser_that_signed_in_before_cannot_be_locked_out_but_has_its_own_limit(client):
    email, shared = make_user().email, {"REMOTE_ADDR": "203.0.113.7"}
    sign_in(client, email, **shared)
    client.post("/account/logout/")
    for _ in range(35):
        fail(email, **shared)
    assert sign_in(client, email, **shared).status_code == 302

    client.post("/account/logout/")
    answers = [sign_in(client, email, "a wrong guess", **shared).text for _ in range(6)]
    assert [THROTTLED in answer for answer in answers] == [False] * 5 + [True]


def test_a_browser_known_to_one_account_gains_nothing_against_another(client):
    victim = make_user().email
    sign_in(client, make_user().email)
    client.post("/account/logout/")
    for _ in range(5):
        fail(victim)
    assert THROTTLED in sign_in(client, victim).text


def test_attempts_are_counted_in_the_database_under_no_address_and_then_forgotten():
    fail("ada@example.org", **via_proxy("203.0.113.7"))
    assert cache_rows()
    assert all(len(key) == 64 and int(key, 16) for key, *_ in cache_rows())
    with time_machine.travel(timezone.now() + timedelta(minutes=6)):
        forget_expired()
    assert not cache_rows()
