"""Sorts a visit's source into a channel."""

import re

# The parameters that only a click on an ad carries. Facebook's fbclid is on its unpaid links too.
CLICK_IDS = {
    **dict.fromkeys(("gclid", "gbraid", "wbraid", "msclkid", "yclid"), "Paid Search"),
    **dict.fromkeys(("ttclid", "twclid", "li_fat_id", "rdt_cid"), "Paid Social"),
    "dclid": "Display",
}

_PAID_MEDIUM = re.compile(r"(?<![a-z])(?:cp[acilmv]|ppc|sem|ads?|retargeting|remarketing)(?![a-z])|(?<![a-z])paid")
_EMAIL = re.compile(r"(?<![a-z])(?:e[-_ ]?mails?|newsletters?)(?![a-z])")
_PAID = {"search": "Paid Search", "social": "Paid Social", "video": "Paid Video"}
_UNPAID = {
    "search": "Organic Search",
    "social": "Organic Social",
    "video": "Organic Video",
    "email": "Email",
    "ai": "AI Assistants",
}
_BY_MEDIUM = {
    **dict.fromkeys(("display", "banner", "interstitial"), "Display"),
    **dict.fromkeys(("affiliate", "affiliates"), "Affiliates"),
    "sms": "SMS",
    "push": "Push Notifications",
}


def channel_of(source: str, kind: str, medium: str, click_channel: str) -> str:
    """`source` and `medium` are in lower case, and `kind` is that of a known source. Each may be empty."""
    if medium in _BY_MEDIUM:
        return _BY_MEDIUM[medium]
    if click_channel or (medium and _PAID_MEDIUM.search(medium)):
        return _PAID.get(kind) or click_channel or _PAID.get(_kind_named_in(medium), "Paid Other")
    if _EMAIL.search(medium) or ("." not in source and _EMAIL.search(source)):
        return "Email"
    named = "search" if medium == "organic" else _kind_named_in(medium)
    return _UNPAID.get(kind) or _UNPAID.get(named) or ("Referral" if source or medium == "referral" else "Direct")


def _kind_named_in(medium: str) -> str:
    if medium in ("cpc", "ppc", "sem"):
        return "search"
    return next((kind for kind in _PAID if re.search(rf"(?<!re){kind}", medium)), "") if medium else ""
