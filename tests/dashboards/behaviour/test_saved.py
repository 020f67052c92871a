from dashboards.models import Note, Segment
from raah.projects.models import ShareLink
from tests.support.pages import chart_of, link_to, text_of, url_of
from tests.support.traffic import DAY, line, load

MOBILE, BUYERS = ["device", "is", ["Mobile"]], ["did", ["event", "is", ["Buy"]]]


def test_a_segment_is_saved_replaced_applied_and_deleted(member, project):
    for filters in ([MOBILE], [MOBILE, BUYERS]):
        member.post(link_to(member.get(url_of("reports", project, *filters)), "Save as a segment"), {"name": "Phones"})
    segment = project.segments.get()
    applied = text_of(member.get(link_to(member.get(url_of("campaigns", project)), "Phones")))
    assert "Device is Mobile" in applied
    assert "Event is Buy at some point of the visit" in applied
    assert "No segments yet" in text_of(member.post(url_of("segments", project), {"delete": segment.pk}, follow=True))


def test_a_note_is_added_and_deleted_only_through_its_own_site(member, project, make_project):
    member.post(url_of("notes", project), {"day": DAY, "text": "Launch"})
    note = project.notes.get()
    member.post(url_of("notes", make_project()), {"delete": note.pk})
    assert "10 Mar 2026 Launch" in text_of(member.get(url_of("notes", project)))
    member.post(url_of("notes", project), {"delete": note.pk})
    assert not project.notes.exists()


def test_a_share_link_sees_neither_notes_nor_segments(client, project, store):
    load(project, [line("10:00")])
    Note.objects.create(project=project, day=DAY, text="Ours")
    Segment.objects.create(project=project, name="Ours", filters=[MOBILE])
    session = client.session
    session[f"share:{project.public_id}"] = ShareLink.objects.create(project=project, name="Public").token
    session.save()
    page = client.get(url_of("overview", project))
    assert (chart_of(page)["markers"], "Ours" in page.text) == ([], False)
