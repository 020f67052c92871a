"""Where a visit came from: the campaign's tags, else `ref`, else the referrer."""

from ingest.cache import Cache
from ingest.hit import Source
from ingest.site import Site
from ingest.steps.channels import CLICK_IDS, channel_of
from ingest.steps.emails import scrub_emails
from ingest.steps.known_sources import known_source
from ingest.steps.labels import clean
from ingest.steps.urls import decode, parse_url, plain_path, stored_path
from raah.hosts import in_domains

MAX_TAG = 255
UTM = ("utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content")
_TAGS = frozenset((*UTM, "ref"))


def _source(key: tuple[Site, str, str | None]) -> Source:
    site, query, referrer_url = key
    tags, click_channel = _read_query(query) if query and site.privacy.campaign_tags else ({}, "")
    host, referrer = _referrer(site, referrer_url) if referrer_url else ("", "")
    tagged = tags.get("utm_source", "").strip() or tags.get("ref", "").strip()
    text = (tagged or host).lower().removeprefix("www.")[:MAX_TAG]
    name, kind = known_source(text) or (text, "")
    channel = channel_of(text, kind, tags.get("utm_medium", "").strip().lower(), click_channel)
    return Source("Direct" if name in ("", "direct") else name, channel, referrer, *[tags.get(tag, "") for tag in UTM])


def _read_query(query: str) -> tuple[dict[str, str], str]:
    """The campaign's tags, and the channel that a click id implies. Every other parameter ends here."""
    tags: dict[str, str] = {}
    click_channel = ""
    for parameter in query.split("&"):
        name, _, value = parameter.partition("=")
        if not value:
            continue
        name = name.lower()
        if name in CLICK_IDS:
            click_channel = click_channel or CLICK_IDS[name]
        elif name in _TAGS and name not in tags:
            # Scrubbed before decoding too, which would split ann+news@example.com at its plus.
            tags[name] = clean(decode(scrub_emails(value).replace("+", " ")), MAX_TAG)
    return tags, click_channel


def _referrer(site: Site, text: str) -> tuple[str, str]:
    url = parse_url(text)
    if url is None or in_domains(url.host, site.domains):
        return "", ""
    return url.host, url.host + stored_path(plain_path(url.path))


sources = Cache(_source, megabytes=6)
