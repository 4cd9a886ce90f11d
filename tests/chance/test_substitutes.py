"""Substitutes: the definition, known figures, and what else keeps items apart."""

import random
from fractions import Fraction

import basketry as bk
import numpy as np
import polars as pl
import pytest
from basketry.shop import SUBSTITUTES
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.chance import twins
from tests.chance.shops import small_shop, with_context
from tests.negative.twins import assert_rows

# Tea and coffee both go with scones, and never with each other.
TEA, COFFEE = ([[drink, "scone"], ["soap", "sponge"]] * 500 for drink in ("tea", "coffee"))
MIXED = [row for at in range(0, 1000, 2) for row in (*TEA[at : at + 2], *COFFEE[at : at + 2])]
BY_DRINK = [at // 2 % 2 for at in range(2000)]


def pairs(table):
    return table.select("item_a", "item_b").rows()


@pytest.mark.filterwarnings("ignore::basketry.EmptyResultWarning")
@settings(max_examples=40)
@given(
    st.integers(0, 2**32),
    st.sampled_from([60, 300, 1_600]),
    st.sets(st.sampled_from(["customer", "time", "store", "till"])),
    st.fixed_dictionaries(
        {
            "min_count": st.sampled_from([1, 20, 60]),
            "max_lift": st.sampled_from([Fraction(4, 5), 1, Fraction(1, 2)]),
            "alpha": st.sampled_from([0.05, 0.7, None]),
            "min_score": st.sampled_from([Fraction(3, 20), Fraction(1, 1000), 0]),
        }
    ),
)
def test_substitutes_match_the_definition(seed, baskets, known, options):
    rows, rng = small_shop(seed, baskets), random.Random(seed)
    choices = {"customer": range(baskets // 8), "time": range(9), "store": "xy", "till": range(200)}
    columns = {name: rng.choices(choices[name], k=baskets) for name in sorted(known)}
    within = sorted(known - {"customer", "time"})
    groupings = [twins.periods(columns.get("time", range(baskets))), *map(columns.get, within)]

    found = bk.substitutes(with_context(rows, **columns), within=within, **options)

    customers = columns.get("customer")
    assert_rows(found, twins.substitutes(rows, customers=customers, groupings=groupings, **options))
    assert found.equals(found.sort(-pl.col("score"), "item_a", "item_b"))


@pytest.mark.parametrize("seed", [0, *range(1000, 1005)])
def test_exactly_the_planted_substitutes_are_found(seed):
    found = bk.substitutes(bk.sample(seed=seed))
    assert set(pairs(found)) == set(SUBSTITUTES)
    for a, b, mediators in found.select("item_a", "item_b", "mediators").rows():
        assert set(mediators[:2]) == set(SUBSTITUTES[a, b][1])


def test_the_substitutes_of_groceries(groceries):
    found = bk.substitutes(groceries).with_columns(pl.selectors.float().round(4))
    assert found.select("item_a", "item_b", "count", "expected_count", "score").rows() == [
        ("UHT-milk", "whole milk", 39, 109.7215, 0.1698)
    ]


@pytest.mark.filterwarnings("ignore::basketry.BasketryWarning")
def test_online_retail_has_one_pair_of_substitutes(invoices):
    assert bk.substitutes(invoices()).height == 1


@pytest.mark.parametrize(
    ("rows", "columns", "within"),
    [
        (TEA + COFFEE, {}, None),
        (MIXED, {"time": BY_DRINK}, None),
        (MIXED, {"customer": BY_DRINK}, None),
        (MIXED, {"store": [None if drink else "north" for drink in BY_DRINK]}, "store"),
        (MIXED, {"till": range(2000)}, pl.col("till") // 2 % 2),
    ],
    ids=["order", "time", "customer", "store", "expression"],
)
def test_items_that_never_met_are_no_substitutes(rows, columns, within):
    assert pairs(bk.substitutes(MIXED)) == [("coffee", "tea")]
    with pytest.warns(bk.EmptyResultWarning, match="No substitutes were found") as caught:
        assert bk.substitutes(with_context(rows, **columns), within=within).is_empty()
    assert "Try" not in str(caught[0].message)


def test_an_item_that_is_asked_for_takes_part_however_rare():
    rows = [*MIXED[:600], *[["cocoa", "scone"]] * 100]
    assert ("cocoa", "tea") not in pairs(bk.substitutes(rows, min_count=101))
    found = bk.substitutes(rows, min_count=101, item="cocoa")
    assert pairs(found) == [("cocoa", "coffee"), ("cocoa", "tea")]
    assert bk.substitutes(rows, min_count=101, item="cocoa", top=1).equals(found.head(1))


def test_the_default_threshold_rises_until_ten_thousand_items_reach_it():
    tea = [[-1, -3], [-2, -3], [-4, -5]] * 60

    def with_others(items):
        alone = pl.Series(np.arange(items).repeat(61)[:, None]).arr.to_list()
        return pl.concat([pl.Series(tea), alone])

    assert pairs(bk.substitutes(with_others(9_995))) == [(-2, -1)]
    with pytest.warns(bk.EmptyResultWarning):
        assert bk.substitutes(with_others(9_996)).is_empty()


def test_within_names_a_column_that_was_not_kept():
    with pytest.raises(bk.InputError, match="keep"):
        bk.substitutes(MIXED, within="store")
