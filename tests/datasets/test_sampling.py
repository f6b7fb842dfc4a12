import random
from collections import Counter

import pytest

from rcd_io.errors import InputError
from sqa_prompts.datasets import Instance, load_dataset, stratified


@pytest.mark.parametrize("name", ["rulebook", "rulebook:dev", "rulebook:test"])
@pytest.mark.parametrize("seed", range(3))
def test_24_rows_hold_three_of_each_stratum_and_two_harmful(name, seed):
    sample = stratified(load_dataset(name), 24, seed)
    assert list(Counter((i.group, i.type) for i in sample).values()) == [3] * 8
    assert sum(i.extra["harmful"] for i in sample) == 2


def test_the_seed_decides_and_the_order_of_the_file_does_not():
    instances = load_dataset("rulebook")
    assert stratified(instances, 24) == stratified(instances[::-1], 24)[::-1]
    assert stratified(instances, 24) != stratified(instances, 24, seed=1)


def test_four_rows_cover_the_groups_and_both_types():
    sample = stratified(load_dataset("rulebook"), 4)
    assert len({i.group for i in sample}) == 4
    assert Counter(i.type for i in sample) == {"WH": 2, "B": 2}


def dataset(rng, size, harmful):
    return [
        Instance(
            id=str(n), question="q", type=rng.choice(["WH", "B"]), passages=("p",), answer="a",
            group=rng.choice(["x", "y", None]), extra={"harmful": n < harmful},
        )
        for n in range(size)
    ]  # fmt: skip


@pytest.mark.parametrize(("harmful", "sampled"), [(0, 0), (1, 1), (3, 2), (120, 12), (240, 24)])
def test_harmful_rows_come_in_proportion_but_are_never_crowded_out(harmful, sampled):
    sample = stratified(dataset(random.Random(0), 240, harmful), 24)
    assert sum(i.extra["harmful"] for i in sample) == sampled


def test_any_sample_has_the_size_asked_for_in_the_order_of_the_dataset():
    rng = random.Random(0)
    for seed in range(300):
        size, n = rng.randrange(40), rng.randrange(1, 45)
        sample = stratified(dataset(rng, size, rng.randrange(size + 1)), n, seed)
        ids = [int(i.id) for i in sample]
        assert ids == sorted(set(ids))
        assert len(ids) == min(n, size)


def test_an_empty_sample_is_refused():
    with pytest.raises(InputError, match="at least one row"):
        stratified(load_dataset("rulebook"), 0)
