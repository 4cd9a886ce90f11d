"""The maximal itemsets among the closed ones."""

import basketry as bk
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st


@given(
    st.lists(st.sets(st.sampled_from("abcdef"), min_size=1).map(sorted), min_size=1, max_size=12)
)
def test_maximal_itemsets_are_the_closed_ones_that_no_other_holds(rows):
    closed = bk.closed_itemsets(rows, min_count=1)
    expected = [
        row for row in closed.rows() if not any({*row[0]} < {*other} for other in closed["items"])
    ]

    assert bk.expand_closed(pl.concat([closed, closed]), kind="maximal").rows() == expected


def test_groups_are_not_mixed():
    closed = bk.closed_itemsets([["a", "b"], ["a"]], min_count=1)
    grouped = pl.concat(closed.select(pl.lit(shop).alias("shop"), pl.all()) for shop in "xy")

    with pytest.raises(bk.InputError, match="grouped by shop"):
        bk.expand_closed(grouped)
