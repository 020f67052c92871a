import json
from urllib.parse import parse_qs, urlsplit

import pytest

from dashboards.parts.filters import editor_fields
from raah.projects.models import Role, ShareLink
from raah.stats.parse import parse_filter
from tests.support.pages import link_to, table_of, text_of, url_of
from tests.support.people import client_as
from tests.support.traffic import DAY, IPHONE, PAGEVIEW, custom, line, load, vital

MOBILE = ["device", "is", ["Mobile"]]


def filters_in(url):
    return [json.loads(text) for text in parse_qs(urlsplit(url).query).get("filter", [])]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"from": "soon"}, "from must be a date"),
        ({"from": "1971-01-01"}, "starts in 2000 or later"),
        ({"to": "2148-12-31"}, "25 years"),
        ({"filter": "{"}, "not valid JSON"),
        ({"filter": "[" * 5000}, "not valid JSON"),
        ({"filter": '["contry","is",["SE"]]'}, "Did you mean country?"),
        ({"filter": [f'["page","is_not",["/{n}"]]' for n in range(31)]}, "first 30 filters"),
    ],
)
def test_a_bad_address_says_what_was_left_out(member, project, query, cause):
    assert cause in text_of(member.get(url_of("reports", project, query=query)))


def test_swapped_dates_and_an_unencoded_offset_are_understood(member, project):
    assert "9 Mar – 10 Mar 2020" in text_of(
        member.get(url_of("reports", project, query={"from": "2020-03-10", "to": "2020-03-09"}))
    )
    page = member.get(f"/p/{project.public_id}/reports/?from=2020-03-10T10:00:00+02:00&to=2020-03-10T11:00:00+02:00")
    assert "10 Mar 2020, 08:00 – 09:00" in text_of(page)


def test_dates_and_filters_follow_the_user_but_a_page_s_own_state_does_not(member, project):
    page = member.get(url_of("reports", project, MOBILE, query={"compare": "year", "page.sort": "page"}))
    assert set(parse_qs(urlsplit(link_to(page, "Campaigns")).query)) == {"from", "to", "compare", "filter"}
    assert filters_in(link_to(page, "Sources")) == [MOBILE]


def test_a_filter_of_another_family_is_kept_but_visibly_not_applied(member, project):
    load(project, [line("10:00", "/a")])
    page = member.get(url_of("reports", project, ["status", "is", [500]]))
    assert "Status is 500" in text_of(page)
    assert "not applied here" in text_of(page)
    assert filters_in(link_to(page, "/a")) == [["status", "is", [500]], ["page", "is", ["/a"]]]


def test_a_figure_that_cannot_take_a_filter_is_unknown_and_not_unfiltered(member, project):
    load(project, [line("10:00", "/a", PAGEVIEW, custom("Buy"), vital("LCP", 1000))])
    page = member.get(url_of("overview", project, ["event", "is", ["Buy"]]))
    assert "LCP p75 – not for these filters" in text_of(page)
    assert table_of(page, "page") == [["/a", "1", "–", "–"]]


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        ([], ("country", "is", " sweden"), [["country", "is", ["SE"]]]),
        ([MOBILE], ("device", "is", "Tablet"), [["device", "is", ["Mobile", "Tablet"]]]),
        ([MOBILE], ("city", "is_not", "(unknown)"), [MOBILE, ["city", "is_not", [None]]]),
        ([], ("asn", "is", "64500"), [["asn", "is", [64500]]]),
        ([], ("event", "did_not:is", "Buy"), [["did_not", ["event", "is", ["Buy"]]]]),
        ([], ("prop:", "contains", "pr"), [["prop:plan", "contains", ["pr"]]]),
    ],
)
def test_the_editor_adds_a_filter(member, project, before, edit, after):
    fields = dict(zip(("add.dimension", "add.operator", "add.value"), edit, strict=True)) | {"add.property": "plan"}
    response = member.get(url_of("reports", project, *before, query=fields))
    assert filters_in(response["Location"]) == after
    assert "add." not in response["Location"]


@pytest.mark.parametrize(
    "one",
    [
        ["country", "is", ["SE", None]],
        ["asn", "is_not", [64500]],
        ["prop:plan", "is", [""]],
        ["prop:plan", "contains", ["(none)"]],
        ["did_not", ["page", "matches", ["/docs/*"]]],
        ["status", "is", [500]],
    ],
)
def test_a_chip_that_is_sent_unchanged_keeps_its_filter_and_its_place(member, project, one):
    fields = editor_fields(parse_filter(one))
    form = {f"add.{name}": value for name, value in fields.items()} | {"add.value": fields["values"]}
    assert filters_in(member.get(url_of("reports", project, one, MOBILE, query=form))["Location"]) == [one, MOBILE]
    assert f'<option value="{fields["dimension"]}" selected>' in member.get(url_of("reports", project, one)).text


@pytest.mark.parametrize(("values", "after"), [(["Tablet"], [["device", "is_not", ["Tablet"]]]), ([" "], [])])
def test_a_chip_changes_or_removes_its_filter(member, project, values, after):
    form = {"add.replaces": editor_fields(parse_filter(MOBILE))["replaces"], "add.dimension": "device"}
    form |= {"add.operator": "is_not", "add.value": values}
    assert filters_in(member.get(url_of("reports", project, MOBILE, query=form))["Location"]) == after


def test_all_time_starts_on_the_first_day_with_data(member, project):
    url = url_of("reports", project, query={"from": None, "to": None, "period": "all"})
    assert "Nothing in this period" in text_of(member.get(url))
    load(project, [line("10:00", "/a")])
    assert table_of(member.get(url), "page")[0][:2] == ["/a", "1"]
    assert f'name="from" value="{DAY}"' in member.get(url).text


def test_the_editor_names_a_bad_value(member, project):
    response = member.get(
        url_of("reports", project, query={"add.dimension": "asn", "add.operator": "is", "add.value": "x"})
    )
    assert (response.status_code, "asn is a whole number" in response.text) == (400, True)


def test_the_editor_suggests_values(member, project):
    load(project, [line("10:00", language="de"), line("10:00", language="sv", who=1, agent=IPHONE)])

    def suggested(dimension, text):
        return member.get(
            url_of("filter_values", project, query={"add.dimension": dimension, "add.value": text})
        ).text.strip()

    assert suggested("language", "germ") == '<option value="German"></option>'
    assert suggested("device", "MOB") == '<option value="Mobile"></option>'
    assert suggested("prop:", "") == ""


def test_the_sidebar_shows_only_what_the_viewer_may_open(member, project, client):
    assert "Settings" in text_of(member.get(url_of("reports", project)))
    assert "By e-mail" not in text_of(client_as(project, Role.VIEWER).get(url_of("reports", project)))
    session = client.session
    session[f"share:{project.public_id}"] = ShareLink.objects.create(project=project, name="Public").token
    session.save()
    shared = text_of(client.get(url_of("reports", project)))
    assert ("Funnels" in shared, "Settings" in shared, "All sites" in shared) == (True, False, False)
