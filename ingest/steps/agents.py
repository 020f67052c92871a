"""What a user agent says: a bot, or a person's device."""

import re
from hashlib import blake2b
from typing import NamedTuple

import crawleruseragents
import user_agents

from ingest.cache import Cache
from ingest.hit import Device

MAX_LENGTH = 512  # of what is parsed; the parsers' time grows faster than the length

# A phone's model may look like a bot's name (CUBOT, M BOT TAB, Fever), and tells nothing that is kept.
_ANDROID_MODEL = re.compile(r"(\(Linux; (?:\w+; )?Android [\d.]+); (?:[a-z]{2}[-_]\w\w; )?(?:[^();]|\([^()]*\))+")
# Browsers inside apps, whose names the list of crawlers holds for those apps' link previews.
_IN_APP = re.compile(r"MetaIAB Facebook|Sogou(?:Mobile|MSE|Search)\w*|\b(?:Viber|WhatsApp)\b(?=.)")
_APP_DETAILS = re.compile(r"(Instagram [\d.]+) .*|(\[FB[^\]]*?FBAV/[\d.]+;).*")
_AUTOMATION = re.compile(r"Headless|Cypress|Playwright|Puppeteer|Selenium|jsdom|HappyDOM|Lighthouse|^(?:node|undici)$")
_BROWSER_BUILD = re.compile(r"^Mobile | (?:Mobile|iOS|WebView|UI/WKWebView)\b")
_NAMES = {"Other": "", "Mac OS X": "macOS", "Chrome OS": "ChromeOS", "IE": "Internet Explorer"}
_LINUX = frozenset(("Ubuntu", "Kubuntu", "Debian", "Fedora", "Red Hat", "CentOS", "Linux Mint", "Arch Linux", "Gentoo"))


class Agent(NamedTuple):
    digest: bytes  # stands for the whole user agent in a visitor's hash
    device: Device
    touch_device: Device  # the device, if it has a touch screen


def _agent(user_agent: str) -> Agent | None:
    """None for a bot."""
    text = _ANDROID_MODEL.sub(r"\1; K", user_agent[:MAX_LENGTH].strip(), count=1)
    device = _devices[_APP_DETAILS.sub(r"\1\2", text)]
    if not device:
        return None
    # An iPad asks for desktop pages, as a Mac, and no Mac has a touch screen.
    touch_device = device._replace(device="Tablet", os="iOS") if device.os == "macOS" else device
    return Agent(blake2b(user_agent.encode(errors="replace"), digest_size=16).digest(), device, touch_device)


def _device(text: str) -> Device | tuple[()]:
    """Empty for a bot."""
    unbranded = _IN_APP.sub("", text) if text.startswith("Mozilla/") and "Mobile" in text else text
    if not text or _AUTOMATION.search(text) or crawleruseragents.is_crawler(unbranded):
        return ()
    parsed = user_agents.parse(text)
    if parsed.is_bot and unbranded == text:
        return ()
    is_tablet = parsed.is_tablet or "; Tablet;" in text
    kind = "Tablet" if is_tablet else "Mobile" if parsed.is_mobile else "Desktop" if parsed.is_pc else ""
    browser = _BROWSER_BUILD.sub("", parsed.browser.family)[:50]
    system = parsed.os.family[:50]
    return Device(
        kind,
        _NAMES.get(browser, browser),
        str(parsed.browser.version[0])[:10] if parsed.browser.version else "",
        "Linux" if system in _LINUX else _NAMES.get(system, system),
    )


_devices = Cache(_device, megabytes=2)
agents = Cache(_agent, megabytes=5)
