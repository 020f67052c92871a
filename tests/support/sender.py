import itertools
import time
from collections import Counter
from threading import Event, Thread

from tests.support.server import eventually

VISITORS = 7
_runs = itertools.count()


class Sender:
    """Sends page views of ever new pages to some projects in turn, and remembers which were acknowledged."""

    def __init__(self, *sites):
        self.sites, self.prefix = sites, f"/run{next(_runs)}/"
        self.acknowledged = {site: set() for site in sites}
        self.answers = Counter()
        self._over, self._thread = Event(), Thread(target=self._send)

    def __enter__(self):
        self._thread.start()
        self.wait_for(202)
        return self

    def __exit__(self, *_):
        self._over.set()
        self._thread.join()

    def wait_for(self, status, times=10):
        wanted = self.answers[status] + times
        eventually(lambda: self.answers[status] >= wanted, 60)

    def assert_stored_once(self):
        assert set(self.answers) <= {202, 503}
        for site, acknowledged in self.acknowledged.items():
            rows = site.rows("pageviews", "page", filters=[["page", "contains", [self.prefix]]], limit=10_000)
            stored = {row["page"]: row["pageviews"] for row in rows}
            assert acknowledged <= stored.keys()
            assert set(stored.values()) == {1}
            # A writer that lost track of open visits would start them again.
            visits, visitors, pageviews, per_visit = site.total("visits visitors pageviews views_per_visit")
            assert visits == visitors <= VISITORS
            assert round(per_visit * visits) == pageviews

    def _send(self):
        for number, site in enumerate(itertools.cycle(self.sites)):
            if self._over.is_set():
                return
            page = f"{self.prefix}{number}x"
            status = site.send(page, ip=f"203.0.113.{number % VISITORS + 1}").status_code
            if status == 202:
                self.acknowledged[site].add(page)
            self.answers[status] += 1
            time.sleep(0.02)
