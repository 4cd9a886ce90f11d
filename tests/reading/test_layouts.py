"""`Baskets` from data in memory, in each layout."""

import datetime as dt
import math
import pickle
import re
import subprocess
import sys
from collections import Counter

import basketry as bk
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

BASKETS = [["jam", "tea"], ["tea"], ["egg", "jam", "tea"], ["egg"]]
LONG = {"order": [7, 7, 5, 9, 9, 9, 2], "item": ["tea", "jam", "tea", "egg", "jam", "tea", "egg"]}
ONEHOT = {"egg": [0, 0, 1, 1], "jam": [1, 0, 1, 0], "tea": [1, 1, 1, 0]}
PADDED = [["tea", "jam", None], ["tea", None, None], ["egg", "jam", "tea"], ["egg", None, None]]
MATRIX = np.array(list(ONEHOT.values())).T
FRAMES = {
    "polars": lambda frame: frame,
    "lazy": pl.DataFrame.lazy,
    "pandas": pl.DataFrame.to_pandas,
    "objects": lambda frame: frame.to_pandas().astype(object),
    "nullable": lambda frame: frame.to_pandas().convert_dtypes(),
    "arrow": pl.DataFrame.to_arrow,
    "duckdb": lambda frame: duckdb.from_arrow(frame.to_arrow()),
}
each_frame = pytest.mark.parametrize("convert", FRAMES.values(), ids=FRAMES)


def rows(baskets):
    return baskets.to_frame()["items"].to_list()


def counts(baskets, min_count=1):
    found = bk.frequent_itemsets(baskets, min_count=min_count)
    return {"".join(items): count for items, count, _ in found.rows()}


def dropped(baskets):
    return dict(baskets.dropped.rows())


def test_an_item_twice_counts_once():
    baskets = bk.Baskets([list("aab"), list("ab"), list("bbb")])
    assert counts(baskets) == {"a": 2, "b": 3, "ab": 2}
    assert dropped(baskets) == {"repeated item": 3}
    assert "dropped nothing; repeated items counted once: 3" in repr(baskets)


def test_padding_is_no_item():
    baskets = bk.Baskets([["a", None], ["a", math.nan, "b"], ["", "b"], [None, pd.NA]])
    assert (len(baskets), counts(baskets)) == (4, {"a": 2, "b": 2, "ab": 1})
    assert rows(bk.Baskets([["NA"]])) == [["NA"]]


@each_frame
def test_rows_without_a_quantity_are_dropped(convert):
    lines = [(1, "a", 2), (1, "b", 1), (1, "b", 3), (2, "a", 1), (2, "b", 0), (3, "a", -1)]
    frame = pl.DataFrame(lines, ["b", "i", "q"], orient="row")
    baskets = bk.Baskets(convert(frame), basket="b", item="i", quantity="q")
    assert (len(baskets), counts(baskets)) == (2, {"a": 2, "b": 1, "ab": 1})
    assert dropped(baskets) == {"quantity <= 0": 2, "repeated item": 1}


@pytest.mark.parametrize("layout", [None, "onehot"])
def test_one_hot_cells_may_be_quantities(layout):
    baskets = bk.Baskets(pl.DataFrame({"a": [2, 1, 0], "b": [3, 0, -1]}), layout=layout)
    assert (len(baskets), counts(baskets)) == (3, {"a": 2, "b": 1, "ab": 1})
    assert dropped(baskets) == {"negative quantity": 1}


def test_integer_labels_stay_integers():
    found = bk.frequent_itemsets([[10, 2], [2, 10], [7]], min_count=2)
    assert sorted(found.select("items", "count").rows()) == [([2], 2), ([2, 10], 2), ([10], 2)]


def test_a_string_is_no_basket_of_letters():
    with pytest.raises(bk.InputError, match=r"wrap.*split"):
        bk.Baskets(["milk", "tea"])
    frame = pl.DataFrame({"a": ["milk, tea", "milk"]})
    assert counts(bk.Baskets(frame)) == {"milk": 2, "tea": 1, "milktea": 1}


