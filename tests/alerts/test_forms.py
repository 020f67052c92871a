import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from alerts.models import Channel, Rule
from raah.projects.models import Role
from tests.support.people import client_as, copyable

RULE = {
    "name": "Slow",
    "kind": "threshold",
    "metric": "pageviews",
    "above": 5,
    "window_minutes": 10,
    "evaluations_to_fire": 1,
    "evaluations_to_clear": 1,
}
MONITOR = {
    "name": "API",
    "interval_seconds": 60,
    "timeout_seconds": 10,
    "failures_to_alert": 3,
    "successes_to_recover": 2,
    "certificate_days": 14,
    "expected_status": "200",
    "method": "GET",
}


@pytest.fixture
def editor(project, django_capture_on_commit_callbacks):
    own = client_as(project.team, Role.EDITOR)

    def visit(path, data=None, client=own):
        url = f"/p/{project.public_id}/{path}"
        with django_capture_on_commit_callbacks(execute=True):
            return client.get(url) if data is None else client.post(url, data)

    return visit


def rows(*filters):
    return {
        f"filters.{part}": list(column)
        for part, column in zip(("dimension", "property", "test", "values"), zip(*filters, strict=True), strict=True)
    }


def test_a_rules_filters_go_through_the_form_unchanged(store, editor):
    typed = rows(
        ("country", "", "is", "Sweden\r\n(unknown)"), ("prop:", "plan", "did_not:contains", "pro"), ("", "", "is", "")
    )
    assert "not have fired" in editor("alerts/replay/", RULE | typed | {"name": ""}).text
    editor("alerts/new/", RULE | typed)
    rule = Rule.objects.get()
    assert rule.filters == [["country", "is", ["SE", None]], ["did_not", ["prop:plan", "contains", ["pro"]]]]
    page = editor(f"alerts/{rule.pk}/edit/").text
    assert all(
        text in page for text in (">SE\n(unknown)</textarea>", 'value="plan"', 'value="did_not:contains" selected')
    )
    assert "no dimension endpoint" in editor("alerts/new/", RULE | rows(("endpoint", "", "is", "x"))).text


def test_a_channels_secret_is_shown_once_and_kept_through_an_edit(editor, make_monitor, deliver, receiver):
    monitor = make_monitor()
    made = editor(
        "alerts/channels/new/webhook/", {"name": "Hook", "url": f"{receiver.url}SECRET", "share": "on", "attach": "on"}
    )
    channel = monitor.channels.get()
    assert (copyable(made), channel.shared) == (channel.secret, True)
    for path in ("", "edit/"):
        assert not any(
            text in editor(f"alerts/channels/{channel.pk}/{path}").text for text in ("SECRET", channel.secret)
        )
    editor(f"alerts/channels/{channel.pk}/edit/", {"name": "New", "url": f"{receiver.url}…", "enabled": "on"})
    editor(f"alerts/channels/{channel.pk}/test/", {})
    deliver()
    assert (receiver.calls[0].path, Channel.objects.get().shared) == ("/SECRET", False)
    assert "Delivered" in editor(f"alerts/channels/{channel.pk}/").text


def test_a_guest_cannot_change_the_teams_channel_or_its_other_projects(
    editor, project, team, make_channel, make_project
):
    channel, other, guest = make_channel(project=None, team=team), make_project(), client_as(project, Role.EDITOR)
    assert [editor(f"alerts/channels/{channel.pk}/{path}/", {}, guest).status_code for path in ("edit", "delete")] == [
        403,
        403,
    ]
    editor("alerts/presets/", {"preset": "lcp:team"}, guest)
    assert (project.rules.count(), other.rules.count()) == (1, 0)
    editor("alerts/presets/", {"preset": "lcp:team"})
    assert (project.rules.count(), other.rules.count()) == (1, 1)


def test_a_monitors_headers_are_kept_until_they_are_removed(editor, project):
    editor("uptime/new/", MONITOR | {"url": "http://u:SECRET@a.test/", "headers": "X-Key: SECRET\n"})
    path = f"uptime/{project.monitors.get().pk}/edit/"
    assert "SECRET" not in editor(path).text + editor(path.removesuffix("edit/")).text + editor("uptime/").text
    editor(path, MONITOR | {"url": "http://u:…@a.test/", "name": "New"})
    assert project.monitors.values_list("name", "url", "headers").get() == (
        "New",
        "http://u:SECRET@a.test/",
        {"X-Key": "SECRET"},
    )
    assert "give this again" in editor(path, MONITOR | {"url": "http://b.test/"}).text
    editor(path, MONITOR | {"url": "http://b.test/", "headers": "", "forget": "on"})
    assert project.monitors.get().headers == {}


def test_a_monitor_is_muted_paused_and_deleted(editor, make_monitor, project):
    path = f"uptime/{make_monitor().pk}/"
    for asked, badge in (
        ("mute-hour", "No data · muted"),
        ("pause", "Paused · muted"),
        ("unmute", "Paused<"),
        ("resume", "No data<"),
    ):
        editor(f"{path}control/", {"do": asked})
        assert badge in editor(path).text
    editor(f"{path}control/", {"do": "delete"})
    assert not project.monitors.exists()


def test_maintenance_is_typed_in_the_projects_time(editor, project, make_monitor):
    project.timezone = "Asia/Kolkata"
    project.save()
    window = {"title": "Move", "starts_at": "2030-01-01T10:00", "ends_at": "2030-01-01T11:00", "repeat": "never"}
    assert "at least one" in editor("uptime/maintenance/new/", window).text
    editor("uptime/maintenance/new/", window | {"monitors": [make_monitor().pk]})
    assert project.maintenance.get().starts_at.isoformat() == "2030-01-01T04:30:00+00:00"


def test_a_logo_must_be_an_image_and_can_run_no_script(editor, client):
    page = {"title": "Acme", "slug": "acme", "published": "on"}
    assert (
        "must be a PNG" in editor("status-pages/new/", page | {"new_logo": SimpleUploadedFile("a.png", b"<html>")}).text
    )
    editor(
        "status-pages/new/",
        page | {"new_logo": SimpleUploadedFile("a", b"<?xml version='1.0'?>\n<svg><script/></svg>")},
    )
    logo = client.get("/status/acme/logo")
    assert (logo["Content-Type"], "sandbox" in logo["Content-Security-Policy"]) == ("image/svg+xml", True)


def test_an_incident_is_written_updated_and_removed(editor, project, client):
    def shown():
        return [
            (one["name"], one["status"]) for one in client.get("/status/acme/api/v2/incidents.json").json()["incidents"]
        ]

    page, notice = project.status_pages.create(slug="acme", title="Acme"), {"title": "Mail", "impact": "minor"}
    editor(f"status-pages/{page.pk}/incidents/new/", notice | {"status": "investigating", "body": "Late."})
    path = f"status-pages/{page.pk}/incidents/{page.notices.get().pk}/"
    assert shown() == [("Mail", "investigating")]
    assert "Tell your readers" in editor(path, notice | {"status": "resolved"}).text
    editor(path, notice | {"status": "resolved", "body": "Fixed."})
    assert shown() == [("Mail", "resolved")]
    editor(f"{path}remove/", {})
    assert shown() == []
