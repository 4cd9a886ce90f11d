"""Infrequent itemsets: their border, or a band of them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from basketry import _core
from basketry.items import Items
from basketry.levelwise.arrays import Array
from basketry.levelwise.blocks import ITEMSETS, Block, itemsets, table
from basketry.levelwise.counting import DEFAULT_SUPPORT, FREQUENT, Counter
from basketry.levelwise.lattice import Lattice
from basketry.mining.query import ItemsetQuery
from basketry.mining.search import table_of
from basketry.run.advice import giants_at_fault
from basketry.run.call import Call, Miner
from basketry.run.checks import ANY_SIZE, MAX_RESULTS, Threshold
from basketry.run.miner import miner
from basketry.run.options import (
    switch,
    whole_number,
)

_MINIMAL = Miner(
    "minimal rare itemsets",
    "Every itemset allowed is frequent.",
    stricter={"max_size": [2, 1]},
    looser_support="higher",
    default_support=DEFAULT_SUPPORT,
)


@miner(
    _MINIMAL,
    min_support=FREQUENT,
    include_zero=switch("Whether to return itemsets that never occur."),
)
def minimal_rare_itemsets(
    call: Call,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    include_zero: bool = True,
    max_size: int | None = None,
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the infrequent itemsets whose proper subsets are all frequent.

    Every infrequent itemset contains one of them.

    Returns:
        `items`, `count` and `support`.

    Examples:
        >>> minimal_rare_itemsets([["tea"], ["tea", "jam"], ["egg"], ["egg"]], min_count=2).rows()
        [(['jam'], 1, 0.25), (['egg', 'tea'], 0, 0.0)]
    """
    counter = Counter(call)
    largest = max_size or ANY_SIZE

    def blocks() -> Iterator[Block]:
        single = np.flatnonzero(counter.counts < counter.min_count)
        yield itemsets(counter, single[:, None], counter.counts[single])
        least = 0 if include_zero else 1
        if least == counter.min_count:
            return
        _check_closed(call, largest - 1)
        lattice = Lattice(counter, counter.frequent[counter.counts[counter.frequent] < counter.n])
        for block, _ in lattice.grow(largest, least, _is_free):
            rare = block["count"] < counter.min_count
            yield itemsets(counter, block["items"][rare], block["count"][rare])

    return table(counter, ITEMSETS, blocks())


def _check_closed(call: Call, max_size: int) -> None:
    """Refuse at once what would fail later: the search holds a subset of each closed itemset."""
    if call.room is not None and max_size > 2:
        query = ItemsetQuery(
            kind="closed", min_count=call.min_count or 1, max_size=max_size, max_results=call.room
        )
        with call.step("frequent itemsets"):
            _core.mining.count_itemsets(call.baskets.core, query, call.job)


def _is_free(block: Block) -> Array:
    # If an item follows from the others, dropping it from a rare superset leaves a rare set.
    free: Array = block["rest"].min(axis=1) > block["count"]
    return free


_INFREQUENT = Miner(
    "infrequent itemsets",
    "No count lies between floor_count and the support threshold.",
    looser={"floor_count": [1]},
    stricter={"max_size": [2, 1], "floor_count": [4**power for power in range(1, 9)]},
    looser_support="higher",
    default_support=DEFAULT_SUPPORT,
    cause=lambda call: giants_at_fault(call.baskets, call.options["floor_count"]),
)


@miner(_INFREQUENT, min_support=FREQUENT, floor_count=whole_number("The least count of a result."))
def infrequent_itemsets(
    call: Call,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    floor_count: int = 2,
    max_size: int | None = 3,
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the itemsets that are infrequent, yet in at least `floor_count` baskets.

    Returns:
        `items`, `count` and `support`.

    Examples:
        >>> infrequent_itemsets([["tea"]] * 3 + [["jam"]] * 2, min_count=3).rows()
        [(['jam'], 2, 0.4)]
    """
    counter = Counter(call)
    if floor_count >= counter.min_count:
        return table(counter, ITEMSETS, [])
    above = ItemsetQuery(min_count=counter.min_count, max_size=max_size, max_results=call.room)
    with call.step("frequent itemsets"):
        frequent, _ = _core.mining.count_itemsets(call.baskets.core, above, call.job)
    limit = None if call.limit is None else call.limit + frequent
    band = replace(above, min_count=floor_count, max_results=limit)
    return table_of(call.baskets, band, call.job).filter(pl.col("count") < counter.min_count)
