"""What holds for all negative patterns: limits, advice, labels, bad input and large counts."""

import re
import warnings
from fractions import Fraction

import basketry as bk
import numpy as np
import pandas as pd
import polars as pl
import pytest
from basketry.levelwise.arrays import at_least, quotient
from basketry.shop import DEPARTMENTS

SHOP = bk.sample(3_000)
SHELVES = {item: shelf for shelf, items in DEPARTMENTS.items() for item in items}
SHELVES |= dict.fromkeys(["cola", "diet cola"], "colas")
MINERS = {
    "minimal_rare_itemsets": {},
    "infrequent_itemsets": {"floor_count": 20},
    "negative_correlations": {"alpha": None},
    "exception_rules": {"min_confidence": 0.5, "min_exception_count": 3},
    "negated_itemsets": {"max_size": 2},
    "negative_rules": {},
    "generalized_itemsets": {"taxonomy": SHELVES},
    "generalized_rules": {"taxonomy": SHELVES},
    "taxonomy_negative_itemsets": {"taxonomies": SHELVES, "combine": "max"},
    "taxonomy_negative_rules": {"taxonomies": SHELVES, "combine": "max", "min_interest": 0.02},
}
each_miner = pytest.mark.parametrize("name", MINERS)


def mine(name, data=SHOP, **options):
    return getattr(bk, name)(data, **MINERS[name] | options)


def advised(text):
    return {name: eval(value) for name, value in re.findall(r"(\w+)=([\w.']+?)[,.]?(?: |$)", text)}


@each_miner
def test_max_results_is_exact_and_threads_change_nothing(name):
    found = mine(name, threads=1)
    assert mine(name, threads=4, max_results=found.height).equals(found)
    assert mine(name, min_count=30, max_results=None).equals(found)
    with pytest.raises(bk.TooManyResults, match=f"more than {found.height - 1:,} ") as caught:
        mine(name, max_results=found.height - 1)
    ways = re.findall(r"(\w+=\S+) gives ([\d,]+)", str(caught.value))
    assert ways
    for way, rows in ways:
        assert mine(name, **advised(way)).height == int(rows.replace(",", "")) < found.height


@each_miner
@pytest.mark.parametrize("data", [[], [[]], [["milk"]]], ids=str)
def test_an_empty_result_has_the_usual_columns_and_warns(name, data):
    data = pl.Series(data, dtype=pl.List(pl.String))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = mine(name, data)
    assert found.schema == mine(name).schema
    assert [it.category for it in caught].count(bk.EmptyResultWarning) == found.is_empty()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("negative_rules", {"min_support": 0.5}),
        ("exception_rules", {"min_exception_count": 1_000}),
        ("infrequent_itemsets", {"min_count": 20, "max_size": 1}),
        ("taxonomy_negative_itemsets", {"min_interest": 50}),
    ],
)
def test_the_advice_on_an_empty_result_gives_rows(name, options):
    with pytest.warns(bk.EmptyResultWarning, match="Try") as caught:
        assert mine(name, **options).is_empty()
    changes = advised(str(caught[0].message).partition("Try")[2])
    if "min_count" in changes:
        options = {key: value for key, value in options.items() if key != "min_support"}
    assert mine(name, **options | changes).height


def test_an_unknown_item_gets_a_suggestion():
    with pytest.warns(bk.BasketryWarning, match="negate lists an unknown item"):
        assert bk.negated_itemsets(SHOP, negate=["cola", "Milk"]).height