@pytest.mark.parametrize("options", [{}, {"basket": "order", "item": "item"}])
def test_a_frame_is_not_its_column_names(options):
    frame = pd.DataFrame({"order": [1, 1, 2], "item": ["tea", "jam", "tea"]})
    assert counts(bk.Baskets(frame, **options)) == {"tea": 2, "jam": 1, "jamtea": 1}


@pytest.mark.parametrize("wrap", [list, iter, pl.Series, pd.Series])
def test_empty_baskets_count(wrap):
    rules = bk.association_rules(wrap([["a", "b"], ["a", "b"], [], []]), min_count=2)
    assert rules.select("support", "total", "lift").rows() == [(0.5, 4, 2)] * 2


@each_frame
@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (pl.DataFrame(LONG), {}),
        (pl.DataFrame(LONG).with_columns(x=1.5), {"basket": "ORDER", "item": " Item"}),
        (pl.DataFrame(LONG).cast({"item": pl.Categorical}), {"basket": "order"}),
        (pl.DataFrame({"x": BASKETS}), {}),
        (pl.DataFrame({"n": [4, 3, 2, 1], "x": BASKETS}), {}),
        (pl.DataFrame({"x": [";".join(it) for it in BASKETS]}), {}),
        (pl.DataFrame({"x": [str(it) for it in BASKETS]}), {}),
        (pl.DataFrame({"x": [",".join(it) for it in BASKETS], "y": 1}), {"item": "x"}),
        (pl.DataFrame(PADDED, orient="row"), {}),
        (pl.DataFrame(PADDED, ["first", "second", "third"], orient="row"), {}),
        (pl.DataFrame(PADDED, orient="row").with_columns(n=1), {"ignore": "n"}),
        (pl.DataFrame(ONEHOT), {}),
        (pl.DataFrame(ONEHOT).cast(pl.Boolean).with_row_index("id"), {}),
        (pl.DataFrame(ONEHOT).select(pl.all().replace_strict({0: "No", 1: " yes"})), {}),
        (pl.DataFrame(ONEHOT).select(pl.all().replace_strict({0: math.nan, 1: 2.5})), {}),
        (pl.DataFrame({"who": list("wxyz"), **ONEHOT}).cast({"jam": pl.Boolean}), {}),
    ],
)
def test_every_layout_gives_the_same_baskets(frame, options, convert):
    assert rows(bk.Baskets(convert(frame), **options)) == BASKETS


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (pd.DataFrame(ONEHOT).astype(pd.SparseDtype(int, 0)), {}),
        (pd.DataFrame(ONEHOT).astype(bool).astype(pd.SparseDtype(bool, True)), {}),
        (pd.DataFrame(LONG).astype("category"), {}),
        (pd.DataFrame(LONG).astype("string[python]"), {}),
        (pd.DataFrame(LONG).set_index("order"), {"basket": "order"}),
        (pd.DataFrame(PADDED), {}),
        (pd.Series([frozenset(it) for it in BASKETS]), {}),
        (pa.array(BASKETS), {}),
        (pa.chunked_array([BASKETS[:1], BASKETS[1:]]), {}),
        (pl.Series(BASKETS).cast(pl.List(pl.Categorical)), {}),
        (pl.Series(PADDED, dtype=pl.Array(pl.String, 3)), {}),
        (np.array(PADDED), {}),
        (np.array(list(zip(*LONG.values(), strict=True)), object), {"basket": 0, "item": 1}),
        (dict(zip("abcd", BASKETS, strict=True)), {}),
        (LONG, {"basket": "order", "item": "item"}),
        (pl.DataFrame(LONG).to_dicts(), {"basket": "order", "item": "item"}),
    ],
)
def test_other_containers_give_the_same_baskets(data, options):
    assert rows(bk.Baskets(data, **options)) == BASKETS


