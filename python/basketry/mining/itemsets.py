"""Frequent, closed, maximal and correlated itemsets."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import polars as pl

from basketry import _core
from basketry.baskets import Baskets, Data, Items, as_baskets
from basketry.errors import EmptyResultWarning, InputError, warn
from basketry.mining.query import ItemsetQuery, itemset_query
from basketry.mining.why_empty import warn_empty
from basketry.run.advice import advice, explained
from basketry.run.checks import MAX_RESULTS, Threshold, whole_or_none
from basketry.run.job import Job


def search(baskets: Baskets, query: ItemsetQuery, job: Job) -> pl.DataFrame:
    """Run a query, with advice if it finds too much and no warning if it finds nothing."""
    with explained("itemsets", partial(advice, baskets, query, job)):
        return pl.DataFrame(_core.mining.itemsets(baskets._core, query, job))


@contextmanager
def prepared(
    data: Data, threads: int | None, progress: bool | None, **options: Any
) -> Iterator[tuple[Baskets, ItemsetQuery, Job]]:
    """Turn the arguments of a miner into what the core takes."""
    with Job(threads, progress) as job:
        baskets = as_baskets(data, job)
        yield baskets, itemset_query(baskets, **options), job


def _mine(**arguments: Any) -> pl.DataFrame:
    with prepared(**arguments) as (baskets, query, job):
        found = search(baskets, query, job)
    if found.is_empty():
        warn_empty(baskets, query, job)
    return found


def frequent_itemsets(
    data: Data,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    top: int | None = None,
    min_size: int = 1,
    max_size: int | None = None,
    containing: Items = (),
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the itemsets that enough baskets hold.

    Args:
        data: `Baskets`, or anything that `Baskets(data)` takes.
        min_support: The least share of the baskets, above 0 and at most 1.
        min_count: The least number of baskets, in place of `min_support`.
        top: Keep this many, by descending count; ties go to fewer items, then to label order.
            It is 100 if no threshold is given.
        min_size: The fewest items of a result.
        max_size: The most items of a result.
        containing: Items that every result must hold.
        excluding: Items to remove from the data. The number of baskets stays.
        max_results: Raise `TooManyResults` past this many rows. `None` lifts the limit.
        threads: How many threads to use. The default is one per core.
        progress: Whether to show a bar. The default shows one on terminals and in notebooks,
            after two seconds.

    Returns:
        The columns `items`, `count` and `support`.

    Examples:
        >>> frequent_itemsets([["tea", "jam"], ["tea", "jam"], ["tea"]], top=3).rows()
        [(['tea'], 3, 1.0), (['jam'], 2, 0.66...), (['jam', 'tea'], 2, 0.66...)]
    """
    return _mine(**locals())


