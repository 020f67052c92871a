"""Redacts what looks like a secret in paths, error messages and stacks. Words, slugs, UUIDs and short ids stay."""

import re

TOKEN = "[token]"
UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
MIN_LENGTH = 20

_KNOWN_FORMS = re.compile(
    r"(?<![\w-])(?:eyJ[\w-]{8,}(?:\.[\w-]*){1,4}|[sr]k_(?:live|test)_\w{8,}|gh[pousr]_\w{20,}|xox[a-z]-[\w-]{10,}"
    r"|A[KS]IA[A-Z0-9]{16})"
)
_SECRET_NAME = r"(?:token|secret|passw(?:or)?d|api[_-]?key|session_?id|signature)"
# A quoted value, or a bare one. After a colon that needs a digit, or "Invalid password: too short" would lose a word.
_NAMED = re.compile(
    rf"""({_SECRET_NAME}["']?\s?[:=]\s?["'])[^"'\n]{{4,}}"""
    rf"""|({_SECRET_NAME}(?:=|:\s?(?=[\w-]{{0,40}}\d))|\b(?:bearer|basic)\s(?=[\w.~+/-]{{0,40}}[\d=]))[^\s"'&;,)]{{4,}}""",
    re.IGNORECASE,
)
_RUN = re.compile(rf"[A-Za-z0-9_-]{{{MIN_LENGTH},}}")
_UNBROKEN_RUN = re.compile(rf"[A-Za-z0-9]{{{MIN_LENGTH},}}")
_SCRIPT_SUFFIX = re.compile(r"(?:\.\w{1,20}){0,3}\.[cm]?js\b")
_HEX = re.compile(r"[0-9a-f]+|[0-9A-F]+")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_WORD = re.compile(r"[A-Za-z][a-z]{2,}")
_VOWEL = re.compile(r"[aeiouyAEIOU]")
_URL = re.compile(r"""://[^\s"'<>]+|\?[\w%.\[\]-]{1,100}=[^\s"'<>]*""")
_URL_ENDING = re.compile(r"(?::\d{1,9}){0,2}[).,]{0,4}\Z")
_CREDENTIALS = re.compile(r"^://[^/?#]*@")
_QUERY_START = re.compile(r"[?#]")


def redact_tokens(text: str) -> str:
    if "=" in text or ":" in text or " " in text:
        text = _NAMED.sub(rf"\1\2{TOKEN}", text)
    if len(text) < MIN_LENGTH:
        return text
    return _RUN.sub(_redact_run, _KNOWN_FORMS.sub(TOKEN, text))


def strip_urls(text: str) -> str:
    """Takes the credentials, query and fragment out of each URL in a text, and keeps a stack frame's position."""
    return _URL.sub(_strip_url, text)


def _strip_url(match: re.Match[str]) -> str:
    url = _CREDENTIALS.sub("://", match[0])
    if not (query := _QUERY_START.search(url)):
        return url
    ending = _URL_ENDING.search(url, max(query.end(), len(url) - 24))
    return url[: query.start()] + (ending[0] if ending else "")


def _redact_run(match: re.Match[str]) -> str:
    run = match[0]
    if _SCRIPT_SUFFIX.match(match.string, match.end()):
        return run  # a bundle's hash, which finds its source map
    separators = run.count("-") + run.count("_")
    if separators * 7 <= len(run) and not run.islower() and not run.isupper() and _looks_random(run, separators):
        return TOKEN
    return _UNBROKEN_RUN.sub(lambda part: TOKEN if _is_token(part[0]) else part[0], run)


def _is_token(run: str) -> bool:
    if _HEX.fullmatch(run):
        return len(run) >= 32 and not run.isdecimal()  # any other is a database's id
    if (run.islower() or run.isupper()) and len(run) >= 24 and len(_PIECE.findall(run)) > 4:
        return True
    return _looks_random(run, 0)


def _looks_random(run: str, separators: int) -> bool:
    """Random text keeps switching between capitals, small letters and digits, and little of it can be pronounced."""
    switches = len(_PIECE.findall(run)) - separators - 1
    in_words = sum(len(word) for word in _WORD.findall(run) if _VOWEL.search(word))
    return (
        switches * (3.5 if run.isalpha() else 5) >= len(run) and in_words < 0.6 * len(run) and not re.search(UUID, run)
    )
