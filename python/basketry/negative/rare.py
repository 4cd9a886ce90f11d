"""Infrequent itemsets: their border, or a band of them."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from basketry import _core
from basketry.baskets import Data
from basketry.errors import TooManyResults
from basketry.levelwise.arrays import Array, np
from basketry.levelwise.blocks import ITEMSETS, Block, itemsets, table
from basketry.levelwise.counting import Study
from basketry.levelwise.lattice import Lattice
from basketry.mining.query import itemset_query
from basketry.run.checks import MAX_RESULTS, Threshold, whole
from basketry.run.miner import Miner, size_limit


def minimal_rare_itemsets(
    data: Data,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    include_zero: bool = True,
    max_size: int | None = None,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the infrequent itemsets whose proper subsets are all frequent.

    Every infrequent itemset contains one of them.

    Args:
        min_support: The share of the baskets that makes an itemset frequent; by default 0.01.
        min_count: The number of baskets, in place of `min_support`.
        include_zero: Whether to return itemsets that never occur.
        max_size: The most items of a result.

    Returns:
        `items`, `count` and `support`.

    Examples:
        >>> minimal_rare_itemsets([["tea"], ["tea", "jam"], ["egg"], ["egg"]], min_count=2).rows()
        [(['jam'], 1, 0.25), (['egg', 'tea'], 0, 0.0)]
    """
    return _MINIMAL.run(**locals())


def _is_free(block: Block) -> Array:
    # If an item follows from the others, dropping it from a rare superset leaves a rare set.
    free: Array = block["rest"].min(axis=1) > block["count"]
    return free


def _minimal(study: Study, *, include_zero: bool, max_size: int | None) -> pl.DataFrame:
    largest = size_limit("max_size", max_size)

    def blocks() -> Iterator[Block]:
        single = np.flatnonzero(study.counts < study.min_count)
        yield itemsets(study, single[:, None], study.counts[single])
        least = 0 if include_zero else 1
        if least == study.min_count:
            return
        lattice = Lattice(study, study.frequent[study.counts[study.frequent] < study.n])
        for block, _ in lattice.grow(largest, least, _is_free):
            rare = block["count"] < study.min_count
            yield itemsets(study, block["items"][rare], block["count"][rare])

    return table(study, ITEMSETS, blocks())


_MINIMAL = Miner(
    _minimal,
    "minimal rare itemsets",
    "Every itemset allowed is frequent.",
    stricter={"max_size": [2, 1]},
    rare=True,
)


def infrequent_itemsets(
    data: Data,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    floor_count: int = 2,
    max_size: int | None = 3,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the itemsets that are infrequent, yet in at least `floor_count` baskets.

    Args:
        min_support: The share of the baskets that makes an itemset frequent; by default 0.01.
        min_count: The number of baskets, in place of `min_support`.
        floor_count: The least count of a result.
        max_size: The most items of a result.

    Returns:
        `items`, `count` and `support`.

    Examples:
        >>> infrequent_itemsets([["tea"]] * 3 + [["jam"]] * 2, min_count=3).rows()
        [(['jam'], 2, 0.4)]
    """
    return _INFREQUENT.run(**locals())


def _infrequent(study: Study, *, floor_count: int, max_size: int | None) -> pl.DataFrame:
    core, floor = study.baskets._core, whole("floor_count", floor_count)
    band = itemset_query(study.baskets, min_count=floor, max_size=max_size)
    if floor >= study.min_count:
        return table(study, ITEMSETS, [])
    above = replace(band, min_count=study.min_count, max_results=study.room)
    try:
        frequent, _ = _core.mining.count_itemsets(core, above, study.job)
    except TooManyResults:
        raise study.too_much("frequent itemsets") from None
    band = replace(band, max_results=None if study.limit is None else study.limit + frequent)
    try:
        found = pl.DataFrame(_core.mining.itemsets(core, band, study.job))
    except TooManyResults:
        raise study.too_many() from None
    return found.filter(pl.col("count") < study.min_count)


_INFREQUENT = Miner(
    _infrequent,
    "infrequent itemsets",
    "No count lies between floor_count and the support threshold.",
    looser={"floor_count": 1},
    stricter={"max_size": [2, 1], "floor_count": [4**power for power in range(1, 9)]},
    rare=True,
)
