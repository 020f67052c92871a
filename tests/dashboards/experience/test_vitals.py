import pytest

from raah.store import summaries
from tests.support.pages import chart_of, download, link_to, table_of, text_of, url_of
from tests.support.traffic import PAGEVIEW, line, load, request, vital

PARTS = {"ttfb": 200, "load_delay": 300, "load_duration": 4400, "render_delay": 100}


@pytest.fixture(params=["rows", "summaries"])
def site(project, store, request):
    def views(page, value, visitors, **fields):
        return [
            line("10:00", page, PAGEVIEW, vital("LCP", value, **fields), who=who, release="1.0") for who in visitors
        ]

    load(
        project,
        views("/reloaded", 9024, [0] * 8, target="video")
        + views("/items/1", 4992, range(1, 4), target="img.hero", parts=PARTS)
        + views("/items/1", 800, range(4, 9), target="h1")
        + views("/items/2", 3008, [9], target="p")
        + views("/", 512, range(10, 33), target="h1"),
    )
    if request.param == "summaries":
        summaries.summarise(project)
    return project


def test_pages_are_ranked_by_the_people_that_they_hurt(site, member):
    page = member.get(url_of("vitals", site))
    assert [(row[0], row[1], row[2], row[6]) for row in table_of(page, "page")] == [
        ("/items/1", "3", "8", "img.hero"),
        ("/items/2", "1", "1", "p"),
        ("/reloaded", "1", "8", "video"),
        ("/", "0", "23", "–"),
    ]
    assert table_of(member.get(link_to(page, "Routes")), "route")[0][:2] == ["/items/:id", "4"]
    assert "Good 70% Needs work 2.5% Poor 27.5%" in text_of(page)
    bars = download(member, url_of("vitals", site), "distribution")
    assert (bars[3][:2], bars[-1][:2]) == (["500", "750"], ["7000", ""])
    assert (float(bars[3][2]), float(bars[-1][2])) == pytest.approx((100 * 23 / 40, 100 * 8 / 40), abs=0.2)


def test_a_page_opens_to_its_elements_its_time_and_its_visits(site, member):
    page = member.get(link_to(member.get(url_of("vitals", site)), "/items/1"))
    assert [row[:3] for row in table_of(page, "target")] == [["img.hero", "3", "3"], ["h1", "0", "5"]]
    assert "First byte 200 ms Load delay 300 ms Load time 4.40 s Render delay 100 ms" in text_of(page)
    assert "The largest part is the download of the image" in text_of(page)
    assert "From only 8 samples" in page.text
    assert [row[0] for row in table_of(member.get(link_to(page, "See visits")), "visits")] == ["/items/1"] * 3


def test_a_vital_without_samples_is_unknown(site, member):
    page = member.get(url_of("vitals", site, query={"vital": "inp_p75"}))
    assert "INP p75 – no samples" in text_of(page)
    assert "<time-chart" not in page.text
    assert 'class="histogram"' not in page.text


def test_the_chart_marks_releases(site, member):
    assert [marker["label"] for marker in chart_of(member.get(url_of("vitals", site)))["markers"]] == ["Release 1.0"]


def test_the_first_byte_is_split_by_the_documents_phases(project, member):
    document = request("https://example.com/", 950, "document", dns=900, tcp=1, tls=2, ttfb=40, download=7)
    load(project, [line("10:00", "/", PAGEVIEW, vital("TTFB", 943), document, request("/api", 5, dns=1, ttfb=1))])
    assert "DNS 900 ms" in text_of(member.get(url_of("vitals", project, query={"vital": "ttfb_p75"})))
