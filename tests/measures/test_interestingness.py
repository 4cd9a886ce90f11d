"""Peculiarity, novelty, surprisingness, utility and the rest."""

import random
from statistics import mean

import basketry as bk
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.measures.judging import EIGHT, FIVE, SIDES, baskets, count, named, rule_table

LETTERS = "abcdefgh"
EVERYTHING = [list(LETTERS), ["a"], ["b", "c"]]
CRITERIA = ["conciseness", "generality", "reliability", "peculiarity"]


def rules_of(letters, **sizes):
    items = st.lists(st.sampled_from(letters), min_size=2, max_size=6, unique=True)
    cuts = st.tuples(items, st.integers(1, 2)).map(lambda it: (it[0], min(it[1], len(it[0]) - 1)))
    return st.lists(cuts.map(lambda it: (it[0][it[1] :], it[0][: it[1]])), max_size=25, **sizes)


def distance(one, other):
    pairs = [(set(x), set(y)) for x, y in zip(one, other, strict=True)]
    return 1 - sum(len(x & y) for x, y in pairs) / sum(len(x | y) for x, y in pairs)


def peculiarity(rules, at, neighbors):
    others = sorted(distance(rules[at], other) for other in rules[:at] + rules[at + 1 :])
    return mean(others[:neighbors]) if others else None


def test_the_worked_example():
    basis = bk.min_max_rules(FIVE, min_support=0.4, min_confidence=0.75)
    scored = bk.interestingness(
        basis,
        FIVE,
        known=rule_table([("BC", "A")]),
        expectations=[(["C"], ["A"], 0.1)],
        item_values={"A": 2, "B": 1, "C": 7},
        actionable=["A"],
    )
    added = scored.drop(basis.columns)
    assert added.columns == [*CRITERIA, "novelty", "surprisingness", "utility", "applicability"]
    expected = (1, 0.8, 0.3006, 0.875, 0.3333, 0.15, 9, 0.2)
    assert added.row(named(basis).index("B>A")) == pytest.approx(expected, abs=5e-5)
    assert added["applicability"].sum() == 0.2
    assert bk.interestingness(basis, FIVE).columns == [*basis.columns, *CRITERIA]


@settings(max_examples=60)
@given(rules_of(LETTERS, min_size=1), rules_of("abcdexy"), st.integers(1, 7))
def test_distances_match_the_definition(rules, known, neighbors):
    scored = bk.interestingness(rule_table(rules), EVERYTHING, known=known, neighbors=neighbors)
    nearest = [min((distance(rule, other) for other in known), default=1) for rule in rules]
    assert scored["novelty"].to_list() == pytest.approx(nearest)
    expected = [peculiarity(rules, at, neighbors) for at in range(len(rules))]
    assert scored["peculiarity"].to_list() == pytest.approx(expected)


def test_peculiarity_among_thousands_of_mined_rules():
    shop = bk.sample(2000)
    rules = bk.association_rules(shop, min_count=6, max_consequent_size=2)
    scored, sides = bk.interestingness(rules, shop), rules.select(SIDES).rows()
    assert len(rules) > 3000
    assert scored.equals(bk.interestingness(rules, shop, threads=1))
    for at in random.Random(0).sample(range(len(rules)), 12):
        assert scored["peculiarity"][at] == pytest.approx(peculiarity(sides, at, 5))


@settings(max_examples=50)
@given(rules_of("abcde", min_size=1), rules_of("abcdx"), st.randoms())
def test_surprisingness_matches_the_definition(rules, stated, draw):
    stated = [(x[: draw.randint(0, 2)], y, draw.random()) for x, y in stated]
    scored = bk.interestingness(rule_table(rules), EVERYTHING, expectations=stated)
    for (x, y), found in zip(rules, scored["surprisingness"], strict=True):
        apply = [(len(p), c) for p, q, c in stated if set(q) == set(y) and set(p) <= set(x)]
        closest = [c for size, c in apply if size == max(apply)[0]]
        expected = mean(closest or [count(EVERYTHING, y) / 3])
        assert found == pytest.approx(
            abs(count(EVERYTHING, x + y) / count(EVERYTHING, x) - expected)
        )


@settings(max_examples=30)
@given(baskets, rules_of("abcdef", min_size=1), st.randoms())
def test_utility_adds_up_the_sales(rows, rules, draw):
    rows = [*rows, list("abcdef")]
    lines = [(at, item) for at, row in enumerate(rows) for item in row + row[:1]]
    sales = [(f"order {at}", item, draw.randint(-2, 9)) for at, item in lines]
    table = pl.DataFrame(sales, schema=["basket", "item", "value"], orient="row")
    data = bk.Baskets(table, basket="basket", item="item")
    scored = bk.interestingness(rule_table(rules), data, item_values=table)
    assert scored["utility"].to_list() == [
        sum(
            sale[2]
            for (at, item), sale in zip(lines, sales, strict=True)
            if item in x + y and count([rows[at]], x + y)
        )
        for x, y in rules
    ]


SALES = pl.DataFrame({"basket": [0, 0], "item": ["a", "b"], "value": [1.5, 2]})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"item_values": {"a": 1, "b": 2}}, "no value for 'c'"),
        ({"item_values": {"a": 1, "b": None, "c": 2.5}}, "no value for 'b'"),
        ({"item_values": {"a": "1"}}, "must be numbers"),
        ({"item_values": SALES.drop("basket").with_columns(item=pl.lit("a"))}, "several values"),
        ({"item_values": SALES}, "no value for 'a' in basket 1"),
        ({"item_values": [1, 2]}, "must map each item"),
        ({"expectations": [(["a"], ["b"], 80)]}, "from 0 to 1"),
        ({"expectations": rule_table([("a", "b")])}, "needs the column confidence"),
        ({"known": [("a", "b")]}, "lists of items"),
        ({"known": [([1], [2])]}, "one type"),
        ({"known": 3}, "a list of"),
        ({"neighbors": 0}, "at least 1"),
    ],
)
def test_bad_input_is_explained(options, message):
    with pytest.raises(ValueError, match=message):
        bk.interestingness(bk.association_rules(EIGHT, min_count=2), EIGHT, **options)


@pytest.mark.filterwarnings("ignore::basketry.EmptyResultWarning")
@pytest.mark.parametrize(
    "judge",
    [
        bk.significance,
        bk.productive_rules,
        lambda *given: bk.confidence_interval(*given, "phi"),
        lambda *given: bk.interestingness(
            *given, known=[], expectations=[], item_values={1: 1, 2: 1}, actionable=1
        ),
    ],
)
def test_no_rules_give_the_usual_columns(judge):
    rows = [[1, 2], [1, 2], [3]]
    rules = bk.association_rules(rows)
    assert judge(rules.clear(), rows).equals(judge(rules, rows).clear())
    assert judge(rules.clear(), rows).schema == judge(rules, rows).schema


@pytest.mark.filterwarnings("error")
def test_the_warning_about_letter_case_is_not_repeated_for_results():
    with pytest.warns(bk.BasketryWarning, match="letter case"):
        data = bk.Baskets([["tea", "Tea"], ["tea", "Tea"], ["jam"]])
    rules = bk.productive_rules(bk.association_rules(data), data)
    assert bk.interestingness(rules, data)["peculiarity"].to_list() == [1, 1]
    assert bk.diversity(rules, "max", by="item")["value"].item() == 1
    assert bk.add_measures(bk.closed_itemsets(data), "bond", data=data)["bond"].to_list() == [1, 1]
