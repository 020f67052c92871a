"""Changes that keep an input's outer format whole, so that most of them reach the code behind it."""

import json
import re

TEXTS = [
    *("", " ", "\0", "\n", "\r", "\ud800", "İ", "ß", "²", "٣", "\u2028", "\x85", "😀", "℀", "\\", '"', "'", "*", "#", "?"),
    *("%", "%00", "%25", "%40", "%ED%A0%80", "@", "a@b.cc", "://", "//[", "[::1]", "xn--", "..", "/", ":1:2", "=", ","),
    *("nan", "inf", "-0", "1e99", "9E+99", "9" * 15, "9" * 30, "0001-01-01", "9999-12-31", "2148-12-31", "2000-01-01"),
    *("T24:00:00", "T23:59:60Z", "+23:59", "-23:59", "1971-01-01T00:00:00+23:59", "2099-12-31T23:59:59-23:59"),
]  # fmt: skip
NUMBERS = [-1, 0, -0.0, 0.5, 1e-320, 100, 101, 999, 2**31 - 1, 2**31, 2**32 - 1, 2**32 - 0.5, 2**32, 1e12 - 1, 2**63, 2**64, 1e299, 10**400, float("nan"), float("inf")]  # fmt: skip
_CELL = re.compile(rb'[^,\n"&=]*')


def mutate(data, rng, mutate_bytes):
    """`mutate_bytes` is the fuzzer's own, which knows the constants that the code compares with."""
    if rng.random() < 0.25:
        return mutate_bytes(data, len(data) + 64)

    def text(old):
        at, new = rng.randint(0, len(old)), rng.choice(TEXTS)
        changed = mutate_bytes(old.encode(errors="replace"), len(old) * 4 + 32).decode(errors="replace")
        return rng.choice([changed, changed, old[:at] + new + old[at:], old[:at] + new, new])

    def value(old):
        if isinstance(old, str) and rng.random() < 0.8:
            return text(old)
        return rng.choice([*NUMBERS, None, True, [], {}, [old], [old, old], {rng.choice(TEXTS): old}, text(str(old))])

    return _change(data, rng, value, text)


def stretched(data, rng):
    """The input twice, with a short run of it repeated to 8 kB and to 64 kB."""
    seed = rng.random()

    def to(size):
        def text(old):
            old = old if isinstance(old, str) else "0"
            at = rng.randint(0, len(old))
            run = rng.choice([old[at : at + rng.choice([1, 1, 2, 3, 6, 20])], rng.choice(TEXTS)]) or "a"
            return old[:at] + run * (size // len(json.dumps(run)[1:-1])) + old[at:]

        rng.seed(seed)
        return _change(data, rng, text, text)

    return to(8000), to(64_000)


def _change(data, rng, value, text):
    """Changes one value of a JSON input, or else one cell or all of a text."""
    try:
        root = [json.loads(data)]
        holder, key = rng.choice(list(_places(root)))
        holder[key] = value(holder[key])
        return json.dumps(root[0]).encode()
    except (ValueError, RecursionError):
        start, end = (
            rng.choice([cell.span() for cell in _CELL.finditer(data)]) if rng.random() < 0.7 else (0, len(data))
        )
        return data[:start] + text(data[start:end].decode(errors="replace")).encode(errors="replace") + data[end:]


def _places(holder):
    for key in range(len(holder)) if isinstance(holder, list) else holder:
        yield holder, key
        if isinstance(holder[key], list | dict):
            yield from _places(holder[key])
