"""Arrays of tuples are slow to gather and sort in ClickHouse, so each item is one number. These write SQL for them.

item      from the highest bits to the lowest
step      time (43), view (8), page (13)
mark      time (43), view (8), suspect (12), bad (1)
reading   ms in use, LCP band (2), view (8)
tally     stratum (41), suspect (8), onset (6), stay (6), sees blocking (1), converted (1)
"""

FOREVER = 1 << 43
PAGES, READINGS = 1 << 13, 1 << 10

# A moment is a time into a step, on a scale of three to each doubling. All but the first of these lie outside it.
FIRST_MOMENT, ALREADY, LATER, NEVER = 1, 0, 62, 63
MOMENTS = 64


def packed(time: str, view: str, detail: str) -> str:
    """A step or a mark."""
    return f"toUInt64(bitShiftLeft(toUInt64({time}), 21) + toUInt64({view}) * {PAGES} + {detail})"


def time_of(item: str) -> str:
    return f"toInt64(bitShiftRight({item}, 21))"


def view_of(item: str) -> str:
    return f"bitAnd(bitShiftRight({item}, 13), 255)"


def suspect_of(mark: str) -> str:
    return f"bitAnd(bitShiftRight({mark}, 1), 4095)"


def moment(ms: str) -> str:
    return f"toUInt8(least({FIRST_MOMENT} + 3 * log2(1 + greatest({ms}, 0) / 250), {LATER - 1}))"


def tally_key(stratum: str, suspect: str | int, onset: str | int, stay: str | int) -> str:
    """A tally without its two flags."""
    return f"toUInt64(toUInt64({stratum}) * {1 << 22} + toUInt64({suspect}) * {1 << 14} + {onset} * 256 + {stay} * 4)"
