"""SCIM: closed itemsets within the clusters of the item space."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

import polars as pl

from basketry import _core
from basketry.baskets import Baskets, Data, as_baskets
from basketry.errors import EmptyResultWarning, TooManyResults, warn
from basketry.run.advice import explained
from basketry.run.checks import DEFAULT_TOP, MAX_RESULTS, Threshold, fraction, whole_or_none
from basketry.run.job import Job
from basketry.summaries.space import MAX_ITEMS, ItemSpace, build, most_frequent, why_empty

# What advice tries. It builds each result, so a way out has at most so many rows.
_RATIOS = (0, 0.01, 0.03, 0.1, 0.3, 1)
_TOP_ITEMS = (200, 100, 50, 20, 10, 5)
_ROWS_TRIED = 200_000


def _search(
    baskets: Baskets, space: ItemSpace, ratio: float, limit: int | None, job: Job
) -> pl.DataFrame:
    grid = space._geometry.grid(ratio).tobytes()
    return pl.DataFrame(
        _core.summaries.spatial_itemsets(baskets._core, space._codes, grid, limit, job)
    )


def _first_that_works(
    baskets: Baskets, ways: Iterable[tuple[str, ItemSpace, float]], limit: int | None, probe: Job
) -> Iterator[str]:
    """The first of the options, each with its space and ratio, that gives some rows and few."""
    limit = _ROWS_TRIED if limit is None else min(limit, _ROWS_TRIED)
    with suppress(TimeoutError):
        for option, space, ratio in ways:
            with suppress(TooManyResults, MemoryError):
                if rows := _search(baskets, space, ratio, limit, probe).height:
                    yield f"{option} gives {rows:,}"
                    return
            probe.tick()


def _too_many(baskets: Baskets, space: ItemSpace, ratio: float, limit: int | None, job: Job) -> str:
    lower = ((f"distance_ratio={it}", space, it) for it in reversed(_RATIOS) if it < ratio)
    ways = list(_first_that_works(baskets, lower, limit, job.probe()))
    probe = job.probe()
    fewer = (
        (f"top_items={top}", ItemSpace(baskets, most_frequent(baskets, top), probe), ratio)
        for top in _TOP_ITEMS
        if top < len(space._codes)
    )
    ways += _first_that_works(baskets, fewer, limit, probe)
    top = min(DEFAULT_TOP, limit or DEFAULT_TOP)
    ways.append(f"closed_itemsets with top={top} gives the most frequent")
    largest = (space._geometry.grid(ratio) > 0).sum(axis=1).max(initial=0)
    return (
        f" The largest cluster has {largest:,} of the {len(space._codes):,} items; on sparse shop "
        f"data, clusters jump from a few items to nearly all. On this data, {'; '.join(ways)}."
    )


def _too_few(baskets: Baskets, space: ItemSpace, ratio: float, job: Job) -> str:
    if not space._codes:
        return why_empty(baskets)
    higher = ((f"distance_ratio={it}", space, it) for it in _RATIOS if it > ratio)
    ways = _first_that_works(baskets, higher, None, job.probe())
    way = next(ways, "closed_itemsets does without clusters")
    return f"no cluster admits two items that share a basket; {way}"


def spatial_itemsets(
    data: Data,
    *,
    distance_ratio: Threshold = 0.0,
    max_items: int | None = MAX_ITEMS,
    top_items: int | None = None,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the itemsets that fit in a cluster of `item_space`, however rare they are (SCIM).

    An item admits an itemset that holds it, lies in its cluster, and has one of its nearest items
    if there are any. The result is the admitted itemsets of two or more items that occur and have
    no admitted superset of equal count. The method is made for tables with one item per attribute.
    The options on items and threads are those of `item_space`.

    Args:
        data: `Baskets`, or anything that `Baskets(data)` takes.
        distance_ratio: From 0 to 1. Higher values give larger clusters and more itemsets.
        max_results: Raise `TooManyResults` past this many rows. `None` lifts the limit.

    Returns:
        The columns `items`, `count` and `support`, by descending count.

    Examples:
        >>> spatial_itemsets([["tea", "jam"], ["tea", "jam"], ["ham", "egg"], ["egg"]]).rows()
        [(['jam', 'tea'], 2, 0.5), (['egg', 'ham'], 1, 0.25)]
    """
    ratio = float(fraction("distance_ratio", distance_ratio))
    limit = whole_or_none("max_results", max_results, least=0)
    with Job(threads, progress) as job:
        baskets = as_baskets(data, job)
        space = build(baskets, max_items, top_items, job)
        with explained("itemsets", partial(_too_many, baskets, space, ratio, limit, job)):
            found = _search(baskets, space, ratio, limit, job)
    if found.is_empty():
        why = _too_few(baskets, space, ratio, job)
        warn(f"No itemsets were found, as {why}.", EmptyResultWarning)
    return found.sort("count", descending=True, maintain_order=True)
