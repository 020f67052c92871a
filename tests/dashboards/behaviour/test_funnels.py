from tests.support.pages import download, link_to, table_of, text_of, url_of
from tests.support.traffic import IPHONE, PAGEVIEW, custom, error, line, load, vital


def test_a_funnel_is_saved_shown_split_and_downloaded(member, project):
    load(project, [
        line("10:00", "/shop/a", PAGEVIEW, vital("LCP", 1000)), line("10:01", "/pay", PAGEVIEW, custom("Buy")),
        line("10:00", "/shop/b", PAGEVIEW, vital("LCP", 4096), error("x"), agent=IPHONE),
    ])  # fmt: skip
    assert "No funnels yet" in text_of(member.get(url_of("funnels", project)))
    url = member.post(url_of("funnel_create", project), {"name": "Checkout", "step1": "/shop/*", "step3": "Buy"})[
        "Location"
    ]
    page = member.get(url)
    assert "Went on 50% 1 1.00 s (good) – – 0% 0% Left 50% 1 4.10 s (poor) – – 0% 100%" in text_of(page)
    assert table_of(page, "split") == [["Desktop", "1", "1", "100%"], ["Mobile", "1", "0", "0%"]]
    assert table_of(member.get(link_to(page, "Source")), "split") == [["Direct", "2", "1", "50%"]]
    assert [row[1:5] for row in download(member, url, "steps")[1:]] == [
        ["/shop/*", "Reached", "2", ""],
        ["/shop/*", "Went on", "1", "1000.0"],
        ["/shop/*", "Left", "1", "4096.0"],
        ["Buy", "Reached", "1", ""],
    ]
    by_page = member.get(url_of("funnels", project, ["page", "is", ["/shop/a"]]))
    assert table_of(by_page, "split") == [["Desktop", "1", "1", "100%"]]


def test_editing_keeps_the_steps_as_they_were(member, project):
    member.post(url_of("funnel_create", project), {"name": "A", "step1": "/a%2520b", "step2": "event:/odd"})
    funnel = project.funnels.get()
    assert funnel.steps == [["page", "is", ["/a%20b"]], ["event", "is", ["/odd"]]]
    url = url_of("funnel_edit", project, pk=funnel.pk)
    form = member.get(url).context["form"]
    member.post(url, {field.name: field.value() for field in form} | {"name": "B"})
    assert list(project.funnels.values_list("name", "steps")) == [("B", funnel.steps)]
    assert "at least 2 steps" in text_of(member.post(url, {"name": "B", "step1": "/"}))
    assert "0 visits" in text_of(member.get(url_of("funnels", project)))
