"""Seeded baskets for the tests of this folder."""

import random

import basketry as bk
import numpy as np
import polars as pl


def rounded(table, columns):
    return table.select(columns.split()).with_columns(pl.selectors.float().round(4)).rows()


def small_shop(seed, baskets):
    """Up to twelve items in baskets of many sizes. Some attract each other, and some repel."""
    rng = random.Random(seed)
    items = "abcdefghijkl"[: rng.randint(4, 12)]
    kinds = [rng.sample(items, rng.randint(0, rng.choice([3, 4, len(items)]))) for _ in range(9)]
    return [
        sorted({*(item for item in rng.choice(kinds) if rng.random() < 0.9), rng.choice(items)})
        if rng.random() < 0.5
        else rng.choice(kinds)
        for _ in range(baskets)
    ]


def with_context(rows, **columns):
    """Baskets with a `customer`, a `time` and kept columns, each given as a value per basket."""
    table = pl.DataFrame({"items": pl.Series(rows, dtype=pl.List(pl.String)), **columns})
    roles = {name: name for name in ("customer", "time") if name in columns}
    keep = [name for name in columns if name not in roles]
    return bk.Baskets(table, layout="lists", item="items", keep=keep, **roles)


def shuffled(baskets, seed=0):
    """The same sizes of baskets and counts of items, with nothing going with anything.

    Pairs of baskets trade the items that only one of them has, which is Strona's curveball.
    """
    rng = np.random.default_rng(seed)
    rows = [set(row) for row in baskets.to_frame()["items"].to_list()]
    trade = random.Random(seed)
    for _ in range(8):
        for first, second in rng.permutation(len(rows))[: len(rows) // 2 * 2].reshape(-1, 2):
            common, traded = rows[first] & rows[second], sorted(rows[first] ^ rows[second])
            trade.shuffle(traded)
            cut = len(rows[first]) - len(common)
            rows[first], rows[second] = common.union(traded[:cut]), common.union(traded[cut:])
    return bk.Baskets([sorted(row) for row in rows])
