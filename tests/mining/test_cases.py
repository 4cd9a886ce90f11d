"""Small cases that other libraries got wrong. "ab 4" is an itemset and "a>b 4/5" a rule."""

import math
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import basketry as bk
import numpy as np
import polars as pl
import pytest


def baskets(text):
    return [list(row) for row in text.split()]


D = baskets("abc abc ab ab ac b d d")
TWINS = [range(100, 140)] * 2
D_RULES = "a>b 4/5, b>a 4/5, a>c 3/5, c>a 3/3, b>c 2/5, c>b 2/3, ab>c 2/4, ac>b 2/3, bc>a 2/2"


def check(table, expected):
    if "items" in table.columns:
        found = [f"{''.join(items)} {count}" for items, count, *_ in table.rows()]
    else:
        found = [f"{''.join(x)}>{''.join(y)} {n}/{of}" for x, y, n, of, *_ in table.rows()]
    assert sorted(found) == sorted(expected.split(", "))


def test_each_miner_on_the_running_example():
    check(bk.frequent_itemsets(D, min_count=2), "a 5, b 5, c 3, d 2, ab 4, ac 3, bc 2, abc 2")
    check(bk.closed_itemsets(D, min_count=2), "a 5, b 5, d 2, ab 4, ac 3, abc 2")
    check(bk.maximal_itemsets(D, min_count=2), "d 2, abc 2")
    check(bk.association_rules(D, min_count=2), D_RULES)


@pytest.mark.parametrize(
    ("others", "share"),
    [(93, 0.07), (18, 0.28), (93, np.float32(0.07)), (93, Decimal("0.07")), (14, Fraction(1, 3))],
)
def test_support_on_the_threshold_passes(others, share):
    found = bk.frequent_itemsets(baskets("ab " * 7 + "c " * others), min_support=share)
    check(found, f"a 7, b 7, ab 7, c {others}")


def test_a_float_is_the_simplest_fraction_that_rounds_to_it():
    rows = baskets("ab " * 5 + "b")
    check(bk.frequent_itemsets(rows, min_support=5 / 6), "a 5, b 6, ab 5")
    check(bk.frequent_itemsets(rows, min_support=math.nextafter(5 / 6, 1)), "b 6")
    check(bk.frequent_itemsets(rows, min_support=5e-324), "a 5, b 6, ab 5")
    check(bk.association_rules(rows, min_count=1, min_confidence=1e-300), "a>b 5/5, b>a 5/6")


def test_confidence_on_the_threshold_passes():
    rules = bk.association_rules(baskets("ab ab ab ab a c"), min_count=1, min_confidence=0.8)
    check(rules, "a>b 4/5, b>a 4/4")


def test_groceries(groceries):
    def rules(**options):
        return bk.association_rules(groceries, min_support=0.001, **options)

    assert bk.closed_itemsets(groceries, min_support=0.001).height == 13_464
    assert rules(min_confidence=0.5).height == 5_668
    assert rules(min_confidence=0.8).height == 410
    assert rules(min_confidence=0.8, max_consequent_size=None).height == 413


@pytest.mark.parametrize("share", [5, 0, -0.1, math.nan, math.inf])
def test_support_on_the_wrong_scale_is_refused(share):
    with pytest.raises(ValueError, match="min_count"):
        bk.frequent_itemsets(D, min_support=share)


def test_support_of_one_means_every_basket():
    check(bk.frequent_itemsets(baskets("ab a"), min_support=1), "a 2")


@pytest.mark.parametrize(
    ("miner", "options", "error", "message"),
    [
        (bk.frequent_itemsets, {"min_support": 0.5, "min_count": 2}, ValueError, "not both"),
        (bk.frequent_itemsets, {"min_count": 0.5}, ValueError, "min_support=0.5"),
        (bk.frequent_itemsets, {"min_count": 0}, ValueError, "at least 1, not 0"),
        (bk.frequent_itemsets, {"min_support": "0.5"}, TypeError, "must be a number"),
        (bk.frequent_itemsets, {"min_length": 2}, TypeError, "min_length"),
        (bk.frequent_itemsets, {"min_size": 3, "max_size": 2}, ValueError, "below min_size"),
        (bk.frequent_itemsets, {"threads": 0}, ValueError, "threads"),
        (bk.maximal_itemsets, {"top": 3}, ValueError, "needs a threshold"),
        (bk.count_itemsets, {}, ValueError, "needs a threshold"),
        (bk.correlated_itemsets, {"min_cosine": 70}, ValueError, "from 0 to 1, not 70"),
        (bk.correlated_itemsets, {"kind": "maximal"}, ValueError, "'closed', not 'maximal'"),
        (bk.association_rules, {"min_confidence": 0.5}, ValueError, "top=100"),
        (bk.association_rules, {"by": "lift"}, ValueError, "min_support"),
        (bk.expand_closed, {}, bk.InputError, "closed_itemsets"),
    ],
)
def test_bad_options_are_named(miner, options, error, message):
    with pytest.raises(error, match=message):
        miner(D, **options)