@each_miner
def test_integer_labels_keep_their_type_and_order(name):
    # Numbers of one to three digits, in the order of the names.
    names = sorted({*SHOP.items["item"], *SHELVES, *SHELVES.values()})
    number = {label: at for at, label in enumerate(names)}
    numbered = pl.element().replace_strict(number, return_dtype=pl.Int16)
    data = SHOP.to_frame()["items"].list.eval(numbered)
    tree = {number[child]: number[parent] for child, parent in SHELVES.items()}

    found = mine(name, data, **{key: tree for key in MINERS[name] if key.startswith("taxonom")})

    expected = mine(name).with_columns(
        pl.selectors.list().list.eval(numbered),
        pl.selectors.string().replace_strict(number, return_dtype=pl.Int16),
    )
    assert found.schema == expected.schema
    assert found.equals(expected)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("negative_rules", {"min_support": 5}, "min_count=5"),
        ("negative_rules", {"min_support": 0.1, "min_count": 2}, "not both"),
        ("negative_rules", {"forms": ["x_y"]}, "x_not_y"),
        ("negative_rules", {"forms": []}, "at least one"),
        ("negative_rules", {"negation": "none"}, "none_of"),
        ("negative_rules", {"max_size": 1}, "at least 2"),
        ("negative_correlations", {"correction": "sidak"}, "holm"),
        ("infrequent_itemsets", {"floor_count": 0}, "at least 1"),
        ("negated_itemsets", {"min_positive": 2}, "no room"),
        ("taxonomy_negative_rules", {"min_interest": 0}, "above 0"),
        ("taxonomy_negative_rules", {"combine": "mean"}, "'min'"),
        ("taxonomy_negative_rules", {"taxonomies": []}, "at least one"),
    ],
)
def test_bad_options_are_named(name, options, message):
    with pytest.raises(ValueError, match=message):
        mine(name, **options)


@pytest.mark.parametrize(
    ("taxonomies", "message"),
    [
        ({"tea": "a", "a": "b", "b": "c", "c": "a"}, "cycle: 'a'"),
        ({"tea": "drink", "x": "x"}, "cycle: 'x'"),
        (pl.DataFrame({"item": ["tea", "tea"], "shelf": ["a", "b"]}), "'tea' has two parents"),
        ({"tea": ["hot", "drink"]}, "maps 'tea' to"),
        ({"tea": "jam"}, "'jam' is both a category and an item"),
        ([{"tea": "food"}, {"jam": "food"}], "'food' is a category of taxonomies 0 and 1"),
        (pl.DataFrame({"item": ["tea"]}), "one per level"),
        ({"tea": 1.5}, "not 1.5"),
        ("shelves.csv", "read_csv"),
    ],
)
def test_a_bad_taxonomy_is_refused_by_name(taxonomies, message):
    with pytest.raises(bk.InputError, match=message):
        bk.taxonomy_negative_itemsets([["tea", "jam"]], taxonomies)


@pytest.mark.parametrize("frame", [pl.DataFrame, pl.LazyFrame, pd.DataFrame])
def test_a_table_may_have_gaps_and_repeats(frame):
    table = frame({"id": [1, 2, 2, 9], "shelf": ["a", None, None, "b"], "hall": ["x"] * 4})
    found = bk.generalized_itemsets([[1], [2], [3]], table, max_size=1)
    assert sorted(found.select(pl.col("items").list.first(), "count").rows()) == [
        *[("1", 1), ("2", 1), ("3", 1)],
        *[("hall=x", 2), ("shelf=a", 1)],
    ]


def test_a_taxonomy_of_other_items_warns():
    with pytest.warns(bk.BasketryWarning, match="lists no item of the baskets"):
        bk.generalized_itemsets([["tea"]], {"TEA": "drink"})


def test_ancestors_are_rejected_during_the_search():
    chain = {node: node + 1 for node in range(1, 300)}
    assert bk.generalized_itemsets([[0, 1]], chain, max_size=None).height == 1 + 2 * 300


def test_the_border_needs_no_list_of_the_frequent_itemsets():
    rows = [list(range(100))] * 2 + [[100], [100]]
    assert bk.minimal_rare_itemsets(rows, min_count=2).height == 100


def test_pairs_too_rare_to_be_significant_are_never_made():
    rows = [[item, -1 - item % 2] for item in range(100_000)]
    assert bk.negative_correlations(rows, min_count=1)["items"].to_list() == [[-2, -1]]


