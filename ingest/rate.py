from heapq import nlargest
from operator import itemgetter

PER_SECOND = 100
BURST = 2000
MAX_ADDRESSES = 30_000

_COST_MS = 1000 // PER_SECOND
_CREDIT_MS = BURST * _COST_MS


class RateLimit:
    """A leaky bucket for each address, kept as the instant at which it will be empty."""

    def __init__(self) -> None:
        self._empty_at: dict[int, int] = {}

    def allows(self, address: int, now: int) -> bool:
        empty_at = self._empty_at.get(address, now)
        if empty_at < now or empty_at > now + 2 * _CREDIT_MS:  # the second, if the clock was set back
            empty_at = now
        elif empty_at - now >= _CREDIT_MS:
            return False
        self._empty_at[address] = empty_at + _COST_MS
        if len(self._empty_at) > MAX_ADDRESSES:
            self.forget_idle(now)
        return True

    def forget_idle(self, now: int) -> None:
        busy = [entry for entry in self._empty_at.copy().items() if entry[1] > now]
        self._empty_at = dict(nlargest(MAX_ADDRESSES // 2, busy, key=itemgetter(1)))


rate_limit = RateLimit()
