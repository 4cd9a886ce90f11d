"""The generated shop."""

import hashlib

import basketry as bk
import polars as pl
import pytest
from basketry import shop


def test_a_seed_decides_the_baskets():
    first = bk.sample(20_000, seed=3).to_frame()

    assert first.equals(bk.sample(20_000, seed=3).to_frame())
    assert not first.equals(bk.sample(20_000, seed=4).to_frame())


@pytest.mark.parametrize("size", [0, 1, 8193])
def test_there_are_as_many_baskets_as_asked_for(size):
    assert len(bk.sample(size)) == size
    assert len(bk.sample(size, customers=True, times=True, prices=True).to_frame()) == size


@pytest.mark.parametrize("seed", [1, 2])
def test_cosine_finds_what_was_planted_and_nothing_else(seed):
    found = bk.correlated_itemsets(bk.sample(50_000, seed=seed), min_cosine=0.55)["items"].to_list()
    planted = [sorted(items) for items in (*shop.BUNDLES, *shop.RARE_COMPANIONS)]

    assert all(items in found for items in planted)
    assert all(any(set(items) <= set(bundle) for bundle in planted) for items in found)


def test_the_default_baskets_are_those_of_the_first_release():
    rows = str(bk.sample().to_frame().rows())

    assert hashlib.md5(rows.encode()).hexdigest() == "13343dff8af5f5acac038dd8e43085d3"


def test_times_and_prices_leave_the_items_as_they_are():
    frame = bk.sample(9000, times=True, prices=True).to_frame()

    assert frame["items"].equals(bk.sample(9000).to_frame()["items"])
    assert frame["time"].is_sorted()
    assert frame["time"].dt.date().n_unique() == 365
    values = frame.explode("items", "values").filter(items="nappies")["values"]
    assert set(values) == {8.99}


def test_customers_come_back_for_their_favourites_and_buy_sequels_in_order():
    baskets = bk.sample(60_000, customers=True, times=True)
    lines = baskets.to_frame().explode("items")

    hits = dict(bk.backtest(baskets).select("method", "hit_rate").rows())
    assert hits["basketry"] > hits["buy_again"] > hits["best_sellers"]
    assert sorted(bk.substitutes(baskets).select("item_a", "item_b").rows()) == sorted(
        shop.SUBSTITUTES
    )
    for sequel in shop.SEQUELS:
        bought = lines.filter(pl.col("items").is_in(sequel)).cast({"items": pl.Enum(sequel)})
        bought = bought.sort("time", "items").group_by("customer").agg("items")
        assert {tuple(items) for items in bought["items"]} == {
            sequel[:length] for length in range(1, len(sequel) + 1)
        }
