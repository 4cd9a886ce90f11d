"""The generated shop."""

import hashlib

import basketry as bk
import pytest
from basketry import shop


def test_a_seed_decides_the_baskets():
    first = bk.sample(20_000, seed=3).to_frame()

    assert first.equals(bk.sample(20_000, seed=3).to_frame())
    assert not first.equals(bk.sample(20_000, seed=4).to_frame())


@pytest.mark.parametrize("size", [0, 1, 8193])
def test_there_are_as_many_baskets_as_asked_for(size):
    assert len(bk.sample(size)) == size


@pytest.mark.parametrize("seed", [1, 2])
def test_cosine_finds_what_was_planted_and_nothing_else(seed):
    found = bk.correlated_itemsets(bk.sample(50_000, seed=seed), min_cosine=0.55)["items"].to_list()
    planted = [sorted(items) for items in (*shop.BUNDLES, *shop.RARE_COMPANIONS)]

    assert all(items in found for items in planted)
    assert all(any(set(items) <= set(bundle) for bundle in planted) for items in found)


def test_the_default_baskets_are_those_of_the_first_release():
    rows = str(bk.sample().to_frame().rows())

    assert hashlib.md5(rows.encode()).hexdigest() == "13343dff8af5f5acac038dd8e43085d3"
