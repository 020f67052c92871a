import random

import pytest

from tests.fuzzing.mutation import mutate, stretched
from tests.fuzzing.store import PROJECT
from tests.fuzzing.targets import STORE, TARGETS
from tests.support.intake import hit_of
from tests.support.traffic import custom


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_takes_its_seeds_and_survives_changes_to_them(name, db, store):
    target, seeds = TARGETS[name]
    rng = random.Random(name)
    for seed in seeds:
        assert target(seed)
        target(stretched(seed, rng)[0])
        for _ in range(3):
            target(mutate(seed, rng, lambda data, _: data[: len(data) // 2]))
    assert not STORE.flush()


def test_an_input_whose_rows_are_refused_is_found_among_others(db, store):
    for number in range(5):
        STORE.input, hit = number, hit_of("/", custom("Buy"))
        hit.project, hit.events[0].amount = PROJECT, 1e30 if number == 3 else 1
        STORE.add([hit])
    assert [refused for refused, _ in STORE.flush()] == [3]