@pytest.mark.parametrize(
    "matrix",
    [
        MATRIX,
        MATRIX.astype(bool).copy(order="C"),
        np.where(MATRIX, 2.5, np.nan),
        sparse.csr_array(MATRIX),
        sparse.csc_matrix(MATRIX),
        sparse.coo_array(
            ([1] * 8 + [-1], ([0, 0, 1, 2, 2, 2, 3, 3, 3], [1, 2, 2, 0, 1, 2, 0, 1, 1]))
        ),
        pd.DataFrame(MATRIX),
    ],
)
@pytest.mark.parametrize("layout", [None, "onehot"])
def test_the_items_of_a_matrix_are_its_column_numbers(matrix, layout):
    assert rows(bk.Baskets(matrix, layout=layout)) == [[1, 2], [2], [0, 1, 2], [0]]


@each_frame
def test_categorical_items_name_their_column(convert):
    frame = pl.DataFrame({"id": [5, 6], "size": [1, None], "hue": ["red", ""], "on": [True, False]})
    baskets = bk.Baskets(convert(frame), layout="categorical")
    assert baskets.to_frame().rows() == [(5, ["hue=red", "on=true", "size=1"]), (6, ["on=false"])]
    assert dropped(baskets) == {"missing item": 2}


@settings(max_examples=60)
@given(
    lines=st.lists(
        st.tuples(
            st.sampled_from([None, 1, 2, 3]),
            st.sampled_from([None, "", "p", "a key of more than twelve bytes"]),
            st.sampled_from([None, "", "a", "b", "a label of more than twelve bytes"]),
            st.sampled_from([None, math.nan, -1.0, 0.0, 0.5, 1.0, 1.0, 2.0]),
        ),
        max_size=30,
    ),
    width=st.integers(1, 2),
    lazy=st.booleans(),
)
def test_long_tables_match_the_definition(lines, width, lazy):
    bought = [line for line in lines if line[3] is not None and line[3] > 0]
    expected = {}
    for line in bought:
        if all(line[:width]) and line[2]:
            expected.setdefault(line[:width], set()).add(line[2])

    schema = {"k": pl.Int16, "l": pl.String, "i": pl.String, "q": pl.Float64}
    frame = pl.DataFrame(lines, schema, orient="row")
    options = {"basket": ["k", "l"][:width], "item": "i", "quantity": "q"}
    baskets = bk.Baskets(frame.lazy() if lazy else frame, **options)

    ids = [(it,) if width == 1 else tuple(it.values()) for it in baskets.to_frame()["basket"]]
    assert dict(zip(ids, map(set, rows(baskets)), strict=True)) == expected
    assert baskets.items["count"].sum() + baskets.dropped["rows"].sum() == len(lines)


def test_a_large_long_table_matches_a_group_by():
    numbers = np.random.default_rng(0).integers(0, [60_000, 500], (1_100_000, 2))
    frame = pl.DataFrame(numbers, ["basket", "items"]).select(pl.all() * 10**10).cast(pl.String)
    expected = frame.group_by("basket", maintain_order=True).agg(pl.col("items").unique().sort())
    assert bk.Baskets(frame, basket="basket", item="items").to_frame().equals(expected)


