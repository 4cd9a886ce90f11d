"""Times encoding with context, groups beside a Python loop, and recommending from a history."""

import warnings
from datetime import datetime
from functools import partial
from pathlib import Path

import basketry as bk
import large
import numpy as np
import polars as pl
from harness import arguments, best_times, print_header, print_row

RETAIL = {"basket": "InvoiceNo", "item": "StockCode", "quantity": "Quantity"}
PEOPLE = {"customer": "CustomerID", "time": "InvoiceDate"}


def encoding(retail: pl.DataFrame, repeats: int) -> None:
    everything = PEOPLE | {"price": "UnitPrice", "name": "Description", "category": "Shelf"}
    everything |= {"keep": "Country", "where": "StockCode <> 'POST'", "max_basket_size": 200}
    print_header(
        "Encoding Online Retail, in milliseconds", ["rows", "plain", "with all context", "ratio"]
    )
    retail = retail.with_columns(Shelf=pl.col("StockCode").str.head(2))
    for copies in (1, 10):
        copied = (retail.with_columns(pl.col("InvoiceNo") + f"-{copy}") for copy in range(copies))
        encode = partial(bk.Baskets, frame := pl.concat(copied, rechunk=True), **RETAIL)
        plain, full = best_times(encode, partial(encode, **everything), repeats=repeats)
        print_row(frame.height, 1e3 * plain, 1e3 * full, full / plain)


def groups(repeats: int) -> None:
    print_header(
        "Groups, in milliseconds with encoding",
        ["groups", "baskets each", "function", "loop", "`group_by=`", "ratio"],
    )
    for count, size in ((2_500, 60), (5, 200_000)):
        frame = bk.sample(count * size, seed=3).to_frame().explode("items")
        frame = frame.with_columns(store=pl.col("basket") % count)
        encode = partial(bk.Baskets, basket="basket", item="items")
        for miner in (bk.frequent_itemsets, bk.association_rules):

            def loop(miner=miner, frame=frame, encode=encode) -> pl.DataFrame:
                return pl.concat(
                    miner(encode(part), top=10) for part in frame.partition_by("store")
                )

            def grouped(miner=miner, frame=frame, encode=encode) -> pl.DataFrame:
                return miner(encode(frame, keep="store"), top=10, group_by="store")

            looped, at_once = best_times(loop, grouped, repeats=repeats)
            print_row(
                count,
                size,
                f"`{miner.__name__}(top=10)`",
                1e3 * looped,
                1e3 * at_once,
                looped / at_once,
            )


def recommending(retail: pl.DataFrame, repeats: int) -> None:
    print_header(
        "Hits in the top 5 on Online Retail, in percent",
        ["split", "basketry", "best sellers", "buy again"],
    )
    baskets = bk.Baskets(retail, **RETAIL, **PEOPLE)
    for month in (4, 7, 10):
        scores = bk.backtest(baskets, after=(after := datetime(2011, month, 1)))
        print_row(after.date(), *(100 * scores["hit_rate"]))
    print_header(
        "100,000 carts after a million generated orders, in seconds", ["customers", "`recommend`"]
    )
    offsets, items = large.orders(1_100_000)
    order = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    # The generator gives each customer 15 orders in a row. Every eleventh order is a cart.
    frame = pl.DataFrame({"order": order, "item": items, "who": order // 15, "at": order % 15})
    for known in ({}, {"customer": "who", "time": "at"}):
        history, carts = (
            bk.Baskets(
                frame.filter((pl.col("order") % 11 == 0) == is_cart),
                basket="order",
                item="item",
                **known,
            )
            for is_cart in (False, True)
        )
        print_row(
            "known" if known else "unknown",
            *best_times(partial(bk.recommend, history, carts), repeats=repeats),
        )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=("encoding", "groups", "recommending"))
    args = parser.parse_args()
    warnings.simplefilter("ignore", bk.BasketryWarning)
    retail = pl.read_parquet(Path(args.data, "data/retail/online_retail.parquet"))
    parts = {
        "encoding": partial(encoding, retail),
        "groups": groups,
        "recommending": partial(recommending, retail),
    }
    for name, part in parts.items():
        if args.only in (None, name):
            part(args.repeats)


if __name__ == "__main__":
    main()