def test_a_join_that_is_too_large_is_refused_before_it_is_made():
    with pytest.raises(bk.TooManyResults, match="takes 5,000,000,000 candidates"):
        bk.negative_rules([[item] for item in range(100_000)], min_count=1)


def test_counts_agree_with_intersections_on_sparse_data():
    rng = np.random.default_rng(0)
    rows = pl.Series((rng.pareto(0.6, (20_000, 4)) % 500).astype(int)).arr.to_list()
    baskets = bk.Baskets(rows)
    rare = bk.minimal_rare_itemsets(baskets, min_count=5)
    mixed = bk.negated_itemsets(baskets, min_count=300, max_negated=2, min_positive=0)
    assert rare["count"].equals(baskets.count(rare["items"]))
    for items, negated, count, _ in mixed.sample(50, seed=0).rows():
        assert bk.mixed_count(baskets, items, negated) == count


def test_arithmetic_is_exact_past_the_precision_of_floats():
    x = np.array([2**31 - 1, 2**31 + 11, 3])
    assert not at_least(lambda x: ((x + 1) * x * x, x**3 + x * x + 1), x).any()
    assert at_least(lambda x: (x * x * x + x * x, (x + 1) * x * x), x).all()
    assert set(quotient(lambda x: (x * x * x, 7 * x * x * x), x)) == {1 / 7}


def test_a_lift_at_the_threshold_passes():
    rows = [["a", "b"]] + [["a"]] * 2 + [["b"]] * 2 + [[]] * 2
    assert bk.negative_correlations(rows, max_lift=7 / 9, alpha=None).height == 1
    with pytest.warns(bk.EmptyResultWarning):
        bk.negative_correlations(rows, max_lift=Fraction(7, 9) - Fraction(1, 10**17), alpha=None)


def test_negated_items_keep_the_ids_and_refuse_a_clash():
    orders = pl.DataFrame({"order": ["x", "x", "y"], "item": [7, 10, 7]})
    added = bk.add_negated_items(bk.Baskets(orders, basket="order", item="item"), 10, prefix="-")
    assert added.to_frame().rows() == [("x", ["10", "7"]), ("y", ["-10", "7"])]
    with pytest.raises(bk.InputError, match="'not tea' is already an item"):
        bk.add_negated_items([["tea"], ["not tea"]], ["tea"])


def test_bounds_refuse_what_they_cannot_use():
    known = bk.frequent_itemsets([[1, 2]], min_count=1)
    assert bk.mixed_count_bounds(known, [], range(3, 23), n=1, min_count=1) == (1, 1, 1)
    with pytest.raises(bk.InputError, match="the limit is 20"):
        bk.mixed_count_bounds(known, [], range(21), n=1, min_count=1)
    with pytest.raises(bk.InputError, match="unlike '1'"):
        bk.mixed_count_bounds(known, ["1"], [2], n=1, min_count=1)
    with pytest.raises(bk.InputError, match="frequent_itemsets"):
        bk.mixed_count_bounds(known.drop("count"), [1], [2], n=1, min_count=1)


def test_rare_itemsets_of_dense_data_are_refused_before_any_is_held(dataset):
    chess = dataset("fimi/chess")
    with pytest.raises(bk.TooManyResults, match="more than 10,000,000 frequent") as caught:
        bk.minimal_rare_itemsets(chess)

    assert bk.minimal_rare_itemsets(chess, **caught.value.suggestions[0]).height


@pytest.mark.parametrize(
    "miner", [bk.negative_rules, bk.minimal_rare_itemsets, bk.top_itemsets_per_item]
)
def test_excluded_items_leave_the_data_and_the_baskets_stay(miner):
    rows = [["a", "x"], ["a", "b"], ["b", "x"], ["c"], ["x"], ["a"]]

    without = miner([[item for item in row if item != "x"] for row in rows])

    assert without.height
    assert miner(rows, excluding="x").equals(without)
