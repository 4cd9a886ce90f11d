"""Known results on public data, and its giant baskets."""

import csv
from functools import cache

import basketry as bk
import polars as pl
import pytest
from polars.testing import assert_frame_equal, assert_series_equal

TASKS = {
    "utility": lambda least: {"min_utility": least},
    "closed_utility": lambda least: {"min_utility": least, "kind": "closed"},
    "top_utility": lambda top: {"top": top, "min_size": 1, "max_size": 10_000},
}


@pytest.fixture(scope="module")
def valued(shared):
    """Loads a file of `items:total:values` lines without the package's readers."""

    @cache
    def load(name):
        path = shared / "data/utility" / f"{name}.txt.gz"
        lines = pl.read_csv(path, separator=":", has_header=False, infer_schema=False)
        items, _, values = (column.str.strip_chars().str.split(" ") for column in lines)
        frame = pl.DataFrame({"item": items, "value": values}).with_row_index("basket")
        frame = frame.explode("item", "value").cast(pl.Int64)
        return bk.Baskets(frame, basket="basket", item="item", value="value")

    return load


@pytest.mark.parametrize("task", TASKS)
def test_every_workload_is_exact(task, shared, valued):
    workloads = csv.DictReader((shared / "utility_workloads.csv").read_text().splitlines())
    found, expected = [], []
    for row in (row for row in workloads if row["task"] == task):
        table = bk.high_utility_itemsets(valued(row["data"]), **TASKS[task](int(row["threshold"])))
        found.append((row["data"], table.height, table["utility"].sum()))
        expected.append((row["data"], int(row["results"]), int(row["checksum"])))

    assert found == expected != []


def test_a_threshold_of_zero_lists_every_itemset(valued):
    assert bk.high_utility_itemsets(valued("foodmart"), min_utility=0).height == 233_231


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ("chess_negative", {"min_utility": 110_000}),
        ("mushroom", {"min_utility": 100_000, "kind": "closed"}),
        ("online_retail", {"min_utility": 4_000_000, "max_size": 2}),
        ("online_retail", {"top": 2_000, "containing": 3931}),
    ],
)
def test_any_number_of_threads_gives_the_same_true_rows(data, options, valued):
    baskets = valued(data)
    one, *others = (bk.high_utility_itemsets(baskets, **options, threads=n) for n in (1, 2, 7))

    for other in others:
        assert_frame_equal(other, one, check_exact=True)
    assert one.height > 400
    assert_series_equal(baskets.utility(one), one["utility"])
    assert_series_equal(baskets.count(one), one["count"])


def test_the_cliff_of_two_giant_invoices_has_a_way_out(valued):
    baskets = valued("online_retail")

    assert bk.high_utility_itemsets(baskets, min_utility=9_500_000).height == 132
    with pytest.raises(bk.TooManyResults, match=r"giant baskets.*max_size or min_count") as error:
        bk.high_utility_itemsets(baskets, min_utility=9_000_000)
    way_out = error.value.suggestions[0]
    assert bk.high_utility_itemsets(baskets, min_utility=9_000_000, **way_out).height


def test_the_best_of_any_size_are_found_among_giant_baskets(valued):
    best = bk.high_utility_itemsets(valued("bms"), **TASKS["top_utility"](100))
    passing = bk.high_utility_itemsets(valued("bms"), min_utility=best["utility"].min())

    assert 145 in best["items"].list.len()
    assert_series_equal(valued("bms").utility(best), best["utility"])
    assert passing["utility"].top_k(100).sum() == best["utility"].sum()
