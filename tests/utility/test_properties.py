"""The miner agrees with the definition."""

import random

import basketry as bk
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.utility import twins

pytestmark = pytest.mark.filterwarnings("ignore::basketry.errors.BasketryWarning")

ITEMS = st.sampled_from("abcdefg")
ROWS = st.lists(st.dictionaries(ITEMS, st.integers(-4, 6), min_size=1), min_size=1, max_size=12)
OPTIONS = st.fixed_dictionaries(
    {"kind": st.sampled_from(["all", "closed"]), "min_utility": st.integers(-10, 25)},
    optional={
        "top": st.integers(1, 12),
        "min_count": st.integers(1, 3),
        "min_size": st.integers(1, 3),
        "max_size": st.integers(3, 5),
        "containing": st.lists(ITEMS, max_size=2),
        "excluding": st.lists(ITEMS, max_size=2),
    },
)


def assert_agrees(rows, baskets, **options):
    found = bk.high_utility_itemsets(baskets, **options).select("items", "utility", "count").rows()
    expected = twins.high_utility_itemsets(rows, **options)

    assert found == expected if "top" in options else sorted(found) == sorted(expected), options


def random_rows(seed, baskets, items, longest):
    """Baskets that repeat and overlap. The seed decides the signs of values, and their ties."""
    rng = random.Random(seed)
    low, high = [(1, 1), (0, 2), (1, 50), (-20, 30), (-2, 2), (-9, 3)][seed % 6]
    weights = [1 / (1 + item) ** rng.choice([0, 1]) for item in range(items)]
    kinds = [
        set(rng.choices(range(items), weights, k=rng.randint(1, 3 * longest)))
        for _ in range(baskets)
    ]
    chosen = (sorted(rng.choice(kinds))[:longest] for _ in range(baskets))
    return [{item: rng.randint(low, high) for item in row} for row in chosen]


@settings(max_examples=250)
@given(ROWS, OPTIONS)
def test_small_baskets_match_the_definition(rows, options):
    assert_agrees(rows, twins.with_values(rows), **options)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("baskets", "items", "longest"),
    [(12, 14, 12), (2, 13, 13), (150, 120, 6)],
    ids=["dense", "two long baskets", "sparse"],
)
def test_larger_baskets_match_the_definition(seed, baskets, items, longest):
    rows, rng = random_rows(seed, baskets, items, longest), random.Random(seed)
    encoded = twins.with_values(rows)
    utilities = [utility for _, utility, _ in twins.high_utility_itemsets(rows)]
    for kind in ("all", "closed"):
        for rank in (len(utilities) // 200, len(utilities) // 4):
            assert_agrees(rows, encoded, kind=kind, min_utility=utilities[rank])
        for min_size, max_size in ((1, 99), (2, 4), (5, 7)):
            options = {"kind": kind, "min_size": min_size, "max_size": max_size}
            assert_agrees(rows, encoded, top=rng.choice([1, 7, 300]), **options)
            least = utilities[rng.randrange(len(utilities))]
            assert_agrees(rows, encoded, min_utility=least, min_count=rng.randint(1, 2), **options)


@pytest.mark.parametrize("kind", ["all", "closed"])
def test_wide_baskets_match_the_definition(kind):
    rng = random.Random(1)
    shared = [rng.sample(range(3000), 70) for _ in range(2)]
    rows = [rng.sample(range(3000), 3) for _ in range(900)] + shared + [shared[0][:66], shared[0]]
    rows = [{item: rng.randint(-3, 9) for item in row} for row in rows]

    assert_agrees(rows, twins.with_values(rows), kind=kind, min_utility=8, max_size=3)


@given(ROWS, st.lists(st.lists(st.sampled_from("abcdefgh"), max_size=4), min_size=1))
def test_the_utility_of_given_itemsets_matches_the_definition(rows, itemsets):
    expected = [
        sum(row[item] for row in rows if row.keys() >= set(items) for item in set(items))
        for items in itemsets
    ]

    assert twins.with_values(rows).utility(itemsets).to_list() == expected
