"""Finds e-mail addresses, percent-encoded or not, in time that grows only with the text's length."""

import re

_ENCODED_LETTER = r"%(?:25)*(?:[46][1-9a-f]|[57][0-9a]|[89a-f][0-9a-f])"
_LETTER = rf"(?:[^\W\d_]|{_ENCODED_LETTER})"
_LABEL = rf"(?:[\w-]|{_ENCODED_LETTER}|%(?:25)*(?:3\d|2d)){{1,200}}"
_DOT = r"(?:\.|%(?:25)*2e)"
# None is a top-level domain, and they keep logo@2x.png and render@app.js:1:2 from being taken for addresses.
_FILE_TYPE = r"(?:[cm]?js|jsx|tsx?|vue|svelte|css|json|html?|png|jpe?g|gif|svg|webp|avif|wasm)\b"
_AT_DOMAIN = re.compile(
    rf"(?:@|%(?:25)*40)(?!\d+\.\d+\.\d)(?:{_LABEL}{_DOT}){{1,10}}(?!{_FILE_TYPE})(?:xn--[a-z0-9]+|{_LETTER}{{2,}})",
    re.IGNORECASE,
)
# The part before the @, written backwards: an escape that is no delimiter, an inner apostrophe, or a plain character.
_LOCAL_BACKWARDS = re.compile(
    r"(?:(?:[57bde]2|\d3|[1-9a-f][46]|[0-9af]5|[0-9a]7|[0-9a-f][89a-f])%|'(?=\w)|(?![0-9a-f]{2}%)[\w.+-])+",
    re.IGNORECASE,
)
_MAX_LOCAL = 256


def scrub_emails(text: str) -> str:
    if "@" not in text and "%" not in text:
        return text
    kept: list[str] = []
    done = 0
    for domain in _AT_DOMAIN.finditer(text):
        at = domain.start()
        if local := _LOCAL_BACKWARDS.match(text[max(done, at - _MAX_LOCAL) : at][::-1]):
            kept += (text[done : at - local.end()], "[email]")
            done = domain.end()
    return "".join(kept) + text[done:] if kept else text
