import pytest

from raah.projects.models import Project, Role, Team
from raah.projects.privacy import CHOICES, Privacy
from raah.stats.query import Period
from tests.support import traffic
from tests.support.people import client_as, client_of, copyable, make_user


@pytest.fixture
def owner(team):
    return client_as(team)


@pytest.fixture
def url(project):
    return f"/p/{project.public_id}/settings/"


def test_a_pasted_address_is_enough_to_add_a_site(owner, team):
    form = {"domains": "https://WWW.Bücher.example/shop?x=1", "timezone": "Europe/Berlin", "team": team.pk}
    page = owner.post("/new/", form, follow=True)
    project = Project.objects.get()
    assert (project.name, project.domains, project.timezone) == (
        "bücher.example",
        ["xn--bcher-kva.example"],
        "Europe/Berlin",
    )
    assert f'data-pid="{project.public_id}"' in copyable(page)


def test_a_site_goes_only_into_a_team_where_one_may_edit(team):
    other, user = Team.objects.create(name="Other"), make_user(team, Role.VIEWER)
    client, form = client_of(user), {"domains": "example.com", "timezone": "UTC", "team": team.pk}
    assert client.post("/new/", form).status_code == 403
    user.memberships.create(team=other, role=Role.EDITOR)
    assert client.post("/new/", form).status_code == 200
    assert not Project.objects.exists()


def test_general_settings_are_cleaned_and_saved(owner, project, url):
    owner.post(
        url,
        {"general": "", "name": "Shop", "domains": "A.example, b.example\r\n\r\na.example", "timezone": "Asia/Kolkata"},
    )
    owner.post(url, {"grouping": "", "first_party_hosts": "https://cdn.example.net/", "path_patterns": "org/:org/"})
    project.refresh_from_db()
    assert (project.name, project.domains, project.timezone) == ("Shop", ["a.example", "b.example"], "Asia/Kolkata")
    assert (project.first_party_hosts, project.path_patterns) == (["cdn.example.net"], ["/org/:org"])


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("domains", "", "at least one domain"),
        ("domains", "a<b", "not a host name"),
        ("timezone", "Mars", "not a time zone"),
    ],
)
def test_a_bad_setting_is_named_and_nothing_is_saved(owner, project, url, field, value, message):
    form = {"general": "", "name": "Renamed", "domains": "example.com", "timezone": "UTC"} | {field: value}
    assert message in owner.post(url, form).text
    assert Project.objects.get().name == "Example"


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Honolulu"])
def test_a_new_time_zone_leaves_past_days_as_they_were(owner, project, url, zone):
    traffic.load(project, [traffic.line("00:30"), traffic.line("23:30")])
    owner.post(url, {"general": "", "name": "Example", "domains": "example.com", "timezone": zone})
    project.refresh_from_db()
    assert project.timezone == zone
    assert traffic.by(project, "time:day", period=Period(traffic.DAY, traffic.DAY)) == {str(traffic.DAY): 2}


def test_exclusions_can_be_set_and_emptied(owner, project, url):
    form = {
        "excluded_networks": "203.0.113.7\n2001:DB8::1/32",
        "excluded_hosts": "Staging.example.com",
        "excluded_paths": "admin/*\n/a b/",
    }
    owner.post(f"{url}exclusions/", form)
    project.refresh_from_db()
    assert project.excluded_networks == ["203.0.113.7/32", "2001:db8::/32"]
    assert (project.excluded_hosts, project.excluded_paths) == (["staging.example.com"], ["/admin/*", "/a b"])
    owner.post(f"{url}exclusions/", dict.fromkeys(form, ""))
    assert Project.objects.values_list(*form).get() == ([], [], [])


def test_a_site_moves_only_between_teams_that_one_owns(project, url):
    user, mine, theirs = make_user(project.team), Team.objects.create(name="Mine"), Team.objects.create(name="Theirs")
    user.memberships.create(team=mine, role=Role.OWNER)
    user.memberships.create(team=theirs, role=Role.EDITOR)
    for target, lands_in in (theirs, project.team), (mine, mine):
        client_of(user).post(url, {"move": "", "team": target.pk})
        assert Project.objects.get().team == lands_in


def test_deleting_asks_for_the_name(owner, project, url):
    assert "nothing was deleted" in owner.post(f"{url}delete/", {"confirmation": "yes"}).text
    assert client_as(project.team, Role.EDITOR).post(f"{url}delete/", {"confirmation": "Example"}).status_code == 403
    assert Project.objects.exists()
    assert owner.post(f"{url}delete/", {"confirmation": "Example"}).url == "/"
    assert not Project.objects.exists()


def test_a_project_follows_its_team_unless_it_chooses(owner, project, url):
    owner.post(f"{url}privacy/", dict.fromkeys(CHOICES, "team") | {"isp": "on"})
    owner.post(f"/teams/{project.team_id}/privacy/", dict.fromkeys(CHOICES, "off") | {"honor_gpc": "on"})
    expected = Privacy(visit_timelines=False, campaign_tags=False, city=False, isp=True, honor_gpc=True)
    assert Project.objects.get().privacy == expected


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("visit_timelines", "We can look at the steps"),
        ("campaign_tags", "campaign tags"),
        ("city", "and city"),
        ("isp", "internet provider"),
        ("honor_gpc", "Global Privacy Control"),
    ],
)
def test_the_notice_follows_each_setting(owner, url, setting, words):
    for state in "on", "off":
        page = owner.post(f"{url}privacy/", dict.fromkeys(CHOICES, "team") | {setting: state}, follow=True)
        assert (words in copyable(page)) == (state == "on")


def test_tabs_show_only_what_the_role_may_open(owner, project, url):
    assert f"{url}keys/" in owner.get(url).text
    editors_page = client_as(project.team, Role.EDITOR).get(url).text
    assert f"{url}exclusions/" in editors_page
    assert f"{url}keys/" not in editors_page
