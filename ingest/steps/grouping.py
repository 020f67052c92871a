"""One group for one bug, in every browser and every build.

A group's id is a hash of what stays the same: the kind of fault, the file without its build's hash, and the function
unless a minifier named it. Only the top frame counts, since engines disagree on the callers. Ids are stored and owners
attach decisions to them, so any change to what this module returns needs a new VERSION.
"""

import re
from hashlib import blake2b

from ingest.steps.tokens import UUID
from raah.stacks import Frame

VERSION = 1

# The faults that each engine words in its own way: Chromium's, Firefox's and Safari's. A group is the fault's subject.
_WORDINGS = {
    "nullish": (
        r"Cannot (?:read|set) properties of \w+ \((?:reading|setting) '(.*)'\)",
        r"Cannot (?:read|set|destructure) property '(.*?)' (?:of|from) ",
        r"can't access property \"(.*?)\", ",
        r"(?:undefined|null) is not an object \(evaluating '(.*)'\)",
        r"\S+ is (?:undefined|null)$|(?:undefined|null) has no properties|Right side of assignment cannot be destruct",
    ),
    "not a function": (r"(.*?) is not a function(?:$|\. \(In )",),
    "not a constructor": (r".* is not a constructor(?:$| \(evaluating )",),
    "not iterable": (r".* is not iterable|undefined is not a function \(near |Spread syntax requires",),
    "not defined": (r"(\S+) is not defined$", r"Can't find variable: (\S+)"),
    "uninitialized": (r"(?:Cannot|can't) access .* before initialization|Cannot access uninitialized variable",),
    "recursion": (r"Maximum call stack size exceeded|too much recursion",),
    "json": (r"JSON\.parse: |JSON Parse error|.*(?:is not valid JSON|end of JSON input|JSON at position \d)",),
    "url": (r"Failed to construct 'URL'|URL constructor: |.* cannot be parsed as a URL",),
    "date": (r"Invalid time value|[Ii]nvalid [Dd]ate$",),
    "network": (r"(?:Failed to fetch|NetworkError when attempting to fetch resource\.|Load failed)(?: \(\S+\))?$",),
    "import": (r"(?:Failed to fetch|error loading) dynamically imported module|Importing a module script failed",),
}
_FAULTS = [(fault, re.compile(wording)) for fault, wordings in _WORDINGS.items() for wording in wordings]
# The names under which engines throw them; a page's own error class keeps its own message.
_ENGINE_NAMES = ("", "TypeError", "ReferenceError", "RangeError", "SyntaxError", "InternalError")
# Only some engines give these a stack, or its top frame is chance.
_PLACELESS = ("network", "import", "recursion")

_VALUES = re.compile(
    rf"(?<=React error #)(\d+).*|://\S+|\[(?:email|token)\]|{UUID}|\b(?=[a-fA-F]*\d)[0-9a-fA-F]{{6,}}\b|\d+(?:\.\d+)*"
)
_IDENTIFIER = re.compile(r"[\w$]+")
_NO_NAME = re.compile(r".{0,3}|anonymous|eval|(?:global|module|eval) code|on[a-z]+")
_SCRIPT = re.compile(r"([^/.-]*)[^/]*\.(?:[cm]?js|jsx|tsx?|vue|svelte)")
_HASH = re.compile(r".*\d.*|(?=.{8}$)(?:.*[A-Z]){3}.*")


def group_of(name: str, message: str, frames: list[Frame]) -> str:
    """`frames` are those with a URL, the innermost first."""
    fault, subject = _fault(name, message)
    file = function = ""
    if frames and fault not in _PLACELESS:
        file, function = _file(frames[0].url), _function(frames[0].function)
    if fault == "nullish" and function:
        subject = ""  # not every engine names the property, and the function tells enough
    return blake2b("\n".join((str(VERSION), fault, subject, file, function)).encode(), digest_size=8).hexdigest()


def _fault(name: str, message: str) -> tuple[str, str]:
    if name in _ENGINE_NAMES:
        for fault, wording in _FAULTS:
            if match := wording.match(message):
                return fault, _subject(fault, match[1] if match.lastindex else "")
    return name or "Error", _VALUES.sub(lambda value: value[1] or "*", message)


def _subject(fault: str, expression: str) -> str:
    """The last name in an expression. A minifier renames the variables before it, but never a property."""
    expression = expression.partition(" = ")[0]
    names = _IDENTIFIER.findall(expression)
    last = names[-1] if names and not expression.endswith("]") else ""
    if last.isdecimal() or (fault == "not a function" and len(last) <= 2):
        return ""
    return last


def _file(url: str) -> str:
    """`app` for app.3f9a1c.js and app-BxK3_a9Z.js. Empty for a script in a page, or one named by its hash alone."""
    script = _SCRIPT.fullmatch(url.rpartition("/")[2][-200:])
    return script[1] if script and not _HASH.fullmatch(script[1]) else ""


def _function(name: str) -> str:
    """The bare name. Engines differ in what they put before it: `Cart.total`, `init/total`, `get total`."""
    name = name.partition(" [as ")[0]
    if _NO_NAME.fullmatch(name) or name.endswith(("<", ">")):
        return ""
    name = re.split(r"[./ ]", name)[-1]
    return "" if _NO_NAME.fullmatch(name) else name
