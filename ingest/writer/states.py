"""What the writer remembers. These are stored for a few days, across upgrades: add fields last, with a default."""

from bisect import bisect_left

from msgspec import Struct, msgpack

from ingest.hit import Page

# With more gaps than this in a view's numbers, the oldest missing requests are given up.
MAX_RUNS = 256

# The values of raah.store.tables.VISIT_COLUMNS
Traits = tuple[str | int, ...]


class Visit(Struct, array_like=True, gc=False):
    start: int
    last: int
    traits: Traits
    entry: tuple[str, str, str]  # the first action's hostname, route and release
    actions: int = 0
    bounced: bool = False


class Visitor(Struct, array_like=True, gc=False, tag=0):
    project: int
    day: int
    visits: list[Visit]
    latest_views: dict[str, int]  # page → the key of its latest view


class Reading(Struct, array_like=True, gc=False):
    seq: int
    value: float
    target: str
    parts: dict[str, float]


class Anchor(Struct, array_like=True, gc=False):
    """Where a view's own row stands."""

    day: int
    time: int
    visit: int  # 0 until its page view is known
    number: int
    page: Page
    release: str
    stray_traits: Traits = ()  # in place of a visit's


class View(Struct, array_like=True, gc=False, tag=1, omit_defaults=True):
    project: int
    opened: int  # when its first request came
    anchor: Anchor | None = None
    # Runs of the seq numbers that have come, as first, last, first, last, ...
    seen: list[int] = []
    version: int = 0
    engaged: int | None = None
    scroll: int | None = None
    vitals: dict[str, Reading] | None = None

    def is_new(self, seq: int) -> bool:
        """Notes a request's number, and says whether this is its first time."""
        seen = self.seen
        if not seen:
            seen += (seq, seq)
            return True
        if seen[-1] == seq - 1:
            seen[-1] = seq
            return True
        at = bisect_left(seen, seq)
        if at % 2 or (at < len(seen) and seen[at] == seq):
            return False
        seen[at:at] = (seq, seq)
        if len(seen) > 2 * MAX_RUNS:
            del seen[1:3]
        return True


State = Visitor | View
encode_state = msgpack.Encoder().encode
decode_state = msgpack.Decoder(State).decode
