import re

import crawleruseragents
import pytest

from tests.support.intake import hit_of, read
from tests.support.server import CHROME

WEBKIT = "AppleWebKit/605.1.15 (KHTML, like Gecko)"
IPHONE = f"Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) {WEBKIT}"
MAC = f"Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) {WEBKIT} Version/18.6 Safari/605.1.15"


def android(model="K", rest="Mobile Safari/537.36"):
    return f"Mozilla/5.0 (Linux; Android 10; {model}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141.0.0.0 {rest}"


@pytest.mark.parametrize(
    ("agent", "device"),
    [
        (CHROME, "Desktop,Chrome,141,Windows"),
        (f"{CHROME} Edg/140.0.0.0", "Desktop,Edge,140,Windows"),
        (MAC, "Desktop,Safari,18,macOS"),
        ("Mozilla/5.0 (X11; Ubuntu; Linux x86_64; rv:143.0) Gecko/20100101 Firefox/143.0", "Desktop,Firefox,143,Linux"),
        (CHROME.replace("Windows NT 10.0; Win64; x64", "X11; CrOS x86_64 14541.0.0"), "Desktop,Chrome,141,ChromeOS"),
        ("Mozilla/5.0 (Android 15; Mobile; rv:143.0) Gecko/143.0 Firefox/143.0", "Mobile,Firefox,143,Android"),
        ("Mozilla/5.0 (Android 15; Tablet; rv:143.0) Gecko/143.0 Firefox/143.0", "Tablet,Firefox,143,Android"),
        (f"{IPHONE} Version/18.6 Mobile/15E148 Safari/604.1", "Mobile,Safari,18,iOS"),
        (f"{IPHONE} CriOS/141.0.1.2 Mobile/15E148 Safari/604.1", "Mobile,Chrome,141,iOS"),
        (f"{IPHONE} FxiOS/143.0 Mobile/15E148 Safari/605.1.15", "Mobile,Firefox,143,iOS"),
        (
            f"Mozilla/5.0 (iPad; CPU OS 18_6 like Mac OS X) {WEBKIT} CriOS/141.0.1.2 Mobile/15E148",
            "Tablet,Chrome,141,iOS",
        ),
        (android(), "Mobile,Chrome,141,Android"),
        (android(rest="Mobile Safari/537.36 EdgA/140.0.0.0"), "Mobile,Edge,140,Android"),
        (android("CUBOT_P20"), "Mobile,Chrome,141,Android"),
        (android("CUBOT KingKong (2021) Build/QP1A"), "Mobile,Chrome,141,Android"),
        (android("M BOT TAB", "Safari/537.36"), "Tablet,Chrome,141,Android"),
        (android("ViewSonic Fever"), "Mobile,Chrome,141,Android"),
        (f"{IPHONE} Mobile/22G86 Instagram 400.1.0.2 (iPhone15,2; iOS 18_6; en_US)", "Mobile,Instagram,400,iOS"),
        (
            android("K; wv", "Mobile Safari/537.36 Instagram 400.1.0.2 Android (29/10; CUBOT)"),
            "Mobile,Instagram,400,Android",
        ),
        (f"{IPHONE} Mobile/22G86 [FBAN/FBIOS;FBAV/530.0.0.1;FBDV/iPhone15,2]", "Mobile,Facebook,530,iOS"),
        (android("K; wv", "Mobile Safari/537.36 [FB_IAB/FB4A;FBAV/530.0.0.1;]"), "Mobile,Facebook,530,Android"),
        ("ShopBackend/2", ",,,"),
    ],
)
def test_people(agent, device):
    assert ",".join(hit_of(user_agent=agent).device) == device


@pytest.mark.parametrize("app", ["MetaIAB Facebook", "Viber/25.1.0", "[Pinterest/Android]", "SogouMobileBrowser/5.28"])
def test_a_browser_inside_an_app_is_a_person(app):
    assert hit_of(user_agent=android("K; wv", f"Mobile Safari/537.36 {app}")).device.device == "Mobile"


def test_a_mac_with_touch_is_an_ipad():
    assert hit_of(user_agent=MAC, touch=True).device == ("Tablet", "Safari", "18", "iOS")
    assert hit_of(user_agent=CHROME, touch=True).device.device == "Desktop"


@pytest.mark.parametrize(
    "agent",
    [
        "",
        "curl/8.5.0",
        "node",
        "python-requests/2.32",
        "WhatsApp/2.23.20.0",
        CHROME.replace("Chrome/", "HeadlessChrome/"),
        CHROME.replace("Chrome/", "Cypress/15.0.0 Chrome/"),
        android(
            "Nexus 5X Build/MMB29P", "Mobile Safari/537.36 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
        ),
    ],
)
def test_bots(agent):
    assert read(user_agent=agent) == (None, {"bot": 1})


def test_the_listed_crawlers_are_bots():
    listed = [agent for entry in crawleruseragents.CRAWLER_USER_AGENTS_DATA for agent in entry["instances"]]
    assert len(listed) > 1000
    # The list also holds the browsers inside Meta's apps, which people use.
    assert [agent for agent in listed if hit_of(user_agent=agent) and not re.search("MetaIAB|IABMV", agent)] == []


@pytest.mark.parametrize(
    ("tag", "language"), [("de-AT", "de"), ("PT_br", "pt"), ("fil", "fil"), ("english", ""), ("*", "")]
)
def test_a_language_is_its_primary_tag(tag, language):
    assert hit_of(language=tag).language == language
