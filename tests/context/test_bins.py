"""Numeric columns of a categorical table."""

import io

import basketry as bk
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

PEOPLE = pl.DataFrame(
    {"age": range(2, 102), "kids": [0, 1, 2, 3] * 25, "old": ["no"] * 50 + ["yes"] * 50}
)


def items(data, column, **options):
    found = bk.Baskets(data, layout="categorical", **options).items.sort("item")
    return found.filter(pl.col("item").str.starts_with(column)).select("item", "count").rows()


def test_many_numbers_get_four_bins_of_equal_count():
    baskets = bk.Baskets(PEOPLE, layout="categorical")
    from_file = bk.read(io.BytesIO(PEOPLE.write_csv().encode()), layout="categorical")

    assert items(PEOPLE, "age") == [
        (f"age={it}", 25) for it in ("[2, 27)", "[27, 52)", "[52, 77)", "[77, 101]")
    ]
    assert len(items(PEOPLE, "kids")) == 4
    assert "in bins: age" in repr(baskets)
    assert from_file.to_frame().equals(baskets.to_frame())


def test_bins_can_be_chosen():
    assert items(PEOPLE, "age", bins=2) == [("age=[2, 52)", 50), ("age=[52, 101]", 50)]
    assert (
        len(items(PEOPLE, "age", bins=False))
        == len(items(PEOPLE, "age", bins={"AGE": False}))
        == 100
    )
    assert items(PEOPLE, "kids", bins={"kids": [1]}) == [("kids=[0, 1)", 25), ("kids=[1, 3]", 75)]
    assert [count for _, count in items(PEOPLE, "age", bins={"age": [0, 18, 65, 200]})] == [
        16,
        47,
        37,
    ]
    assert len(items(PEOPLE.cast(pl.String), "age")) == 100
    with pytest.raises(bk.InputError, match="'old' holds 'no'"):
        items(PEOPLE, "old", bins={"old": 2})


def test_a_very_common_value_costs_no_bins():
    table = pl.DataFrame({"gain": [0] * 900 + list(range(1, 100))})

    assert [count for _, count in items(table, "gain")] == [900, 33, 33, 33]


@given(
    st.lists(st.floats(allow_nan=False) | st.integers(-120, 120).map(float), min_size=1),
    st.integers(1, 6),
)
def test_each_value_is_in_its_bin_and_labels_sort(values, bins):
    table = pl.DataFrame({"x": values})

    rows = bk.Baskets(table, layout="categorical", bins={"x": bins}).to_frame()["items"].to_list()

    for value, [label] in zip(values, rows, strict=True):
        low, high = map(float, label[3:-1].split(","))
        assert low <= value < high or (value == high and label.endswith("]"))
    by_value = [label for _, [label] in sorted(zip(values, rows, strict=True))]
    assert by_value == sorted(by_value)
    assert len(set(by_value)) <= bins


def test_a_column_stands_for_its_items_in_rules(tmp_path, cli):
    PEOPLE.write_csv(tmp_path / "people.csv")
    baskets = bk.Baskets(PEOPLE, layout="categorical", bins=2)

    rules = bk.association_rules(baskets, antecedent="age", consequent="old", min_count=1)
    flags = ["--layout", "categorical", "--bins", "age=2", "--consequent", "old"]

    assert sorted(rules.select("antecedent", "consequent").rows()) == [
        (["age=[2, 52)"], ["old=no"]),
        (["age=[52, 101]"], ["old=yes"]),
    ]
    assert "age=[52, 101]" in cli("rules", tmp_path / "people.csv", *flags)[1]
