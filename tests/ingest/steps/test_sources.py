import pytest

from tests.support.intake import hit_of


def source(query="", referrer=None, **fields):
    return hit_of(f"/?{query}", referrer=referrer, **fields).source


@pytest.mark.parametrize(
    ("query", "referrer", "name", "channel"),
    [
        ("", None, "Direct", "Direct"),
        ("", "not a url", "Direct", "Direct"),
        ("", "https://www.example.com/a", "Direct", "Direct"),
        ("", "https://www.Blog.example.org/post", "blog.example.org", "Referral"),
        ("", "https://www.google.co.uk/", "Google", "Organic Search"),
        ("", "https://docs.google.com/", "docs.google.com", "Referral"),
        ("", "https://google.com.evil.test/", "google.com.evil.test", "Referral"),
        ("", "android-app://com.google.android.gm/", "Gmail", "Email"),
        ("", "android-app://com.unknown.app", "com.unknown.app", "Referral"),
        ("", "https://gemini.google.com/", "Gemini", "AI Assistants"),
        ("", "https://m.youtube.com/", "YouTube", "Organic Video"),
        ("fbclid=1", "https://l.facebook.com/", "Facebook", "Organic Social"),
        ("utm_source=chatgpt.com", None, "ChatGPT", "AI Assistants"),
        ("utm_source=News", None, "news", "Referral"),
        ("UTM_SOURCE=news+", None, "news", "Referral"),
        ("ref=b&utm_source=a", "https://www.bing.com/", "a", "Referral"),
        ("utm_source=&ref=b", "https://www.bing.com/", "b", "Referral"),
        ("utm_source=Newsletter", None, "newsletter", "Email"),
        ("utm_source=crm&utm_medium=E-Mail", None, "crm", "Email"),
        ("utm_source=google&utm_medium=CPC", None, "Google", "Paid Search"),
        ("utm_source=fb&utm_medium=cpc", None, "Facebook", "Paid Social"),
        ("utm_source=forum&utm_medium=paid_social", None, "forum", "Paid Social"),
        ("utm_source=forum&utm_medium=unpaid-social", None, "forum", "Organic Social"),
        ("utm_source=podcast&utm_medium=paid", None, "podcast", "Paid Other"),
        ("utm_source=google&utm_medium=display", None, "Google", "Display"),
        ("gclid=1", "https://www.google.com/", "Google", "Paid Search"),
        ("gclid=1", "https://www.youtube.com/", "YouTube", "Paid Video"),
        ("msclkid=1", None, "Direct", "Paid Search"),
    ],
)
def test_source_and_channel(query, referrer, name, channel):
    assert source(query, referrer)[:2] == (name, channel)


def test_tags_are_decoded_and_otherwise_as_typed():
    stored = source("utm_source=News&utm_medium=a%2Bb&utm_campaign=Spring+Sale%20%C3%A9&utm_term=50%&utm_content=%2520")
    assert stored[3:] == ("News", "a+b", "Spring Sale é", "50%", "%20")


def test_a_long_tag_is_cut_between_characters():
    assert source("utm_campaign=" + "%F0%9F%98%80" * 5000 + "&utm_source=a")[3:6] == ("a", "", "😀" * 255)


def test_a_referrer_is_host_and_path():
    assert source("", "https://u:p@Blog.example.org/caf%C3%A9/?id=7#top").referrer == "blog.example.org/café"
    assert source("", "https://shop.example.com/cart").referrer == ""


def test_a_click_id_is_never_stored():
    assert "Cj0KCQ" not in repr(hit_of("/?gclid=Cj0KCQ", referrer="https://a.test/?gclid=Cj0KCQ"))


def test_tags_after_a_hash_route_count():
    assert hit_of("/#/pricing?utm_source=a", hash=True).source.source == "a"


def test_campaign_tags_can_be_turned_off():
    settings = {"privacy_choices": {"campaign_tags": False}}
    stored = source("utm_source=a&utm_campaign=b&ref=c", "https://bing.com/", settings=settings)
    assert stored == ("Bing", "Organic Search", "bing.com/", "", "", "", "", "")