def test_a_rules_support_is_that_of_both_sides():
    rules = bk.association_rules(D, min_count=4)
    check(rules, "a>b 4/5, b>a 4/5")
    assert rules["support"].to_list() == [0.5, 0.5]


def test_an_item_in_every_basket_counts_like_any_other():
    rows = baskets("ax ax bx x")
    check(bk.frequent_itemsets(rows, min_count=2), "a 2, x 4, ax 2")
    check(bk.closed_itemsets(rows, min_count=2), "x 4, ax 2")
    check(bk.maximal_itemsets(rows, min_count=2), "ax 2")
    rules = bk.association_rules(rows, min_count=2)
    check(rules, "a>x 2/2, x>a 2/4")
    assert rules["lift"].to_list() == [1, 1]


def test_a_maximal_itemset_has_its_own_count():
    check(bk.maximal_itemsets(baskets("ab ac c"), min_count=1), "ab 1, ac 1")


def test_there_is_no_hidden_size_limit():
    found = bk.frequent_itemsets([range(12)] * 2, min_count=2)
    assert (found["items"].n_unique(), found["items"].list.len().max()) == (4095, 12)


def test_consequents_of_several_items():
    options = {"min_count": 2, "max_consequent_size": None}
    check(bk.association_rules(D, **options), f"{D_RULES}, a>bc 2/5, b>ac 2/5, c>ab 2/3")
    check(
        bk.association_rules(D, **options, min_confidence=0.6),
        "a>b 4/5, b>a 4/5, a>c 3/5, c>a 3/3, c>b 2/3, ac>b 2/3, bc>a 2/2, c>ab 2/3",
    )


def test_min_size_is_honoured():
    check(bk.frequent_itemsets(D, min_count=2, min_size=2), "ab 4, ac 3, bc 2, abc 2")


def test_a_set_can_pass_while_a_subset_that_is_no_prefix_fails():
    rows = baskets("abc " * 2 + "c " * 8)
    check(bk.correlated_itemsets(rows, min_cosine=0.5), "ab 2, abc 2")


@pytest.mark.parametrize("dtype", [pl.Int8, pl.UInt16, pl.Int32, pl.Int64, pl.UInt64, pl.String])
def test_item_columns_keep_the_label_type(dtype):
    rows = pl.Series([[10, 2], [2, 10], [7]]).cast(pl.List(dtype))
    pair = ["10", "2"] if dtype == pl.String else [2, 10]

    assert bk.frequent_itemsets(rows, min_count=2, min_size=2)["items"].to_list() == [pair]
    assert bk.frequent_itemsets(rows).schema["items"] == pl.List(dtype)
    assert bk.association_rules(rows).schema["consequent"] == pl.List(dtype)


@pytest.mark.parametrize(
    ("miner", "rows", "options", "reason"),
    [
        (
            bk.frequent_itemsets,
            D,
            {"min_support": 0.9},
            r"frequent item .* 5 of 8 baskets \(0.625\)",
        ),
        (bk.frequent_itemsets, D, {"min_count": 3, "min_size": 3}, "Try min_count=2"),
        (bk.frequent_itemsets, D, {"min_size": 4}, "No basket holds 4 or more"),
        (bk.frequent_itemsets, D, {"containing": ["A"]}, "No basket holds 'A'. Did you mean 'a'"),
        (bk.closed_itemsets, D, {"containing": "a", "excluding": "a"}, "in both"),
        (bk.maximal_itemsets, D, {"min_count": 2, "min_size": 2, "max_size": 2}, "no maximal one"),
        (bk.correlated_itemsets, D, {"min_cosine": 0.9}, "Try min_cosine=0.8"),
        (bk.association_rules, D, {"min_count": 5}, "best pair has count 4"),
        (bk.association_rules, D, {"min_count": 4, "min_confidence": 0.9}, "min_confidence=0.8"),
        (bk.association_rules, D, {"min_count": 4, "min_lift": 2}, "min_lift=1.28"),
        (bk.association_rules, D, {"min_count": 4, "consequent": "c"}, "Try min_count=3"),
        (bk.association_rules, D, {"consequent": ["e"]}, "No basket holds 'e'"),
        (bk.association_rules, baskets("a b c"), {"min_count": 1}, "No basket has two items"),
        (bk.association_rules, baskets("ab ab"), {}, "more likely"),
        (bk.association_rules, [[], []], {}, "2 baskets and no items"),
        (bk.frequent_itemsets, [], {"min_support": 0.5}, "0 baskets"),
    ],
)
def test_an_empty_result_has_the_usual_columns_and_a_reason(miner, rows, options, reason):
    with pytest.warns(bk.EmptyResultWarning, match=reason) as warned:
        found = miner(rows, **options)

    assert found.is_empty()
    assert found.schema == miner(D, min_count=2).schema
    assert warned[0].filename == __file__


