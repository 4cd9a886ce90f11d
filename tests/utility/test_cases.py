"""Small cases whose results are known, and what bad calls say."""

from decimal import Decimal
from fractions import Fraction

import basketry as bk
import polars as pl
import pytest

from tests.utility.twins import with_values

# Utility rises from b to ab and falls from bd to bcd, and a is worth less than nothing once.
ROWS = [
    {"a": 5, "b": 2, "c": -1},
    {"a": 10, "b": 4},
    {"b": 2, "c": -1, "d": 6},
    {"a": -5, "d": 3},
    {"a": 5, "b": 2, "c": -1, "d": 3},
]


def found(rows=ROWS, **options):
    table = bk.high_utility_itemsets(with_values(rows), **options)
    return {"".join(items): utility for items, utility in table.select("items", "utility").rows()}


def test_values_of_any_sign():
    assert found(min_utility=11) == {"ab": 28, "a": 15, "bd": 13, "d": 12, "abc": 12, "bcd": 11}
    assert found(min_utility=12, kind="closed").keys() == {"ab", "a", "d", "abc"}
    assert list(found(top=3)) == ["ab", "bd", "abc"]


def test_the_columns():
    table = bk.high_utility_itemsets(with_values(ROWS), top=1, excluding="d")

    assert table.rows(named=True) == [
        {"items": ["a", "b"], "utility": 28, "share": 28 / 42, "count": 3, "support": 0.6}
    ]
    assert table.dtypes == [pl.List(pl.String), pl.Int64, pl.Float64, pl.Int64, pl.Float64]


@pytest.mark.parametrize("share", [11 / 42, Fraction(11, 42), Decimal("0.24")])
def test_a_share_is_of_the_positive_values_and_inclusive(share):
    assert found(min_share=share) == found(min_utility=11)


def test_decimal_amounts_are_exact():
    baskets = with_values([{"tea": 0.1}, {"tea": 0.7}])

    assert bk.high_utility_itemsets(baskets, min_utility=0.8)["utility"].to_list() == [0.8]
    assert baskets.utility([["tea"], ["jam"], []]).to_list() == [0.8, 0.0, 0.0]
    with pytest.warns(bk.EmptyResultWarning):
        assert bk.high_utility_itemsets(baskets, min_utility=0.80001).is_empty()


def test_sums_are_exact_past_the_floats():
    assert found([{"a": 2**60}, {"a": 1}], min_utility=2**60 + 1) == {"a": 2**60 + 1}
    assert len(found(min_utility=-(10**30))) == 15


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ({}, {2, 3, 4}),
        ({"max_size": 1}, {1}),
        ({"min_size": 5}, {5}),
        ({"containing": list("abcde")}, {5}),
        ({"min_count": 1, "min_size": 1}, {1, 2, 3, 4}),
        ({"min_utility": 1, "top": 100}, {1, 2, 3, 4, 5, 6}),
    ],
)
def test_default_sizes_apply_without_a_utility_threshold(options, sizes):
    assert set(map(len, found([dict.fromkeys("abcdef", 1)], **options))) == sizes


def test_ties_in_giant_baskets_go_by_size_and_label():
    giants = with_values([dict.fromkeys(range(600), 1)] * 2)
    mostly_free = with_values([dict.fromkeys(range(300), 0) | {7: 5, 9: 5}, {7: 1, 8: 0}])

    best = bk.high_utility_itemsets(giants, top=3)["items"].to_list()
    assert best == [[0, 1, 2, 3], [0, 1, 2, 4], [0, 1, 2, 5]]
    best = bk.high_utility_itemsets(mostly_free, top=3, max_size=999)["items"].to_list()
    assert best == [[7, 9], [0, 7, 9], [1, 7, 9]]


def test_a_giant_basket_gives_its_few_results_or_too_many():
    giant = with_values([dict.fromkeys(range(2_000), 1)])

    assert bk.high_utility_itemsets(giant, min_utility=1_999).height == 2_001
    with pytest.raises(bk.TooManyResults, match="max_size"):
        bk.high_utility_itemsets(giant, min_utility=1_000)


def test_max_results_is_exact():
    long = [dict.fromkeys("abcdefghijklmnopqrstuvwx", 1)]

    assert len(found(long, min_utility=22, max_results=301)) == 301
    with pytest.raises(bk.TooManyResults):
        found(long, min_utility=22, max_results=300)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"min_utility": 29}, r"highest utility is 28.*min_utility=28"),
        ({"min_share": 0.9}, r"share of 0.667.*min_utility=28, min_share=None"),
        ({"min_count": 5}, "min_count=3"),
        ({"containing": "e"}, "No basket holds 'e'"),
        ({"containing": "c", "max_size": 1}, "positive utility"),
    ],
)
def test_an_empty_result_says_why(options, reason):
    with pytest.warns(bk.EmptyResultWarning, match=reason):
        assert found(**options) == {}


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"min_utility": 1, "min_share": 0.1}, "not both"),
        ({"min_share": 500}, "min_utility=500"),
        ({"min_utility": float("nan")}, "min_utility must be"),
        ({"kind": "maximal"}, "'all', 'closed'"),
        ({"min_size": 3, "max_size": 2}, "below min_size"),
    ],
)
def test_bad_options_are_refused(options, remedy):
    with pytest.raises(ValueError, match=remedy):
        found(**options)


def test_baskets_without_values_are_refused():
    baskets = bk.Baskets([["tea", "jam"]])

    with pytest.raises(bk.InputError, match=r"value=.*price=.*quantity="):
        bk.high_utility_itemsets(baskets)
    with pytest.raises(bk.InputError, match=r"value=.*price=.*quantity="):
        baskets.utility([["tea"]])


@pytest.mark.parametrize("values", [[1.0, None], [1.0, float("inf")], [2**62, 2**62]])
def test_values_that_cannot_be_added_are_refused(values):
    with pytest.raises(bk.InputError, match="value"):
        with_values([{"tea": value} for value in values])


def test_the_command_line(cli, tmp_path):
    path = tmp_path / "sales.csv"
    path.write_text("order,item,profit\n1,tea,1.5\n1,jam,2\n2,tea,4\n")
    flags = ["--basket", "order", "--item", "item", "--value", "profit", "--kind", "utility"]

    status, printed, _ = cli("itemsets", path, *flags, "--min-utility", 3.5, "-o", "-")

    assert status == 0
    assert sorted(pl.read_csv(printed.encode())["utility"]) == [3.5, 5.5]
