"""Short texts that senders choose."""

import re

from ingest.cache import Cache
from ingest.steps.emails import scrub_emails

MAX_RELEASE = 100
_LANGUAGE = re.compile(r"\s*([A-Za-z]{2,3})(?![A-Za-z0-9@%.])")


def clean(text: str | None, limit: int) -> str:
    """Text as it may be stored. It is scrubbed before it is cut, since half an address would not be recognised."""
    return scrub_emails(text)[:limit] if text else ""


def _primary_language(tag: str) -> str:
    match = _LANGUAGE.match(tag)
    return match[1].lower() if match else ""


releases: Cache[str, str] = Cache(lambda release: clean(release.strip(), MAX_RELEASE), megabytes=0.25)
languages = Cache(_primary_language, megabytes=0.25)
