"""Complements: the definition, known figures, and what baskets know beside their items."""

import random
from fractions import Fraction

import basketry as bk
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.chance import twins
from tests.chance.shops import rounded, shuffled, small_shop, with_context
from tests.negative.twins import assert_rows

SHOP = bk.sample(3_000)
EVERY_PAIR = {"min_count": 1, "min_lift": 0, "alpha": None}
may_be_empty = pytest.mark.filterwarnings("ignore::basketry.EmptyResultWarning")


@may_be_empty
@settings(max_examples=50)
@given(
    st.integers(0, 2**32),
    st.sampled_from([12, 60, 300]),
    st.sampled_from([None, 8, 100]),
    st.fixed_dictionaries(
        {
            "min_count": st.sampled_from([5, 1, 2, 9]),
            "min_lift": st.sampled_from([Fraction(5, 4), 0, 1, 2]),
            "alpha": st.sampled_from([0.05, 0.4, 0.9, None]),
        }
    ),
)
def test_complements_match_the_definition(seed, baskets, people, options):
    rows = small_shop(seed, baskets)
    customers = people and random.Random(seed).choices(range(people), k=baskets)

    found = bk.complements(with_context(rows, customer=customers) if people else rows, **options)

    assert_rows(found, twins.complements(rows, customers=customers, **options))
    assert found.equals(found.sort(-pl.col("score"), "item_a", "item_b"))


def test_the_expected_counts_of_a_small_example():
    rows = [list(row) for row in ["ab", "ab", "ab", "cd", "abc", "acd", "d", "d"]]
    found = rounded(bk.complements(rows, **EVERY_PAIR), "item_a item_b count expected_count")
    assert {("a", "b", 4, 2.5594), ("c", "d", 2, 1.1049)} <= set(found)


def test_baskets_of_all_sizes_expect_as_many_pairs_as_they_have():
    rng = random.Random(0)
    found = bk.complements([rng.sample(range(70), size) for size in range(71)], **EVERY_PAIR)
    assert found["expected_count"].sum() == pytest.approx(found["count"].sum())


def test_a_lift_at_the_threshold_passes():
    assert bk.complements([range(49)] * 7, min_lift=1, alpha=None).height == 49 * 48 // 2


def test_the_complements_of_groceries(groceries):
    found = bk.complements(groceries)
    assert found.height == 54
    assert rounded(found.head(3), "item_a item_b count expected_count score") == [
        ("bottled beer", "liquor", 46, 6.5257, 100.7174),
        ("liquor", "red/blush wine", 21, 1.7863, 65.0753),
        ("flour", "sugar", 49, 12.7201, 59.6067),
    ]


@pytest.mark.filterwarnings("ignore::basketry.BasketryWarning")
def test_the_complements_of_online_retail(invoices):
    found = bk.complements(invoices(quantity="Quantity"))
    assert found.height == 38_330
    assert rounded(found.head(1), "item_a item_b count expected_count score") == [
        ("22726", "22727", 640, 112.634, 1169.0435)
    ]


@may_be_empty
def test_shuffled_baskets_have_no_findings(groceries):
    for baskets in map(shuffled, (groceries, SHOP)):
        assert bk.association_rules(baskets, top=1)["lift"][0] > 1
        assert bk.complements(baskets).height + bk.substitutes(baskets).height <= 2


def test_item_and_top_select_among_the_rows():
    found = bk.complements(SHOP)
    sushi = found.filter(pl.any_horizontal(pl.col("item_a", "item_b") == "nori"))
    assert sushi.height > 1
    assert bk.complements(SHOP, item="nori").equals(sushi)
    assert bk.complements(SHOP, item="nori", top=1).equals(sushi.head(1))
    assert bk.complements(SHOP, top=4, max_results=4).equals(found.head(4))


def test_sizes_are_taken_after_excluding():
    rows = [[item for item in row if item != "milk"] for row in SHOP.to_frame()["items"].to_list()]
    assert bk.complements(SHOP, excluding=["milk"]).equals(bk.complements(rows))


def test_one_customers_habit_is_one_observation():
    rows = [["kale", "custard"]] * 30 + [[a, b] for a in "abcdefgh" for b in "ijklmnop"]
    assert bk.complements(with_context(rows, customer=[None] * 94))["customers"].to_list() == [30]
    with pytest.warns(bk.EmptyResultWarning):
        assert bk.complements(with_context(rows, customer=[7] * 30 + [None] * 64)).is_empty()


def test_values_and_categories_add_columns():
    rng = random.Random(0)
    lines = [
        (at, item, rng.randint(1, 999) / 100, item.upper())
        for at, row in enumerate(small_shop(3, 400))
        for item in row
    ]
    table = pl.DataFrame(lines, schema=["order", "item", "paid", "shelf"], orient="row")
    baskets = bk.Baskets(table, basket="order", item="item", value="paid", category="shelf")

    found = bk.complements(baskets, **EVERY_PAIR)

    both = table.join(table, "order").group_by(item_a="item", item_b="item_right")
    means = both.agg(mean=(pl.col("paid") + pl.col("paid_right")).mean())
    joined = found.join(means, ["item_a", "item_b"], maintain_order="left")
    extra = (joined["count"] - joined["expected_count"]) * joined["mean"]
    assert found["extra_value"].to_list() == pytest.approx(extra.to_list())
    for side in "ab":
        assert found[f"category_{side}"].equals(found[f"item_{side}"].str.to_uppercase())
    with pytest.warns(bk.EmptyResultWarning):
        assert bk.complements(baskets, min_count=1_000).schema == found.schema
