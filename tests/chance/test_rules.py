"""Rules against the expected count, and data sets compared customer by customer."""

import math
import random
from collections import Counter

import basketry as bk
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.chance import twins
from tests.chance.shops import shuffled, small_shop, with_context

pytestmark = pytest.mark.filterwarnings("ignore::basketry.EmptyResultWarning")

SIDES = ("antecedent", "consequent")
SEEDS = st.integers(0, 2**32)
MINING = {"min_count": 8, "max_size": 3, "max_consequent_size": 2}


@settings(max_examples=20)
@given(SEEDS, SEEDS)
def test_adjusted_measures_and_tests_match_the_definition(seed, other):
    rules = bk.association_rules(small_shop(seed, 60), **MINING).gather_every(5).select(SIDES)
    rows = [*small_shop(seed, 30), *small_shop(other, 20)]
    expected = twins.expectation(rows)

    found = bk.add_measures(rules, ["count", "expected_count", "adjusted_lift"], data=rows)
    tests = [
        bk.significance(rules, rows, test="adjusted", alternative=side, correction="none")
        for side in ("greater", "less")
    ]

    each = zip(found.rows(), *(table["p_value"] for table in tests), strict=True)
    for (antecedent, consequent, count, mean, lift), greater, less in each:
        assert mean == pytest.approx(float(expected(antecedent, consequent)))
        if mean:
            tails = twins.at_least(count, mean), twins.poisson(range(count + 1), mean)
            assert (lift, greater, less) == pytest.approx((count / mean, *tails), rel=1e-9)
        else:
            assert (lift, greater, less) == (None, 1, 1)


def test_a_rule_of_two_items_expects_what_their_pair_does():
    shop = bk.sample(2_000)
    pairs = bk.complements(shop)
    rules = pairs.select(antecedent=pl.concat_list("item_b"), consequent=pl.concat_list("item_a"))
    found = bk.add_measures(rules, "expected_count", data=shop)
    assert found["expected_count"].to_list() == pytest.approx(pairs["expected_count"].to_list())
    with pytest.raises(ValueError, match="needs the baskets"):
        bk.measure("adjusted_lift")


def test_only_the_adjusted_test_sees_through_shuffled_baskets(groceries):
    baskets = shuffled(groceries)
    rules = bk.association_rules(baskets)
    assert bk.significance(rules, baskets, max_size=4)["significant"].sum() > 50
    assert not bk.significance(rules, baskets, max_size=4, test="adjusted")["significant"].any()


def confidence_and_variance(rows, customers, antecedent, consequent):
    n, x = (
        Counter(who for row, who in zip(rows, customers, strict=True) if {*row} >= {*items})
        for items in (antecedent, antecedent + consequent)
    )
    if not n:
        return None, 0
    p = x.total() / n.total()
    return p, sum((x[who] - p * n[who]) ** 2 for who in n) / n.total() ** 2


@settings(max_examples=20)
@given(SEEDS, SEEDS, st.booleans())
def test_compare_takes_a_customer_as_the_unit(seed, other, both_know):
    rng = random.Random(seed)
    first, second = small_shop(seed, 60), small_shop(seed, 30) + small_shop(other, 30)
    people = [
        rng.choices(range(15), k=60),
        rng.choices(range(15), k=60) if both_know else range(60),
    ]
    later = with_context(second, customer=people[1]) if both_know else second

    found = bk.compare(with_context(first, customer=people[0]), later, **MINING)

    assert found["p_value"].is_sorted()
    for *rule, p_value in found.select(*SIDES, "p_value").gather_every(5).rows():
        (p, v), (q, w) = (
            confidence_and_variance(rows, customers, *rule)
            for rows, customers in zip((first, second), people, strict=True)
        )
        if p is None or q is None or p == q:
            assert p_value == 1
        elif v + w > 1e-20:
            assert p_value == pytest.approx(math.erfc(abs(p - q) / math.sqrt(2 * (v + w))))


@pytest.mark.parametrize(("people", "p_value"), [(1, 1), (3, 2 / math.comb(6, 3))])
def test_a_few_customers_habits_are_no_change(people, p_value):
    first, second = (
        with_context([row] * 30, customer=[at % people for at in range(30)])
        for row in (["tea", "ice"], ["tea"])
    )
    found = bk.compare(first, second, min_count=5, antecedent=["tea"])
    assert found["p_value"].to_list() == [pytest.approx(p_value)]


@pytest.mark.filterwarnings("ignore::basketry.BasketryWarning")
def test_two_random_halves_of_the_customers_differ_in_nothing(invoices):
    known = invoices(quantity="Quantity", customer="CustomerID", where="CustomerID IS NOT NULL")
    people = known.to_frame()["customer"].unique().sort().to_list()
    chosen = pl.col("customer").is_in(random.Random(0).sample(people, len(people) // 2))
    halves = known.filter(chosen), known.filter(~chosen)
    by_basket = bk.compare(*(half.to_frame()["items"] for half in halves))
    assert by_basket["p_value"].min() < 0.05 / by_basket.height
    found = bk.compare(*halves)
    assert found["p_value"].min() > 0.05 / found.height
