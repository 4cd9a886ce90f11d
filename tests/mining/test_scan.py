"""Itemsets streamed into a lazy frame."""

import os
import time
from contextlib import suppress
from pathlib import Path

import basketry as bk
import numpy as np
import polars as pl
import pytest
from basketry import _core
from basketry.baskets import as_coded
from basketry.mining.query import ItemsetQuery
from basketry.run.job import Job

SHOP = bk.sample(20_000)
# 2^60 - 1 itemsets.
TWINS = [range(60)] * 2


@pytest.mark.parametrize(
    ("miner", "kind", "options"),
    [
        (bk.frequent_itemsets, "all", {"min_count": 5}),
        (bk.frequent_itemsets, "all", {"min_count": 3, "max_size": 4, "containing": "milk"}),
        (bk.closed_itemsets, "closed", {"min_count": 6}),
        (bk.maximal_itemsets, "maximal", {"min_count": 6}),
        (bk.correlated_itemsets, "all", {"min_cosine": 0.01}),
    ],
)
def test_the_scan_gives_the_miners_rows_in_its_order(miner, kind, options):
    scan = bk.scan_itemsets(SHOP, kind=kind, **options)

    assert scan.collect().equals(miner(SHOP, **options))
    assert scan.collect_schema() == scan.collect().schema


@pytest.mark.parametrize(
    "query",
    [
        lambda it: it.filter(pl.col("count") > 9),
        lambda it: it.filter(pl.col("items").list.contains("milk")).select("support", "count"),
        lambda it: it.head(20_000),
        lambda it: it.head(0),
        lambda it: it.slice(30_000, 7),
        lambda it: it.head(20_000).filter(pl.col("count") == 5),
        lambda it: it.filter(pl.col("count") == 5).head(20_000),
        lambda it: it.filter(pl.col("count") > pl.col("count").mean()),
        lambda it: it.select(pl.len()),
        lambda it: it.tail(3),
    ],
)
def test_queries_on_the_scan_equal_those_on_the_table(query):
    table = bk.frequent_itemsets(SHOP, min_count=5)

    assert query(bk.scan_itemsets(SHOP, min_count=5)).collect().equals(query(table))


def test_the_scan_sinks_to_parquet(tmp_path):
    bk.scan_itemsets(SHOP, min_count=5).sink_parquet(tmp_path / "all.parquet")

    assert pl.read_parquet(tmp_path / "all.parquet").equals(bk.frequent_itemsets(SHOP, min_count=5))


@pytest.mark.skipif(not os.path.isdir("/proc/self/task"), reason="counts threads through /proc")
def test_head_ends_an_endless_search():
    def searching():
        with suppress(OSError):  # A thread may end meanwhile.
            return any(
                "basketry" in it.read_text() for it in Path("/proc/self/task").glob("*/comm")
            )
        return searching()

    endless = bk.scan_itemsets(TWINS, min_count=2, max_results=None)
    seen = []

    def watch(_batch):
        seen.append(searching())
        return True  # Stops the query.

    endless.sink_batches(watch)
    assert seen[0]
    assert bk.scan_itemsets(TWINS, min_count=2).head(5).collect().height == 5
    assert endless.filter(pl.col("items").list.len() == 12).head(5).collect().height == 5
    while searching():
        pl.select(1)  # Polars lets go of a finished source in its next call.
        time.sleep(0.02)


def test_a_search_that_no_one_reads_pauses_until_asked_again():
    def wait_until(*, busy):
        while True:
            before = time.process_time()
            time.sleep(0.1)
            if (time.process_time() - before > 0.02) == busy:
                return

    # An endless search that finds nothing, and so is never held up by its own results.
    rows = [
        np.flatnonzero(row).tolist() for row in np.random.default_rng(0).random((200, 400)) < 0.7
    ]
    baskets = as_coded(rows, Job())
    scan = _core.mining.Scan(baskets.core, ItemsetQuery(min_count=20, min_size=60), 1)

    wait_until(busy=False)
    assert next(scan)[0] is None
    wait_until(busy=True)


def test_the_scan_honours_max_results():
    with pytest.raises(bk.TooManyResults, match='kind="closed" gives 1'):
        bk.scan_itemsets(TWINS, min_count=2).collect()
    with pytest.raises(bk.TooManyResults):
        bk.scan_itemsets(SHOP, min_count=5, max_results=50_000).collect()


def test_an_empty_scan_says_why():
    with pytest.warns(bk.EmptyResultWarning, match="most frequent item"):
        assert bk.scan_itemsets(SHOP, min_support=1).collect().columns == [
            "items",
            "count",
            "support",
        ]
    with pytest.raises(ValueError, match="needs a threshold"):
        bk.scan_itemsets(SHOP)
