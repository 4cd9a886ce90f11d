"""Counts the items on the executors, and brings those that matter to the driver."""

import math
import numbers
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pyspark.sql import Row

from basketry.coded import CodedBaskets
from basketry.errors import InputError, Suggestion
from basketry.items import ItemCoding, Label
from basketry.mining.query import ItemsetQuery, RuleQuery
from basketry.reading.lists import from_iterable
from basketry.run.checks import support_threshold
from basketry.run.job import Job
from basketry.spark.run import Run, grouped
from basketry.spark.source import from_bytes

# The core counts in 32 bits.
MAX_BASKETS = 4_000_000_000
_ITEM_OPTIONS = ("containing", "excluding", "antecedent", "consequent")
_PARTITIONS_PER_SUM = 16


@dataclass(frozen=True)
class _Stock:
    """A number of baskets, and the `item` and `count` of some of their items."""

    total: int
    items: pl.DataFrame


_NOTHING = _Stock(0, pl.DataFrame(schema={"item": pl.String, "count": pl.Int64}))


@dataclass(frozen=True, eq=False, kw_only=True)
class Catalogue(CodedBaskets):
    """Baskets on a cluster. The driver knows their number, and the items that are frequent or that
    an option names, which define the item codes."""

    total: int
    coding: ItemCoding
    # With none, options are only checked.
    run: Run | None

    @classmethod
    def of(cls, stock: _Stock = _NOTHING, run: Run | None = None) -> Self:
        # The driver's core holds no basket.
        core, coding = from_iterable([], Job(1)).core, ItemCoding(*stock.items.sort("item"))
        return cls(core, "Spark", total=stock.total, coding=coding, run=run)

    def __len__(self) -> int:
        return self.total

    @cached_property
    def items(self) -> ItemCoding:
        return self.coding

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        return self.items.counts.to_numpy()

    def why_empty(self, query: ItemsetQuery | RuleQuery) -> tuple[str, list[Suggestion]]:
        if query.unknown:
            return self.items.describe_unknown(query.unknown[0]), []
        highest = int(self.counts.max())
        most = f"The most frequent item is in {highest} of {len(self)} baskets"
        if highest < query.min_count:
            return f"{most}.", [Suggestion({"min_count": highest})]
        return f"{most}, but nothing passes all the options. Loosen one of them.", []


def take_stock(run: Run, options: dict[str, Any]) -> Catalogue:
    """Read the source, and fetch the items that a miner with these options needs."""
    floor = partial(support_threshold, options["min_support"], options["min_count"])
    named = [label for name in _ITEM_OPTIONS for label in options.get(name) or ()]
    run.read()
    sums = max(1, math.ceil(run.chunks.getNumPartitions() / _PARTITIONS_PER_SUM))
    parts = grouped(run.chunks.mapPartitions(partial(_split, sums)), sums).values()
    if not (stocks := parts.flatMap(partial(_needed, floor, named)).collect()):
        return Catalogue.of(run=run)
    if (total := stocks[0].total) > MAX_BASKETS:
        raise InputError(
            f"There are {total:,} baskets; the limit is {MAX_BASKETS:,}. Mine a sample."
        )
    return Catalogue.of(_Stock(total, pl.concat(stock.items for stock in stocks)), run)


def _sum(stocks: Iterable[_Stock]) -> _Stock | None:
    if not (stocks := list(stocks)):
        return None
    items = pl.concat(stock.items for stock in stocks).group_by("item").sum()
    return _Stock(sum(stock.total for stock in stocks), items)


def _split(sums: int, chunks: Iterable[Row]) -> Iterator[tuple[int, _Stock]]:
    """Deal the item counts of a partition out to the tasks that sum them. Each gets the total."""
    if stock := _sum(_Stock(chunk.baskets, from_bytes(chunk.items)) for chunk in chunks):
        # Executors must agree on this hash, and Polars' own may change with its version.
        hashes = [zlib.crc32(str(label).encode()) for label in stock.items["item"].to_list()]
        parts = stock.items.with_columns(to=pl.Series(hashes, dtype=pl.UInt32) % sums)
        dealt = parts.partition_by("to", as_dict=True, include_key=False)
        for to in range(sums):
            yield to, _Stock(stock.total, dealt.get((to,), stock.items.clear()))


def _needed(
    floor: Callable[[int], Fraction | None], named: list[Label], stocks: Iterable[_Stock]
) -> Iterator[_Stock]:
    if stock := _sum(stocks):
        is_named = _is_among(named, stock.items["item"].dtype)
        count, least = pl.col("count"), math.ceil(floor(stock.total) or 1)
        # The most frequent item tells which threshold would give rows.
        is_first = pl.int_range(pl.len()) == count.arg_max()
        yield _Stock(stock.total, stock.items.filter(is_named | (count >= least) | is_first))


def _is_among(labels: list[Label], dtype: pl.DataType) -> pl.Expr:
    """Whether an `item` of this type is one of the labels, which may be of any."""
    if not dtype.is_integer():
        return pl.col("item").is_in([label for label in labels if isinstance(label, str)])
    whole = [int(label) for label in labels if isinstance(label, numbers.Integral)]
    return pl.col("item").cast(pl.Int64).is_in([n for n in whole if -(2**63) <= n < 2**63])