def closed_itemsets(
    data: Data,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    top: int | None = None,
    min_size: int = 1,
    max_size: int | None = None,
    containing: Items = (),
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the frequent itemsets that no item can join without lowering their count.

    They lose nothing: `expand_closed` recovers all frequent itemsets from them. The options and
    columns are those of `frequent_itemsets`; sizes and `containing` select among the closed sets.

    Examples:
        >>> closed_itemsets([["tea", "jam"], ["tea", "jam"], ["tea"]])["items"].to_list()
        [['tea'], ['jam', 'tea']]
    """
    return _mine(**locals(), kind="closed")


def maximal_itemsets(
    data: Data,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    top: int | None = None,
    min_size: int = 1,
    max_size: int | None = None,
    containing: Items = (),
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the frequent itemsets that are part of no other frequent itemset.

    The options and columns are those of `frequent_itemsets`, but a threshold is needed. `top`,
    sizes and `containing` select among the sets that are maximal at that threshold.

    Examples:
        >>> maximal_itemsets([["tea", "jam"], ["tea", "jam"], ["tea"]], min_count=2).rows()
        [(['jam', 'tea'], 2, 0.66...)]
    """
    return _mine(**locals(), kind="maximal", needs_threshold="maximal_itemsets")


def correlated_itemsets(
    data: Data,
    *,
    min_cosine: Threshold | None = None,
    min_all_confidence: Threshold | None = None,
    min_kulczynski: Threshold | None = None,
    min_max_confidence: Threshold | None = None,
    kind: str = "all",
    min_support: Threshold | None = None,
    min_count: int | None = None,
    top: int | None = None,
    min_size: int = 1,
    max_size: int | None = None,
    containing: Items = (),
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find items that belong together, however rare they are.

    Each measure divides an itemset's count by a mean of its items' counts. An itemset has two or
    more items and must reach every threshold given. `min_count` defaults to 2. `top` ranks by
    cosine, then count, and is 100 if no measure has a threshold. The other options are those of
    `frequent_itemsets`.

    Args:
        min_cosine: The least count over the geometric mean.
        min_all_confidence: The least count over the maximum.
        min_kulczynski: The least count over the harmonic mean.
        min_max_confidence: The least count over the minimum.
        kind: `"closed"` gives at most one row per set of baskets: the rarest of the items common
            to them, as many as pass.

    Returns:
        `items`, `count`, `support`, and a column per measure asked for. With `top`, `cosine` too.

    Examples:
        >>> rows = [["nori", "wasabi", "milk"]] * 2 + [["milk"]] * 98
        >>> correlated_itemsets(rows, min_cosine=0.7).rows()
        [(['nori', 'wasabi'], 2, 0.02, 1.0)]
    """
    return _mine(**locals(), correlated=True)


def count_itemsets(
    data: Data,
    *,
    kind: str = "all",
    min_support: Threshold | None = None,
    min_count: int | None = None,
    min_cosine: Threshold | None = None,
    min_all_confidence: Threshold | None = None,
    min_kulczynski: Threshold | None = None,
    min_max_confidence: Threshold | None = None,
    min_size: int = 1,
    max_size: int | None = None,
    containing: Items = (),
    excluding: Items = (),
    threads: int | None = None,
    progress: bool | None = None,
) -> int:
    """Count itemsets without building them. The number is exact at any size.

    `kind` is `"all"`, `"closed"` or `"maximal"`. A threshold on a measure counts correlated
    itemsets. Some threshold is needed; the options are those of the miners.

    Examples:
        >>> count_itemsets([range(100), range(100)], min_count=2) == 2**100 - 1
        True
    """
    with prepared(**locals(), needs_threshold="count_itemsets") as (baskets, query, job):
        return _core.mining.count_itemsets(baskets._core, query, job)[0]


def expand_closed(
    closed: pl.DataFrame,
    *,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Recover every frequent itemset and its count, without the data.

    Args:
        closed: All closed itemsets at some threshold, as `closed_itemsets` returns them.

    Examples:
        >>> closed = closed_itemsets([["tea", "jam"], ["tea"]], min_count=1)
        >>> sorted(expand_closed(closed).rows())
        [(['jam'], 1, 0.5), (['jam', 'tea'], 1, 0.5), (['tea'], 2, 1.0)]
    """
    total = _total_of(closed)
    limit = whole_or_none("max_results", max_results, least=0)
    remedy = " Keep the closed itemsets with a higher count, and expand those."
    with Job(threads, progress) as job, explained("itemsets", lambda: remedy):
        sets = as_baskets(closed["items"], job)._core
        counts = closed["count"].cast(pl.UInt32).rechunk().to_frame()
        found = pl.DataFrame(_core.mining.expand_closed(sets, counts, total, limit, job))
    if found.is_empty():
        warn("No itemsets were found, as no closed ones were given.", EmptyResultWarning)
    return found


def _total_of(itemsets: pl.DataFrame) -> int:
    """The number of baskets that a table of itemsets was mined from."""
    needed = ("items", "count", "support")
    if not isinstance(itemsets, pl.DataFrame) or not set(needed) <= set(itemsets.columns):
        raise InputError(
            f"Give a table from closed_itemsets, with the columns {', '.join(needed)}."
        )
    if not (itemsets["count"].dtype.is_integer() and itemsets["support"].dtype.is_numeric()):
        raise InputError(
            "The columns count and support must hold numbers, as closed_itemsets gives."
        )
    count, support = pl.col("count"), pl.col("support")
    valid = (
        count.is_between(1, 2**32 - 1)
        & support.is_between(2**-32, 1)
        & pl.col("items").is_not_null()
    )
    faulty = itemsets.select((~valid.fill_null(False)).arg_true()).to_series()
    if len(faulty):
        raise InputError(
            f"Row {faulty[0]} is not an itemset that occurs: {itemsets.row(faulty[0])}."
        )
    totals = itemsets.select((count / support).round().unique()).to_series()
    if len(totals) > 1:
        raise InputError(
            "The counts and supports do not agree on one number of baskets. Expand the unrounded "
            "itemsets of each data set on their own."
        )
    return int(totals[0]) if len(totals) else 1