def test_two_long_baskets_answer_at_once():
    whole = [(list(TWINS[0]), 2, 1.0)]
    assert bk.closed_itemsets(TWINS, min_count=2).rows() == whole
    assert bk.maximal_itemsets(TWINS, min_count=2).rows() == whole
    assert bk.count_itemsets(TWINS, min_count=2) == 1_099_511_627_775
    assert bk.frequent_itemsets(TWINS, min_count=2, max_size=2).height == 820
    assert bk.association_rules(TWINS, min_count=2, max_size=2).height == 1560
    with pytest.raises(
        bk.TooManyResults, match="max_size=3 gives 10,700; closed_itemsets gives 1;"
    ):
        bk.frequent_itemsets(TWINS, min_count=2)
    with pytest.raises(bk.TooManyResults, match=r"more than 10,000,000 rules.*max_size=3"):
        bk.association_rules(TWINS, min_count=2)
    with pytest.raises(bk.TooManyResults):
        bk.expand_closed(bk.closed_itemsets(TWINS, min_count=2))


def test_ties_do_not_blow_up_the_best():
    pairs = [[a, b] for a in TWINS[0] for b in TWINS[0] if a != b]
    ordered = [pair for pair in pairs if pair[0] < pair[1]]
    singles = [[item] for item in TWINS[0]]

    assert bk.frequent_itemsets(TWINS, top=100)["items"].to_list() == singles + ordered[:60]
    assert bk.correlated_itemsets(TWINS, top=100)["items"].to_list() == ordered[:100]
    for by in ("leverage", "support", "confidence", "lift"):
        options = {"min_count": 2, "top": 100, "by": by, "max_consequent_size": None}
        rules = bk.association_rules([*TWINS, [0]], **options)
        assert [x + y for x, y, *_ in rules.rows()] == pairs[:100]
        with pytest.warns(bk.EmptyResultWarning):
            assert bk.association_rules(TWINS, **options).is_empty()


def test_a_required_common_item_does_not_blow_up_cosine():
    # Only sets with 38 or more of the 40 rare items make up for the common one.
    rows = [[0, *TWINS[0]]] * 2 + [[0]] * 198
    least = (2 / 200) ** (1 / 38.5)

    assert bk.count_itemsets(rows, min_cosine=least, containing=0) == 1 + 40 + 780
    assert bk.correlated_itemsets(rows, containing=0)["items"][0].to_list() == rows[0]


def test_wholesale_orders_are_pointed_at():
    rows = D * 100 + [[str(item) for item in row] for row in TWINS]

    with pytest.raises(bk.TooManyResults, match=r"800 \(40 items\), 801 \(40.*min_count=\d+ gives"):
        bk.frequent_itemsets(rows, min_count=2)
    assert bk.frequent_itemsets(rows, min_count=3).height == 8


@pytest.mark.parametrize(
    ("miner", "rows"),
    [(bk.frequent_itemsets, 8), (bk.closed_itemsets, 6), (bk.association_rules, 9)],
)
def test_the_limit_on_results_is_exact(miner, rows):
    assert miner(D, min_count=2, max_results=rows).height == rows
    with pytest.raises(bk.TooManyResults, match="min_count="):
        miner(D, min_count=2, max_results=rows - 1)


def test_rules_from_closed_or_maximal_itemsets():
    def rules(miner):
        return bk.association_rules(D, itemsets=miner(D, min_count=2), min_confidence=0.6)

    check(rules(bk.closed_itemsets), "a>b 4/5, b>a 4/5, a>c 3/5, c>a 3/3, ac>b 2/3, bc>a 2/2")
    check(rules(bk.maximal_itemsets), "ac>b 2/3, bc>a 2/2")


def test_only_rules_that_lead_to_one_item():
    rules = bk.association_rules(D, min_count=2, consequent=["c"]).sort("lift")

    check(rules, "a>c 3/5, b>c 2/5, ab>c 2/4")
    assert rules.select("total", "lift").rows() == [(8, 16 / 15), (8, 4 / 3), (8, 8 / 5)]
    check(bk.association_rules(D, min_count=2, consequent=["c"], antecedent=["a"]), "a>c 3/5")


def test_fresh_processes_give_the_same_rows():
    names = dict(zip("abcd", ["milk", "tea", "jam", "egg"], strict=True))
    rows = [{names[item] for item in row} for row in D]
    script = (
        "import basketry as bk; print(bk.frequent_itemsets({}, min_count=2, threads={}).rows())"
    )
    printed = {
        subprocess.check_output([sys.executable, "-c", script.format(rows, threads)], text=True)
        for threads in (1, 2, 2)
    }

    assert len(printed) == 1
    assert "(['jam', 'milk', 'tea'], 2, 0.25)" in printed.pop()


def test_an_item_in_every_basket_has_a_support_of_exactly_one():
    assert bk.Baskets([["a", "b"]] * 49).items["support"].to_list() == [1.0, 1.0]


def test_correlated_itemsets_with_no_threshold_need_five_baskets_in_larger_data():
    rows = [["a", "b"]] * 4 + [["c", "d"]] * 5 + [["c"]]

    def found(total, **options):
        return bk.correlated_itemsets(rows + [[]] * (total - 10), **options)["count"].to_list()

    assert found(999) == found(1000, min_count=2) == [4, 5]
    assert found(1000) == found(1000, top=3) == [5]
