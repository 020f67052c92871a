"""What happens to the made-up shop, in days before today: the faults that the dashboard can be asked to find."""

from datetime import UTC, date, datetime, time, timedelta

DOMAIN = "shop.example.com"
DAYS = 60  # the last month, and the one to compare it with

# One network's path to the cart is slow for an afternoon and an evening.
SLOW_ISP, SLOW_ENDPOINT = "Example Net", "/cart"
# One service is slow everywhere, and much slower from far away.
DISTANT_ENDPOINT, DISTANT_COUNTRY = "/recommendations", "AU"
# This release breaks the checkout on Safari and Firefox.
BAD_RELEASE = "2.4.0"
# This script blocks the main thread on some visits, and those people give up more often.
COSTLY_SCRIPT = "https://widget.chatterbox.example/loader.js"

_RELEASES = [(7, "2.4.1"), (16, BAD_RELEASE), (25, "2.3.0"), (40, "2.2.0"), (DAYS, "2.1.0")]
_NEWSLETTERS = (5, 21, 35, 51)


class Story:
    def __init__(self, now: datetime, seed: int = 0) -> None:
        self.now, self.seed = now, seed
        self.incident = (self._at(3, hour=13), self._at(3, hour=23))

    def days(self) -> list[date]:
        return [self.now.date() - timedelta(ago) for ago in range(DAYS)]

    def visits_on(self, day: date) -> int:
        return round((950 - 8 * (self.now.date() - day).days) * (0.78 if day.weekday() >= 5 else 1))

    def newsletter_visits_on(self, day: date) -> int:
        since = [sent - (self.now.date() - day).days for sent in _NEWSLETTERS]
        return sum(360 // 3**days for days in since if 0 <= days < 4)

    def release_at(self, instant: datetime) -> str:
        return next((name for ago, name in _RELEASES if instant >= self._at(ago, hour=10)), _RELEASES[-1][1])

    def _at(self, days_ago: int, hour: int) -> datetime:
        return datetime.combine(self.now.date() - timedelta(days_ago), time(hour), UTC)
