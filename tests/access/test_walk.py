"""Every URL of the site, as every kind of visitor."""

from django.db import transaction
from django.test import Client

from raah.projects.models import Role, Team
from tests.access import AUDIENCES, KEYS, MEMBERS, all_expectations, routes
from tests.access.world import MARK, STACK_ONLY, World
from tests.support.people import client_as, client_of, key_client, make_user

SIGN_IN = "sign in"


def test_every_url_admits_only_whom_it_should(store, make_project):
    world, elsewhere = World(make_project), make_project(team=Team.objects.create(name="Elsewhere"))
    expectations = all_expectations(world)
    unexpected = routes().keys() - {expect.name for expect in expectations}
    assert not unexpected, f"Say who may open these, in tests/access/areas: {sorted(unexpected)}"

    visitors = {
        "admin": client_of(make_user(is_admin=True)),
        "owner": client_of(world.owner),
        "editor": client_as(world.team, Role.EDITOR),
        "viewer": client_as(world.team, Role.VIEWER),
        "outsider": client_as(elsewhere.team),
        "share link": Client(),
        "stranger": Client(),
        "manage key": key_client(world.project),
        "read key": key_client(world.project, "read"),
        "outsider's key": key_client(elsewhere),
    }
    visitors["share link"].get(f"/share/{world.share_link.token}/")
    faults, walked = [], set()
    for expect in expectations:
        # Another state of a page has the same guard, but may show more.
        rule = (expect.name, expect.audience, expect.post)
        for who in ["share link"] if rule in walked else visitors:
            found = faults_of(expect, who, visitors[who], world.project, elsewhere)
            faults += [f"{expect.name}, as {who}: {fault}" for fault in found]
        walked.add(rule)
    assert not faults, "\n".join(faults)


def faults_of(expect, who, client, project, elsewhere):
    url = expect.url(project)
    status, text = ask(client, "GET", url)
    allowed = who in AUDIENCES[expect.audience]
    if status not in (wanted := expect.statuses if allowed else refusals(expect.audience, who)):
        yield f"GET {url} gave {status}, not one of {wanted}"
    if who == "share link" and STACK_ONLY in text:
        yield "it shows a stack trace"
    if expect.audience != "public" and who not in [*MEMBERS, *KEYS] and (who, allowed) != ("share link", True):
        # An outsider also tries our rows' ids under their own project.
        own = ask(client, "GET", expect.url(elsewhere))[1] if expect.arguments and "outsider" in who else ""
        if MARK in text or (MARK in own and MARK not in url):
            yield "it shows another's data"
    if who not in AUDIENCES[expect.post] or (who, expect.post) == ("share link", "shared"):
        for method in ("POST", "PATCH", "DELETE") if "key" in expect.post else ("POST",):
            status, _ = ask(client, method, url)
            if status not in (wanted := refusals(expect.post, who) | {405}):
                yield f"{method} {url} gave {status}, not one of {wanted}"


def refusals(audience, who):
    if audience == "nobody":
        return {401, 403, 404}
    if "key" in audience:
        return {"read key": {403}, "outsider's key": {403, 404}}.get(who, {401})
    if who == "outsider":
        return {403 if audience == "admin" else 404}
    return {403 if who in MEMBERS else SIGN_IN}


def ask(client, method, url):
    """Leaves no trace, so that no visit changes what the next one finds."""
    cookies = client.cookies.copy()
    client.raise_request_exception = False
    with transaction.atomic():
        response = client.generic(method, url)
        text = response.getvalue().decode(errors="replace")
        transaction.set_rollback(True)
    client.cookies = type(client.cookies)(cookies)
    to_sign_in = response.get("Location", "").startswith("/account/login/")
    return SIGN_IN if to_sign_in else response.status_code, text
