"""Productive rules, improvement and the min-max basis."""

import random
from fractions import Fraction

import basketry as bk
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.measures.judging import (
    COUNTS,
    EIGHT,
    FIVE,
    SIDES,
    baskets,
    count,
    named,
    rule_table,
    subsets,
)

pytestmark = pytest.mark.filterwarnings("ignore::basketry.EmptyResultWarning")

shares = st.sampled_from([Fraction(0), Fraction(1, 6), Fraction(1, 2), Fraction(2, 3), Fraction(1)])


def confidences(rows, x, y):
    """A rule's confidence and the best of its sub-rules'."""
    *parts, own = (Fraction(count(rows, part + y), count(rows, part)) for part in subsets(x))
    return own, max(parts)


def assert_judged_by_the_definition(rules, rows, margin):
    sides = rules.select(SIDES).rows()
    pairs = [confidences(rows, x, y) if count(rows, x) else None for x, y in sides]
    measured = bk.add_measures(rules, ["improvement", "confidence_boost"], data=rows)
    assert measured["improvement"].to_list() == [it and float(it[0] - it[1]) for it in pairs]
    boosts = [float(it[0] / it[1]) if it and it[1] else None for it in pairs]
    assert measured["confidence_boost"].to_list() == boosts
    kept = [bool(it) and it[0] > it[1] and it[0] - it[1] >= margin for it in pairs]
    found = bk.productive_rules(rules, rows, min_improvement=float(margin))
    assert found.equals(rules.filter(pl.Series(kept, dtype=pl.Boolean)))


@settings(max_examples=40)
@given(baskets, shares, shares, st.integers(1, 3))
def test_improvement_matches_the_definition_whatever_the_table_lists(rows, least, margin, step):
    rules = bk.association_rules(rows, min_count=1, min_confidence=least, max_consequent_size=2)
    assert_judged_by_the_definition(rules.gather_every(step), rows, margin)


@settings(max_examples=30)
@given(baskets, baskets)
def test_rules_are_judged_in_other_data_by_its_counts(mined, other):
    other = [*other, list("abcdef")[: len(other)], ["f"], ["e"], ["d"], ["c"], ["b"]]
    rules = bk.association_rules(mined, min_count=1)
    assert_judged_by_the_definition(rules, other, 0)


@pytest.mark.parametrize("seed", range(3))
def test_long_antecedents_in_dense_data(seed):
    draw = random.Random(seed)
    rows = [[item for item in "abcdefghij" if draw.random() < 0.88] for _ in range(60)]
    picks = [draw.sample("abcdefghij", draw.randint(6, 9)) for _ in range(8)]
    assert_judged_by_the_definition(rule_table((it[1:], it[:1]) for it in picks), rows, 0)


def test_hundreds_of_items_that_go_together_take_no_search_of_their_subsets():
    rows = [range(201)] * 3 + [range(200)] + [[]] * 4
    rules = pl.DataFrame({"antecedent": [list(range(200))], "consequent": [[200]]})
    assert bk.add_measures(rules, "improvement", data=rows)["improvement"].item() == 0
    with pytest.raises(bk.InputError, match="the limit is 1000"):
        bk.productive_rules(rules.with_columns(antecedent=list(range(201, 1300))), rows)


def test_a_rule_that_ties_with_a_shorter_one_is_pruned():
    rules = bk.association_rules(EIGHT, min_count=2, min_confidence=0.8)
    assert sorted(named(rules)) == ["a>b", "b>a", "bc>a", "c>a"]
    assert sorted(named(bk.productive_rules(rules, EIGHT))) == ["a>b", "b>a", "c>a"]


