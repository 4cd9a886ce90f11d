"""Worked examples, known counts on Groceries, and the planted substitutes."""

import re

import basketry as bk
import polars as pl
import pytest

ROWS = (
    [["chips", "coke"]] * 7
    + [["coke", "nuts"]]
    + [["chips", "pepsi"]] * 4
    + [["nuts", "pepsi"]] * 6
    + [["bread"]] * 2
)
SHELVES = {"coke": "soda", "pepsi": "soda", "chips": "snack", "nuts": "snack"}
ALL_FORMS = ("x_not_y", "not_x_y", "not_x_not_y")


def rows(table, columns, digits=4):
    chosen = table.select(columns.split()).with_columns(pl.selectors.float().round(digits))
    return sorted(chosen.rows())


def test_rare_itemsets():
    assert rows(bk.minimal_rare_itemsets(ROWS, min_support=0.2), "items count") == [
        (["bread"], 2),
        (["chips", "nuts"], 0),
        (["coke", "nuts"], 1),
        (["coke", "pepsi"], 0),
    ]
    assert bk.infrequent_itemsets(ROWS, min_support=0.2).rows() == [(["bread"], 2, 0.1)]


def test_negative_correlations():
    found = bk.negative_correlations(ROWS, min_support=0.2)
    assert rows(found, "items count expected_count p_value p_adjusted", 6) == [
        (["chips", "nuts"], 0, 3.85, 0.000464, 0.002322),
        (["coke", "pepsi"], 0, 4, 0.000357, 0.002143),
    ]


def test_exception_rules():
    found = bk.exception_rules(ROWS, min_support=0.2, min_exception_count=1)
    assert rows(found, " ".join(found.columns)) == [
        (["coke"], ["chips"], "nuts", 0.875, 1, 0.05, 1, 1),
        (["nuts"], ["pepsi"], "coke", 0.8571, 1, 0.05, 1, 1),
    ]


def test_mixed_itemsets():
    assert rows(bk.negated_itemsets(ROWS, min_support=0.4), "items negated count") == [
        (["coke"], ["pepsi"], 8),
        (["pepsi"], ["coke"], 10),
    ]
    known = bk.frequent_itemsets(ROWS, min_count=4)
    assert bk.mixed_count(ROWS, ["chips"], ["coke", "nuts"]) == 4
    assert bk.mixed_count_bounds(known, "chips", ["coke", "nuts"], n=20, min_count=4) == (1, 4, 7)


def test_negative_rules():
    found = bk.negative_rules(ROWS, min_support=0.4, min_confidence=0.8)
    sides = "antecedent_negated antecedent consequent_negated consequent"
    assert rows(found, f"{sides} count confidence lift certainty") == [
        (False, ["coke"], True, ["pepsi"], 8, 1, 2, 1),
        (False, ["pepsi"], True, ["coke"], 10, 1, 1.6667, 1),
        (True, ["coke"], False, ["pepsi"], 10, 0.8333, 1.6667, 0.6667),
        (True, ["pepsi"], False, ["coke"], 8, 0.8, 2, 0.6667),
    ]
    usual = bk.association_rules(ROWS).schema
    assert list(found.schema.items())[: len(usual)] == list(usual.items())


def test_generalized_patterns():
    assert rows(bk.generalized_itemsets(ROWS, SHELVES, min_support=0.55), "items count") == [
        (["chips"], 11),
        (["chips", "soda"], 11),
        (["snack"], 18),
        (["snack", "soda"], 18),
        (["soda"], 18),
    ]
    rules = bk.generalized_rules(ROWS, SHELVES, min_support=0.55, min_confidence=0.9)
    assert rows(rules, "antecedent consequent") == [
        (["chips"], ["soda"]),
        (["snack"], ["soda"]),
        (["soda"], ["snack"]),
    ]


def test_expected_support():
    options = {"min_support": 0.2, "min_interest": 0.25}
    found = bk.taxonomy_negative_itemsets(ROWS, SHELVES, **options)
    assert rows(found, "items count expected_count case source") == [
        (["chips", "pepsi"], 4, 6.1111, 1, ["snack", "soda"]),
        (["coke", "nuts"], 1, 3.1111, 1, ["snack", "soda"]),
    ]
    noisy = bk.taxonomy_negative_itemsets(ROWS, SHELVES, combine="max", **options)
    assert (["coke", "nuts"], 4.8, 3, ["nuts", "pepsi"]) in rows(
        noisy, "items expected_count case source"
    )
    rules = bk.taxonomy_negative_rules(ROWS, SHELVES, **options)
    assert rows(rules, "antecedent consequent interest") == [
        (["coke"], ["nuts"], 0.2639),
        (["nuts"], ["coke"], 0.3016),
    ]


@pytest.mark.parametrize(
    ("miner", "options", "height"),
    [
        (bk.negative_correlations, {}, 12),
        (bk.exception_rules, {"min_confidence": 0.5}, 192),
        (bk.negated_itemsets, {}, 22_785),
        (bk.negated_itemsets, {"min_support": 0.05}, 658),
        (bk.minimal_rare_itemsets, {"include_zero": False}, 4_246 - 47),
    ],
)
def test_counts_on_groceries(groceries, miner, options, height):
    assert miner(groceries, **options).height == height


def test_the_border_of_groceries(groceries):
    sizes = bk.minimal_rare_itemsets(groceries)["items"].list.len()
    assert sorted(sizes.value_counts().rows()) == [(1, 81), (2, 3_615), (3, 544), (4, 6)]


@pytest.mark.parametrize(
    ("options", "heights"),
    [
        ({}, [881, 0, 71]),
        ({"max_size": 3}, [4_311, 0, 500]),
        ({"max_size": 3, "negation": "none_of"}, [3_063, 0, 4_009]),
    ],
)
def test_negative_rules_of_groceries(groceries, options, heights):
    rules = bk.negative_rules(groceries, forms=ALL_FORMS, **options)
    signs = rules.select("antecedent_negated", "consequent_negated").rows()
    assert [signs.count(it) for it in [(False, True), (True, False), (True, True)]] == heights


def test_the_taxonomy_of_groceries(groceries, shared):
    table = pl.read_csv(shared / "data/retail/groceries_taxonomy.csv")
    assert bk.generalized_itemsets(groceries, table, min_support=0.05).height == 395
    assert bk.taxonomy_negative_itemsets(groceries, table).height == 224
    assert bk.taxonomy_negative_rules(groceries, table).height == 17


def test_any_item_can_be_negated_however_rare(tmp_path, cli):
    rows = ["bread milk", "bread diaper beer eggs", "milk diaper beer coke"]
    rows = [row.split() for row in (*rows, "bread milk diaper beer", "bread milk diaper coke")]
    (tmp_path / "d.csv").write_text("\n".join(map(",".join, rows)))

    def about_eggs(**options):
        rules = bk.negative_rules(rows, min_support=0.4, **options)
        rules = rules.filter(pl.col("consequent") == ["eggs"], pl.col("antecedent") == ["milk"])
        return rules.select("consequent_negated", "support", "confidence").rows()

    assert about_eggs() == []
    assert about_eggs(negate=True) == about_eggs(negate=["eggs"]) == [(True, 0.8, 1.0)]
    assert (["milk"], ["eggs"], 4, 0.8) in bk.negated_itemsets(
        rows, min_support=0.4, negate=True
    ).rows()
    for kind, shown in (("rules", r"milk +\| not eggs"), ("itemsets", "milk, not eggs")):
        flags = ("--kind", kind, "--min-support", 0.4, "--negate")
        assert re.search(shown, cli("negative", tmp_path / "d.csv", *flags)[1])
