"""Each page answers, and each of its parts downloads, whatever its address holds."""

import json
import re

import pytest

from raah.faults import groups
from raah.store import summaries
from raah.store.models import StoredDay
from tests.access.world import every_event
from tests.support.pages import url_of
from tests.support.traffic import line, load

PAGES = ["vitals", "network", "third_parties", "releases", "errors", "visits"]
FILTERS = [
    ["did", ["event", "is", ["Buy"]]],
    ["exit_page", "is", ["/"]],
    ["target", "is", [None]],
    ["kind", "is", ["script"]],
    ["script", "contains", ["cdn"]],
    ["error_kind", "is", ["error"]],
]


@pytest.fixture
def urls(project, store):
    load(project, [line(f"10:0{n}", "/", *every_event(), who=n, release=f"1.{n % 2}") for n in range(6)])
    groups.refresh(project)
    return [
        *(url_of(name, project) for name in PAGES),
        url_of("error_group", project, key=project.error_groups.get().key),
    ]


def assert_whole(response):
    assert response.status_code == 200
    assert 'class="notice bad"' not in response.text


def test_with_no_data(project, member):
    for name in PAGES:
        assert_whole(member.get(url_of(name, project)))


def test_with_filters_of_every_family(urls, member):
    for url in urls:
        assert_whole(member.get(url + "".join(f"&filter={json.dumps(one)}" for one in FILTERS[1:])))
        assert_whole(member.get(f"{url}&filter={json.dumps(FILTERS[0])}&from=2026-03-10T10:02:00Z"))


def test_with_only_summaries_left(project, urls, member):
    summaries.summarise(project)
    StoredDay.objects.filter(project=project).update(sealed=True)
    for url in urls:
        assert_whole(member.get(url))


def test_every_download(urls, member):
    for url in urls:
        parts = set(re.findall(r"csv=([\w-]+)", member.get(url).text))
        assert parts
        for part in parts:
            assert member.get(f"{url}&csv={part}").content.count(b"\n") > 1, (url, part)
