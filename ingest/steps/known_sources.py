"""The sites that have a name of their own as a source."""

import re
from typing import NamedTuple

from raah.hosts import parent_domains


class Known(NamedTuple):
    name: str
    kind: str


# For each name: domains (with their subdomains), Android apps, and words that campaigns use besides the name itself.
# `name.*` is that name under any country's ending, and without its subdomains.
_SITES = {
    "search": {
        "Google": "google.* com.google.android.googlequicksearchbox adwords googleads google_ads google-ads"
        " googleadservices.com syndicatedsearch.goog",
        "Bing": "bing.com bingads",
        "DuckDuckGo": "duckduckgo.com ddg",
        "Yahoo": "yahoo.* search.yahoo.com search.yahoo.co.jp",
        "Yandex": "yandex.* ya.ru",
        "Baidu": "baidu.com",
        "Ecosia": "ecosia.org",
        "Brave Search": "search.brave.com",
        "Startpage": "startpage.com",
        "Qwant": "qwant.com",
        "Kagi": "kagi.com",
        "Naver": "search.naver.com",
        "Daum": "search.daum.net",
        "Seznam": "search.seznam.cz",
        "Sogou": "sogou.com",
        "Mojeek": "mojeek.com",
        "AOL": "search.aol.com",
    },
    "social": {
        "Facebook": "facebook.com fb.com fb.me fb com.facebook.katana",
        "Messenger": "messenger.com com.facebook.orca",
        "Instagram": "instagram.com ig com.instagram.android",
        "Threads": "threads.net threads.com",
        "X": "x.com twitter.com t.co twitter com.twitter.android",
        "Bluesky": "bsky.app bsky",
        "Mastodon": "mastodon.social mastodon.online",
        "LinkedIn": "linkedin.com lnkd.in com.linkedin.android",
        "Reddit": "reddit.com redd.it com.reddit.frontpage",
        "Hacker News": "news.ycombinator.com hackernews hn",
        "Lobsters": "lobste.rs",
        "Pinterest": "pinterest.* pinterest.com pin.it com.pinterest",
        "TikTok": "tiktok.com com.zhiliaoapp.musically",
        "Snapchat": "snapchat.com",
        "WhatsApp": "whatsapp.com wa.me com.whatsapp",
        "Telegram": "t.me telegram.org org.telegram.messenger",
        "Discord": "discord.com discordapp.com",
        "Slack": "slack.com com.slack",
        "Quora": "quora.com",
        "VK": "vk.com vk.ru",
        "Weibo": "weibo.com weibo.cn",
        "Xing": "xing.com",
    },
    "video": {
        "YouTube": "youtube.com youtu.be yt com.google.android.youtube",
        "Vimeo": "vimeo.com",
        "Twitch": "twitch.tv",
        "Bilibili": "bilibili.com",
    },
    "email": {
        "Gmail": "mail.google.com com.google.android.gm",
        "Outlook": "outlook.com outlook.live.com outlook.office.com outlook.office365.com com.microsoft.office.outlook",
        "Yahoo Mail": "mail.yahoo.com mail.yahoo.co.jp",
        "Proton Mail": "mail.proton.me ch.protonmail.android",
        "Fastmail": "app.fastmail.com",
        "Zoho Mail": "mail.zoho.com mail.zoho.eu",
        "Mailchimp": "mailchi.mp list-manage.com campaign-archive.com",
    },
    "ai": {
        "ChatGPT": "chatgpt.com chat.openai.com com.openai.chatgpt",
        "Claude": "claude.ai",
        "Perplexity": "perplexity.ai ai.perplexity.app.android",
        "Gemini": "gemini.google.com bard.google.com",
        "Copilot": "copilot.microsoft.com copilot.com",
        "DeepSeek": "chat.deepseek.com",
        "Grok": "grok.com",
        "Le Chat": "chat.mistral.ai",
        "Meta AI": "meta.ai",
        "Poe": "poe.com",
    },
    "other": {
        "GitHub": "github.com",
        "Stack Overflow": "stackoverflow.com",
        "Wikipedia": "wikipedia.org",
        "Product Hunt": "producthunt.com producthunt",
        "Google News": "news.google.com",
    },
}
_KNOWN = {
    alias: Known(name, kind)
    for kind, sites in _SITES.items()
    for name, aliases in sites.items()
    for alias in (name.lower(), *aliases.split())
}
_NATIONAL = re.compile(r"(?:m\.)?([a-z]+)\.(?:com|cat|(?:com?\.)?[a-z]{2})")


def known_source(text: str) -> Known | None:
    """Looks up a host or a campaign's word, given in lower case and without `www.`."""
    if text in _KNOWN:
        return _KNOWN[text]
    for domain in parent_domains(text):
        if "." in domain and domain in _KNOWN:
            return _KNOWN[domain]
    national = _NATIONAL.fullmatch(text)
    return _KNOWN.get(f"{national[1]}.*") if national else None
