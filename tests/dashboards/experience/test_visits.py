import re

import pytest
from django.test import Client

from raah.faults import groups
from raah.stats import visits
from raah.store.models import StoredDay
from tests.support.pages import download, link_to, table_of, text_of, url_of
from tests.support.traffic import ALL_TIME, PAGEVIEW, custom, error, line, load, request, vital

STACK = "TypeError: Boom\n    at secretFunction (https://example.com/app.js:1:2)"


@pytest.fixture
def site(make_project, store):
    project = make_project(timezone="Asia/Kolkata")
    later = [request("/pay", 900, method="POST", status=502, age=2000), error("Boom", stack=STACK, age=1000)]
    later += [custom("Buy", plan="pro") | {"revenue": {"amount": 9.5, "currency": "EUR"}}]
    load(
        project,
        [
            line("10:00", "/", PAGEVIEW, vital("LCP", 4500, target="img.hero"), vital("CLS", 0.1), release="1.0"),
            line("10:01", "/cart", view="cart", release="1.1"),
            line("10:01:05", "/cart", *later, view="cart", seq=1, release="1.1"),
            line("11:00", "/other", who=1),
        ],
    )
    return project


def entries(client, url):
    return [row[0] for row in table_of(client.get(url), "visits")]


def ids(project):
    return [visits.public_id(one) for one in visits.latest(project, ALL_TIME, (), visits.Having(), 9)]


def pages_with_examples(project):
    groups.refresh(project)
    names = ("vitals", "network", "third_parties", "releases", "errors")
    return [
        *(url_of(name, project) for name in names),
        url_of("error_group", project, key=project.error_groups.get().key),
    ]


def test_a_visit_opens_to_all_its_steps_in_local_time(site, member):
    text = text_of(member.get(link_to(member.get(url_of("visits", site)), "/")))
    steps = [
        "15:30:00 /",
        "LCP 4.50 s (poor) img.hero CLS 0.100 (good)",
        "15:31:00 /cart",
        "+3.00 s Request POST example.com/pay 502 900 ms",
        "+4.00 s Error TypeError: Boom",
        "+5.00 s Event Buy plan: pro 9.50 EUR",
    ]
    assert re.search(".*".join(map(re.escape, steps)), text), text


@pytest.mark.parametrize(
    ("filters", "query", "expected"),
    [
        ([], {}, ["/other", "/"]),
        ([["page", "is", ["/cart"]]], {}, ["/"]),
        ([["status", "is", [502]]], {}, ["/"]),
        ([["status", "is", [200]]], {}, []),
        ([["error_name", "is", ["TypeError"]]], {}, ["/"]),
        ([["did_not", ["event", "is", ["Buy"]]]], {}, ["/other"]),
        ([], {"visits.search": "OTH"}, ["/other"]),
        ([], {"having": "duration_p95", "over": "901"}, []),
        ([], {"having": "phase_dns_p95", "over": "1"}, []),
        ([], {"having": "lcp_poor", "over": "nan"}, ["/"]),
        ([], {"having": "revenue", "over": "-1"}, ["/other", "/"]),
        ([], {"having": "nonsense", "over": "x"}, ["/other", "/"]),
        ([], {"ids": "zz,,-1"}, []),
    ],
)
def test_the_address_chooses_the_visits(site, member, filters, query, expected):
    assert entries(member, url_of("visits", site, *filters, query=query)) == expected


def test_given_visits_are_shown_whatever_the_dates(site, member):
    given = {"ids": ",".join(reversed(ids(site))), "from": "2026-05-01", "to": "2026-05-02"}
    assert entries(member, url_of("visits", site, query=given)) == ["/", "/other"]


def test_the_list_is_paged_and_downloads(project, member):
    load(project, [line(f"10:{who:02}", f"/{who}", who=who) for who in range(53)])
    url = url_of("visits", project)
    assert entries(member, link_to(member.get(url), "Next")) == ["/2", "/1", "/0"]
    assert download(member, url, "visits")[53][:2] == ["/0", "2026-03-10T10:00:00+00:00"]


def test_a_visit_of_another_project_or_of_none_is_not_found(site, project, member):
    load(project, [line("10:00")])
    for visit_id in (ids(site)[0], "0", "x", "f" * 17):
        assert member.get(url_of("visit", project, visit_id=visit_id)).status_code == 404


def test_purged_days_are_named(site, member):
    StoredDay.objects.filter(project=site).update(sealed=True)
    assert "leave out 1 day" in text_of(member.get(url_of("visits", site)))


def test_with_timelines_off_no_page_shows_or_links_a_visit(site, member):
    group = pages_with_examples(site)[-1]
    assert all("/visits/" in member.get(url).text for url in pages_with_examples(site))
    site.privacy_choices = {"visit_timelines": False}
    site.save()
    for url in (url_of("visits", site), url_of("visit", site, visit_id=ids(site)[0])):
        assert member.get(url).status_code == member.get(f"{url}&csv=visits").status_code == 403
    assert not any("/visits/" in member.get(url).text for url in pages_with_examples(site))
    assert member.get(f"{group}&csv=visits").status_code == 404


def test_a_share_link_shows_no_visit_and_no_stack(site, member):
    guest, urls = Client(), pages_with_examples(site)
    guest.get(f"/share/{site.share_links.create(name='Client').token}/")
    assert "secretFunction" in member.get(urls[-1], headers={"HX-Target": "trace"}).text
    for url in urls:
        for target in ("", "trace", "visits"):
            page = guest.get(url, headers={"HX-Target": target})
            assert page.status_code == 200
            assert not re.search("/visits/|secretFunction|Began", page.text)
    assert guest.get(f"{urls[-1]}&csv=visits").status_code == 404