def test_the_worked_example():
    options = {"min_support": 0.4, "min_confidence": 0.75}
    rules = bk.association_rules(FIVE, **options, max_consequent_size=None)
    gains = bk.add_measures(rules, "improvement", data=FIVE)["improvement"]
    expected = {"A>B": 0.2, "B>A": 0.15, "C>A": 0.4, "C>B": 0.2, "C>AB": 0.4, "AC>B": 0, "BC>A": 0}
    assert dict(zip(named(rules), gains, strict=True)) == expected
    assert set(named(bk.productive_rules(rules, FIVE))) == set(list(expected)[:5])
    assert sorted(named(bk.min_max_rules(FIVE, **options))) == ["A>B", "B>A", "C>AB"]
    closed = bk.closed_itemsets(FIVE, min_support=0.4)
    expanded = {"".join(items): held for items, held, _ in bk.expand_closed(closed).rows()}
    assert expanded == {"B": 4, "AB": 3, "ABC": 2, "A": 3, "C": 2, "AC": 2, "BC": 2}


def test_pruning_agrees_with_the_miner_at_any_thread_count():
    shop = bk.sample(3000)
    options = {"min_count": 4, "min_confidence": 0.2}
    rules = bk.association_rules(shop, **options)
    pruned = bk.productive_rules(rules, shop)
    assert 1000 < len(pruned) < len(rules)
    assert pruned.equals(bk.productive_rules(rules, shop, threads=1))
    best = bk.association_rules(shop, **options, top=len(rules))
    assert pruned.sort(SIDES).equals(best.sort(SIDES))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"antecedent_negated": True}, "negated side"),
        ({"joint_count": 1}, "taxonomy_negative_rules"),
        ({"exception": pl.lit("d")}, "exception_rules"),
        ({"antecedent": pl.lit("a")}, "lists of items"),
        ({"antecedent": pl.col("consequent")}, "Row 0 is not a rule"),
        ({"antecedent": pl.col("antecedent").list.head(0)}, "Row 0 is not a rule"),
        ({"antecedent": ["drinks"]}, "No basket holds 'drinks'"),
    ],
)
def test_tables_that_are_not_plain_rules_are_refused(change, message):
    rules = bk.association_rules(EIGHT, min_count=2).with_columns(**change)
    with pytest.raises(bk.InputError, match=message):
        bk.productive_rules(rules, EIGHT)


@settings(max_examples=60)
@given(baskets, st.integers(1, 3), shares)
def test_the_basis_matches_the_definition(rows, min_count, least):
    counts = {tuple(items): count(rows, items) for items in subsets("abcdef", 1)}
    frequent = [set(items) for items in counts if counts[items] >= min_count]

    def held(items):
        return counts[tuple(sorted(items))]

    closed = [c for c in frequent if all(held(c) > held(d) for d in frequent if c < d)]
    generators = [g for g in frequent if all(held(g) < held(d) for d in frequent if d < g)]
    expected = [
        (sorted(g), sorted(c - g), held(c), held(g), held(c - g), len(rows))
        for g in generators
        for c in closed
        if g < c and held(c) >= least * held(g)
    ]
    found = bk.min_max_rules(rows, min_count=min_count, min_confidence=least)
    assert sorted(found.select(*SIDES, *COUNTS).rows()) == sorted(expected)


def test_the_basis_has_the_usual_columns_order_and_limits():
    shop = bk.sample(2000)
    basis = bk.min_max_rules(shop, min_count=5, min_confidence=0.5)
    assert basis.schema == bk.association_rules(shop).schema
    assert basis.equals(bk.min_max_rules(shop, min_count=5, min_confidence=0.5, threads=1))
    with pytest.raises(bk.TooManyResults, match=r"min_count=\d+ gives"):
        bk.min_max_rules(shop, min_count=5, min_confidence=0.5, max_results=len(basis) - 1)
    with pytest.raises(ValueError, match="needs a threshold"):
        bk.min_max_rules(shop, min_confidence=0.5)
    with pytest.warns(bk.EmptyResultWarning, match="Try min_count=4"):
        assert bk.min_max_rules(EIGHT, min_count=5).columns == basis.columns
    assert sorted(named(bk.min_max_rules(EIGHT, min_count=2, excluding="a"))) == ["b>c", "c>b"]