@pytest.mark.parametrize(
    "key",
    [
        pl.Series([dt.date(2024, 1, 2), dt.date(2024, 1, 1)]),
        pl.Series([dt.datetime(2024, 1, 2), dt.datetime(2024, 1, 1)]).dt.replace_time_zone("CET"),
        pl.Series([0.1, 17850.0]),
        pl.Series([True, False]),
        pl.Series([b"\xff", b"a"]),
        pl.Series([2**64 - 1, 0], dtype=pl.UInt64),
        pl.Series([2**100, 0], dtype=pl.Int128),
        pl.Series([3, 1]).cast(pl.Decimal(9, 2)),
        pl.Series([{"a": 1, "b": "x"}, {"a": 1, "b": "y"}]),
    ],
    ids=lambda it: str(it.dtype),
)
def test_ids_keep_their_type(key):
    frame = pl.DataFrame({"k": key.gather([0, 1, 0]), "i": [1, 2, 3]})
    baskets = bk.Baskets(frame, basket="k", item="i")
    for again in (baskets, pickle.loads(pickle.dumps(baskets)), bk.Baskets(baskets.to_frame())):
        assert again.to_frame()["basket"].equals(key, check_dtypes=True)
        assert rows(again) == [[1, 3], [2]]


def test_a_pandas_index_gives_the_ids():
    long = pd.DataFrame(LONG)
    for data in (pd.crosstab(long.order, long.item), long.groupby("order").item.agg(list)):
        assert bk.Baskets(data).containing("jam").to_list() == [7, 9]


@pytest.mark.parametrize(
    ("given", "kept"),
    [(pl.UInt8, pl.UInt8), (pl.Int32, pl.Int32), (pl.Int128, pl.Int64), (pl.Float32, pl.Int64)],
)
def test_labels_keep_their_integer_type(given, kept):
    frame = pl.DataFrame({"k": [1, 1, 2], "i": [200, 3, None]}).cast({"i": given})
    for data in (frame, frame.group_by("k", maintain_order=True).agg("i").head(1)):
        found = bk.Baskets(data, basket="k", item="i").to_frame()["items"]
        assert (found.to_list(), found.dtype) == ([[3, 200]], pl.List(kept))


def test_a_null_list_is_an_empty_basket_whatever_it_spans():
    lists = pl.DataFrame({"x": [[1], [2], [3]]}).select(pl.when(pl.int_range(3) != 1).then("x"))
    assert rows(bk.Baskets(lists)) == rows(bk.Baskets(lists.to_series())) == [[1], [], [3]]


def test_lists_that_share_an_id_merge():
    frame = pl.DataFrame({"k": [2, 1, 2, None, 3], "x": ["a,b", "c", "b,d", "e", None]})
    baskets = bk.Baskets(frame, layout="lists", basket="k", item="x")
    assert baskets.to_frame().rows() == [(2, ["a", "b", "d"]), (1, ["c"]), (3, [])]
    assert dropped(baskets) == {"missing basket id": 1, "missing item": 1, "repeated item": 1}


def test_a_lazy_frame_is_read_once_and_only_where_needed():
    seen = Counter()

    def watch(column):
        seen[column.name] += len(column)
        return column

    frame = pl.LazyFrame({**LONG, "x": 1})
    frame = frame.with_columns(pl.all().map_batches(watch, pl.self_dtype(), is_elementwise=True))
    assert rows(bk.Baskets(frame, basket="order", item="item")) == BASKETS
    assert seen == {"order": 7, "item": 7}


