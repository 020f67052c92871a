from datetime import UTC, datetime, timedelta

import pytest

from raah.faults import maps
from raah.projects.models import Role
from tests.support import bundles
from tests.support.pages import link_to, table_of, text_of, url_of
from tests.support.people import client_as
from tests.support.traffic import FIREFOX, PAGEVIEW, error, line, load

WEEK = {"from": None, "to": None, "period": "7d"}


def ago(**time):
    return datetime.now(UTC) - timedelta(**time)


@pytest.fixture
def site(project, store):
    lines = [line(ago(hours=30), who=who) for who in range(10, 60)]
    lines += [
        line(ago(days=20), "/", PAGEVIEW, error("Order 1 missing"), release="1.0"),
        *(
            line(ago(hours=who), "/", PAGEVIEW, error(f"Order {who} missing"), who=who, agent=FIREFOX, release="1.2")
            for who in range(1, 9)
        ),
        line(ago(hours=1), "/", PAGEVIEW, error("Storm", count=900), who=9),
    ]
    load(project, lines)
    return project


def listed(client, project, **query):
    return [row[0] for row in table_of(client.get(url_of("errors", project, query=WEEK | query)), "groups")]


def decide(client, project, decision):
    key = project.error_groups.get(message__startswith="Order").key
    url = url_of("error_group_status", project, query=WEEK, key=key)
    return client.post(url, {"decision": decision}, follow=True)


def test_groups_are_ranked_by_visits_and_know_their_releases(site, member):
    page = member.get(url_of("errors", site, query=WEEK))
    assert [row[:3] + row[5:7] for row in table_of(page, "groups")] == [
        ["TypeError: Order 1 missing", "8", "8", "1.0", "1.2"],
        ["New TypeError: Storm", "1", "900", "–", "–"],
    ]
    assert page.text.count('class="sparkline') == 2
    assert listed(member, site, **{"groups.search": "error: sto"}) == ["New TypeError: Storm"]
    assert listed(member, site, **{"groups.search": "%"}) == []


def test_a_group_says_where_it_is_concentrated_and_shows_each_occurrence(site, member):
    page = member.get(link_to(member.get(url_of("errors", site, query=WEEK)), "TypeError: Order 1 missing"))
    assert table_of(page, "concentrations")[0] == ["Browser: Firefox", "100%", "13.6%", "7.4×"]
    assert len(table_of(page, "visits")) == 5
    assert "TypeError: Order 2 missing The browser gave no stack" in text_of(member.get(link_to(page, "Older")))
    assert "Error TypeError: Order 1 missing" in text_of(member.get(link_to(page, "Its visit")))


def test_resolve_ignore_and_reopen(site, member):
    order = "TypeError: Order 1 missing"
    assert order in listed(member, site)
    for decision, status in (("ignore", "Ignored"), ("resolve", "Resolved")):
        assert f"TypeError {status}" in text_of(decide(member, site, decision))
        assert listed(member, site) == ["New TypeError: Storm"]
        assert listed(member, site, status=status.lower()) == [f"{status} {order}"]
    assert listed(member, site, status="ignored") == []
    assert len(listed(member, site, status="all")) == 2

    load(site, [line(ago(seconds=-0.01), "/", PAGEVIEW, error("Order 1 missing"))])
    assert f"Returned {order}" in listed(member, site)
    assert "Reopens If it happens in a later release" in text_of(decide(member, site, "resolve_next"))
    decide(member, site, "reopen")
    assert order in listed(member, site)


def test_only_an_editor_decides(site, member):
    listed(member, site)
    assert decide(client_as(site.team, Role.VIEWER), site, "resolve").status_code == 403
    assert decide(member, site, "destroy").status_code == 400
    assert not site.error_groups.exclude(status="open").exists()
    assert member.get(url_of("error_group", site, key="0123456789abcdef")).status_code == 404


def test_a_trace_asks_for_its_map_and_then_shows_the_code(project, member, tmp_path):
    script = bundles.build(tmp_path)
    stack = bundles.stack_of(script, f"https://example.com/assets/{script.name}")
    load(project, [line("10:00", "/", PAGEVIEW, error("Boom", stack=stack), release="1.0")])
    url = link_to(member.get(url_of("errors", project)), "TypeError: Boom")
    assert "Release 1.0 has no source map" in text_of(member.get(url))

    maps.store(project, "1.0", script.name, b'{"version": 3, "sources": [], "mappings": ""}')
    assert "may come from another build" in text_of(member.get(url))
    maps.store(project, "1.0", script.name, script.with_suffix(".js.map").read_bytes())
    text = text_of(member.get(url))
    assert f"totalOf {bundles.BUG_AT}" in text
    assert f"9 {bundles.BUG_LINE}" in text

    page = url_of("source_maps", project, query={"release": "1.0"})
    assert f"{script.name} Included" in text_of(member.get(page))
    assert "None yet" in text_of(member.post(page, {"release": "1.0"}, follow=True))
