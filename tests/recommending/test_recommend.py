"""`recommend` and `evaluate`, against their definitions."""

import math

import basketry as bk
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

pytestmark = pytest.mark.filterwarnings("ignore::basketry.EmptyResultWarning")

LABELS = pl.List(pl.String)
SCHEMA = {"antecedent": LABELS, "consequent": LABELS, "confidence": pl.Float64}
# Rules and baskets each have items that the other lacks.
baskets = st.lists(st.sets(st.sampled_from("bcdefgz")), max_size=12)
rule_rows = st.lists(
    st.tuples(
        st.lists(st.sampled_from("abcdefg"), max_size=3, unique=True),
        st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=3, unique=True),
        st.sampled_from([-1.0, -0.0, 0.0, 0.5, 0.75, 1.0, math.inf, math.nan, None]),
    ),
    max_size=25,
)
D = [["a", "b"], ["a", "b", "c"], ["a", "c"], ["a", "b"], ["d"], ["b", "d"]]


def brute_force(rules, rows, top):
    rules = [rule for rule in rules if rule[2] is not None and not math.isnan(rule[2])]
    found = []
    for position, basket in enumerate(map(set, rows)):
        offers = sorted(
            (-score, item, len(antecedent), sorted(antecedent))
            for antecedent, consequent, score in rules
            if basket.issuperset(antecedent)
            for item in consequent
            if item not in basket
        )
        best = {}
        for score, item, _, antecedent in offers:
            best.setdefault(item, (item, -score, antecedent))
        found += [(position, rank, *it) for rank, it in enumerate(list(best.values())[:top], 1)]
    return found


def triples(rules, by):
    return rules.select("antecedent", "consequent", by).rows()


@given(rules=rule_rows, rows=baskets, top=st.sampled_from([1, 2, 3, 10**30]))
def test_recommendations_match_the_definition(rules, rows, top):
    found = bk.recommend(pl.DataFrame(rules, SCHEMA, orient="row"), rows, top=top)

    assert found.rows() == brute_force(rules, rows, top)
    assert found.schema == {
        "basket": pl.Int64,
        "rank": pl.Int64,
        "item": pl.String,
        "score": pl.Float64,
        "antecedent": LABELS,
    }


@pytest.mark.parametrize(("by", "top"), [("confidence", 5), ("lift", 40)])
def test_mined_rules_give_the_same_rows_at_any_thread_count(by, top):
    rules = bk.association_rules(bk.sample(2000), min_count=12, max_consequent_size=2)
    rules = rules.sample(2000, seed=0, shuffle=True)
    rows = bk.sample(2500, seed=1).to_frame()["items"]

    found = bk.recommend(rules, rows, by=by, top=top, threads=3)

    assert found.equals(bk.recommend(rules.reverse(), rows, by=by, top=top, threads=1))
    last = found.filter(pl.col("basket") >= 2200).with_columns(pl.col("basket") - 2200)
    assert last.rows() == brute_force(triples(rules, by), rows[2200:].to_list(), top)


def test_basket_ids_and_integer_labels_are_kept():
    rules = bk.association_rules(pl.Series([[1, 2], [1, 2], [3]], dtype=pl.List(pl.Int16)))
    orders = pl.DataFrame({"order": ["y", "x", "x"], "sku": [2, 9, 1]})

    found = bk.recommend(rules, bk.Baskets(orders, basket="order", item="sku"))

    assert sorted(found.rows()) == [("x", 1, 2, 1.0, [1]), ("y", 1, 1, 1.0, [2])]
    assert found["item"].dtype == pl.Int16


def test_a_score_is_a_column_a_measure_or_an_expression():
    rules, rows = bk.association_rules(D, min_count=1), [["a"], ["b", "c"]]
    cosine = bk.measure("cosine")

    expected = brute_force(triples(rules, cosine), rows, 5)

    assert bk.recommend(rules, rows, by="cosine").rows() == expected
    assert bk.recommend(rules.lazy(), rows, by=cosine).rows() == expected
    assert bk.recommend(rules.with_columns(own=cosine), rows, by="own").rows() == expected


def test_the_smallest_p_value_is_the_best():
    rules = bk.association_rules(D, min_count=1)

    found = bk.recommend(rules, [["a"]], by="fisher_p")

    assert found.select("item", "score").rows() == [
        ("c", pytest.approx(6 / 15)),
        ("b", pytest.approx(9 / 15)),
    ]


@pytest.mark.parametrize(
    ("rows", "reason"),
    [([["A"]], "Did you mean 'A'"), ([[]], "no items"), ([list("abcd")], "lower min_support")],
)
def test_no_recommendations_come_with_a_reason(rows, reason):
    with pytest.warns(bk.EmptyResultWarning, match=reason):
        assert bk.recommend(bk.association_rules(D), rows).is_empty()


@pytest.mark.parametrize("function", [bk.recommend, bk.evaluate])
def test_bad_rules_are_refused(function):
    rules = bk.association_rules(D)
    with pytest.raises(bk.InputError, match="negated"):
        function(rules.with_columns(consequent_negated=True), D)
    with pytest.raises(bk.InputError, match="antecedent"):
        function(bk.frequent_itemsets(D), D)
    with pytest.raises(bk.InputError, match="one type"):
        function(rules, [[1, 2]])
    with pytest.raises(bk.InputError, match="table of rules"):
        function(D, rules)


def test_bad_options_are_refused():
    rules = bk.association_rules(D)
    with pytest.raises(ValueError, match="top"):
        bk.recommend(rules, D, top=0)
    with pytest.raises(ValueError, match="confidnce"):
        bk.recommend(rules, D, by="confidnce")
    with pytest.raises(bk.InputError, match="numbers"):
        bk.recommend(rules, D, by="antecedent")


@given(rules=rule_rows, rows=baskets)
def test_holdout_measures_match_the_definition(rules, rows):
    def count(items):
        return sum(row.issuperset(items) for row in rows)

    expected = []
    for antecedent, consequent, _ in rules:
        a, x, y = count(antecedent + consequent), count(antecedent), count(consequent)
        expected.append((a, a / x if x else None, len(rows) * a / (x * y) if x * y else None))
    table = pl.DataFrame(rules, SCHEMA, orient="row")

    found = bk.evaluate(table, rows)

    assert found.select(table.columns).equals(table)
    assert found.select("holdout_count", "holdout_confidence", "holdout_lift").rows() == expected
    assert found.dtypes[3:] == [pl.Int64, pl.Float64, pl.Float64]


def test_rules_evaluated_on_their_own_data_are_unchanged():
    shop = bk.sample(1000)
    rules = bk.association_rules(shop, min_count=10, max_consequent_size=None)

    found = bk.evaluate(bk.evaluate(rules, D), shop)

    for name in ("count", "confidence", "lift"):
        assert found[f"holdout_{name}"].to_list() == rules[name].to_list()