@pytest.mark.parametrize(
    "data",
    [
        pl.DataFrame({**LONG, "price": 1.5}),
        pl.DataFrame({"a": LONG["order"], "b": LONG["item"]}),
        pl.DataFrame({"a": [1, 1, 2, 3], "b": [5, 6, 5, 7]}),
        pl.DataFrame({"order": [1, 2, 3], "items": ["a,b", "b,c", "a"]}),
        pl.DataFrame({"order": [1, 1, 2, 3], **ONEHOT}),
        pl.DataFrame({"order": [*range(1500), 1], "a": True, "b": False}),
        pl.DataFrame({"hue": ["red", "blue", "red"], "size": ["S", "M", "M"]}),
        pl.DataFrame({"Q1": list("abab"), "Q2": list("aabb"), "Q3": ["a", "b", "c", None]}),
        pl.DataFrame({"items": BASKETS, "count": 1}),
        np.array([[1, 2, 0], [3, 0, 0]]),
        {"a": ["x", "y"], "b": ["x", "z"]},
    ],
)
def test_an_undecided_table_shows_calls_that_work(data):
    with pytest.raises(bk.InputError) as error:
        bk.Baskets(data)
    calls = re.findall(r"^ +(Baskets\(data.*\))  #", str(error.value), re.MULTILINE)
    assert calls
    assert all(len(eval(call, {"Baskets": bk.Baskets, "data": data})) for call in calls)
    assert str(pickle.loads(pickle.dumps(error.value))) == str(error.value)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("orders.csv", {}, "call read"),
        (5, {}, "Cannot read baskets"),
        ([[1, "a"]], {}, "mixes"),
        ([["x" * 70_000]], {}, "limit is 65536"),
        (pl.DataFrame(), {}, "No column"),
        (pl.Series([[1.5]]), {}, "holds 1.5"),
        (pl.Series([[[1]]]), {}, "strings or integers"),
        (pl.Series([[dt.date(2024, 1, 1)]]), {}, "strings or integers"),
        (pl.DataFrame(LONG), {"basket": "ordre", "item": "item"}, "Did you mean 'order'"),
        (pl.DataFrame(LONG), {"basket": "item", "item": "item"}, "twice"),
        (pl.DataFrame(LONG), {"item": "item"}, 'basket="order"'),
        (pl.DataFrame(LONG), {"item": "item", "layout": "rows"}, "Leave out item="),
        (pl.DataFrame({"a": [1], "A": [1], "i": [1]}), {"basket": "a ", "item": "i"}, "exactly"),
        (
            pl.DataFrame({"a": ["1", "0", "1"], "b": ["0", "0", "?!"]}),
            {"layout": "onehot"},
            "'b', row 2",
        ),
        (pl.DataFrame({"a": [1], "b": ["x"]}), {"layout": "rows"}, "'a' holds numbers"),
        (pd.DataFrame({"k": [1, 1], "i": [b"1", 2]}), {"basket": "k", "item": "i"}, "mixes"),
        (bk.Baskets([[1]]), {"item": "i"}, "already"),
    ],
)
def test_bad_data_gets_a_remedy(data, options, message):
    with pytest.raises(bk.InputError, match=message):
        bk.Baskets(data, **options)


def test_labels_that_differ_in_case_are_named_once(recwarn):
    baskets = bk.Baskets([["Tea", "tea"], ["jam"]])
    assert baskets.count([["Tea", "tea"]]).to_list() == [1]
    assert ["'Tea' and 'tea'" in str(it.message) for it in recwarn] == [True]


def test_a_column_name_is_no_pattern():
    frame = pl.DataFrame({"*": [True, False], "^a.*$": [True, True], "ab": [False, True]})
    assert rows(bk.Baskets(frame)) == [["*", "^a.*$"], ["^a.*$", "ab"]]


def test_a_pickle_keeps_what_was_read_and_names_its_version():
    baskets = bk.Baskets(pl.DataFrame(LONG).vstack(pl.DataFrame(LONG)))
    assert repr(pickle.loads(pickle.dumps(baskets))) == repr(baskets)
    restore, (version, *stored) = baskets.__reduce__()
    with pytest.raises(bk.InputError, match="Upgrade"):
        restore(version + 1, *stored)


def test_pandas_scipy_and_pyarrow_stay_optional():
    code = """
import sys, basketry, polars
basketry.Baskets(polars.DataFrame({"a": [True], "b": [1]}))
assert not {"pandas", "scipy", "pyarrow"} & set(sys.modules)
sys.modules["pyarrow"] = None
import pandas
frame = pandas.DataFrame({"order": [1, 1, 2], "item": ["a", None, "b"]})
assert basketry.Baskets(frame).to_frame().rows() == [(1, ["a"]), (2, ["b"])]
"""
    subprocess.run([sys.executable, "-c", code], check=True)
