"""Counts the items on the executors, and brings those that matter to the driver."""

import math
import numbers
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import polars as pl
from pyspark.sql import Row

from basketry.baskets import Baskets, Label
from basketry.errors import InputError
from basketry.mining.query import ItemsetQuery, RuleQuery
from basketry.spark.run import Run, grouped
from basketry.spark.source import from_bytes

Query = TypeVar("Query", ItemsetQuery, RuleQuery)

# The core counts in 32 bits.
MAX_BASKETS = 4_000_000_000
_ITEM_OPTIONS = ("containing", "excluding", "antecedent", "consequent")
_PARTITIONS_PER_SUM = 16


@dataclass(frozen=True)
class _Stock:
    """A number of baskets, and the `item` and `count` of some of their items."""

    total: int
    items: pl.DataFrame
    highest: int = 0


class Catalogue(Baskets):
    """The number of baskets, and the items that are frequent or that an option names.

    It stands in for `Baskets` where a query is made, and so defines the item codes.
    """

    def __init__(self, total: int, items: pl.DataFrame | None = None, highest: int = 0) -> None:
        if items is None:
            items = pl.DataFrame(schema={"item": pl.String, "count": pl.Int64})
        items = items.sort("item")
        self.labels, self.counts = items["item"], items["count"].to_numpy()
        self._total, self._highest = total, highest
        super().__init__(self.labels.implode())

    def __len__(self) -> int:
        return self._total

    def why_empty(self, query: ItemsetQuery | RuleQuery) -> str:
        if not self._highest:
            return f"The data has {len(self):,} baskets and no items. Check how it was read."
        if query.unknown:
            return self._describe_unknown(query.unknown[0])
        most = f"The most frequent item is in {self._highest} of {len(self)} baskets"
        if self._highest < query.min_count:
            return f"{most}. Try min_count={self._highest}, or less."
        return f"{most}, but nothing passes all the options. Lower a threshold, or lift a limit."


def take_stock(
    run: Run, make_query: Callable[..., Query], options: dict[str, Any]
) -> tuple[Catalogue, Query]:
    """Read the source, and make the query that `options` stand for on it."""
    named = {
        name: list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]
        for name in _ITEM_OPTIONS
        if (items := options.get(name)) is not None
    }
    plain = {name: value for name, value in options.items() if name not in _ITEM_OPTIONS}

    def floor(total: int) -> int:
        return make_query(Catalogue(total), **plain).min_count

    # Bad options fail here, before any job.
    floor(0)
    run.read()
    sums = max(1, math.ceil(run.chunks.getNumPartitions() / _PARTITIONS_PER_SUM))
    parts = grouped(run.chunks.mapPartitions(partial(_split, sums)), sums).values()
    labels = [label for items in named.values() for label in items]
    stocks = parts.flatMap(partial(_needed, floor, labels)).collect()
    catalogue = Catalogue(0)
    if stocks:
        items, highest = pl.concat(it.items for it in stocks), max(it.highest for it in stocks)
        catalogue = Catalogue(stocks[0].total, items, highest)
    if len(catalogue) > MAX_BASKETS:
        raise InputError(
            f"There are {len(catalogue):,} baskets; the limit is {MAX_BASKETS:,}. Mine a sample."
        )
    return catalogue, make_query(catalogue, **plain, **named)


def _sum(stocks: Iterable[_Stock]) -> _Stock | None:
    if not (stocks := list(stocks)):
        return None
    items = pl.concat(it.items for it in stocks).group_by("item").sum()
    return _Stock(sum(it.total for it in stocks), items)


def _split(sums: int, chunks: Iterable[Row]) -> Iterator[tuple[int, _Stock]]:
    """Deal the item counts of a partition out to the tasks that sum them. Each gets the total."""
    if stock := _sum(_Stock(chunk.baskets, from_bytes(chunk.items)) for chunk in chunks):
        parts = stock.items.with_columns(to=pl.col("item").hash() % sums)
        dealt = parts.partition_by("to", as_dict=True, include_key=False)
        for to in range(sums):
            yield to, _Stock(stock.total, dealt.get((to,), stock.items.clear()))


def _needed(
    floor: Callable[[int], int], named: list[Label], stocks: Iterable[_Stock]
) -> Iterator[_Stock]:
    if stock := _sum(stocks):
        if stock.items["item"].dtype.is_integer():
            whole = [int(it) for it in named if isinstance(it, numbers.Integral)]
            is_named = (
                pl.col("item").cast(pl.Int64).is_in([it for it in whole if it.bit_length() < 64])
            )
        else:
            is_named = pl.col("item").is_in([it for it in named if isinstance(it, str)])
        items = stock.items.filter(is_named | (pl.col("count") >= floor(stock.total)))
        yield _Stock(stock.total, items, int(stock.items["count"].to_numpy().max(initial=0)))
