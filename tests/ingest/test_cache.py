import tracemalloc

import pytest

from ingest.cache import Cache
from ingest.rate import BURST, MAX_ADDRESSES, RateLimit


@pytest.mark.parametrize("length", [1, 1000, 100_000])
def test_a_cache_stays_within_its_budget(length):
    cache = Cache(lambda key: (key[1].upper(), (key[1] + "x",)), megabytes=0.5)
    tracemalloc.start()
    for number in range(min(5000, 10_000_000 // length)):
        assert cache[None, f"{number}" + "😀" * length][0].startswith(str(number))
        assert tracemalloc.get_traced_memory()[0] < 0.6 * 2**20
    tracemalloc.stop()


def test_what_is_in_use_outlasts_a_flood():
    computed = []
    cache = Cache(lambda key: computed.append(key) or key, megabytes=0.05)
    for number in range(5000):
        assert (cache["often"], cache[str(number)]) == ("often", str(number))
    assert computed.count("often") == 1


def test_a_flood_of_addresses_frees_no_heavy_sender():
    limit = RateLimit()
    assert [limit.allows(0, 1000) for _ in range(BURST + 1)].count(False) == 1
    assert all(limit.allows(address, 1000) for address in range(1, 2 * MAX_ADDRESSES))
    assert not limit.allows(0, 1000)
    assert len(limit._empty_at) <= MAX_ADDRESSES
