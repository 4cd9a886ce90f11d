"""Frequent, closed, maximal and correlated itemsets."""

from dataclasses import replace

import polars as pl

from basketry import _core
from basketry.items import Items
from basketry.mining.query import KINDS, correlations, itemset_query, needs_threshold
from basketry.mining.search import search
from basketry.run.call import Call, Miner
from basketry.run.checks import MAX_RESULTS, Threshold
from basketry.run.groups import GroupBy
from basketry.run.miner import miner
from basketry.run.options import (
    SHARED,
    number,
    one_of,
)

ITEMSETS = Miner("itemsets", stricter={"max_size": [3, 2]}, excludes=True, groups_in_core=True)
# For the miners that take `kind`.
ANY_KIND = replace(ITEMSETS, stricter={**ITEMSETS.stricter, "kind": ["closed"]})

_TOP = SHARED["top"].meant_as(
    "Keep this many, by descending count; ties go to fewer items, then to label order. It is 100 "
    "if no threshold is given."
)
KIND_AND_MEASURES = {
    "kind": one_of("All itemsets, the closed ones or the maximal ones.", KINDS),
    "min_cosine": number("The least count over the geometric mean of the items' counts."),
    "min_all_confidence": number("The least count over the highest of the items' counts."),
    "min_kulczynski": number("The least count over the harmonic mean of the items' counts."),
    "min_max_confidence": number("The least count over the lowest of the items' counts."),
}


@miner(ITEMSETS, top=_TOP)
def closed_itemsets(
    call: Call,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    top: int | None = None,
    min_size: int = 1,
    max_size: int | None = None,
    containing: Items = (),
    excluding: Items = (),
    group_by: GroupBy = None,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the frequent itemsets that no item can join without lowering their count.

    They lose nothing: `expand_closed` recovers all frequent itemsets from them. The columns are
    those of `frequent_itemsets`. Sizes and `containing` select among the closed sets.

    Examples:
        >>> closed_itemsets([["tea", "jam"], ["tea", "jam"], ["tea"]])["items"].to_list()
        [['tea'], ['jam', 'tea']]
    """
    query = itemset_query(call, "closed", top, min_size, max_size, containing)
    return search(call.baskets, query, call)


@miner(replace(ITEMSETS, instead=[closed_itemsets]), top=_TOP)
def frequent_itemsets(
    call: Call,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    top: int | None = None,
    min_size: int = 1,
    max_size: int | None = None,
    containing: Items = (),
    excluding: Items = (),
    group_by: GroupBy = None,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the itemsets that enough baskets hold.

    Returns:
        The columns `items`, `count` and `support`.

    Examples:
        >>> frequent_itemsets([["tea", "jam"], ["tea", "jam"], ["tea"]], top=3).rows()
        [(['tea'], 3, 1.0), (['jam'], 2, 0.66...), (['jam', 'tea'], 2, 0.66...)]
    """
    query = itemset_query(call, "all", top, min_size, max_size, containing)
    return search(call.baskets, query, call)


@miner(ITEMSETS, top=SHARED["top"].meant_as("Keep this many, by descending count."))
def maximal_itemsets(
    call: Call,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    top: int | None = None,
    min_size: int = 1,
    max_size: int | None = None,
    containing: Items = (),
    excluding: Items = (),
    group_by: GroupBy = None,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the frequent itemsets that are part of no other frequent itemset.

    The columns are those of `frequent_itemsets`. A threshold is needed. `top`,
    sizes and `containing` select among the sets that are maximal at that threshold.

    Examples:
        >>> maximal_itemsets([["tea", "jam"], ["tea", "jam"], ["tea"]], min_count=2).rows()
        [(['jam', 'tea'], 2, 0.66...)]
    """
    needs_threshold(call, "maximal_itemsets")
    query = itemset_query(call, "maximal", top, min_size, max_size, containing)
    return search(call.baskets, query, call)


@miner(
    ANY_KIND,
    **KIND_AND_MEASURES
    | {
        "kind": one_of(
            '`"closed"` gives at most one row per set of baskets: the rarest of the items common '
            "to them, as many as pass.",
            KINDS[:2],
        )
    },
)
def correlated_itemsets(
    call: Call,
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
    group_by: GroupBy = None,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find items that belong together, however rare they are.

    Each measure divides an itemset's count by a mean of its items' counts. An itemset has two or
    more items and must reach every threshold given. `top` ranks by cosine, then count, and
    is 100 if no measure has a threshold. `min_count` defaults to 2, or to 5 if there is no
    threshold of any kind and there are 1,000 baskets or more.

    Returns:
        `items`, `count`, `support`, and a column per measure asked for. With `top`, `cosine` too.

    Examples:
        >>> rows = [["nori", "wasabi", "milk"]] * 2 + [["milk"]] * 98
        >>> correlated_itemsets(rows, min_cosine=0.7).rows()
        [(['nori', 'wasabi'], 2, 0.02, 1.0)]
    """
    measures = correlations(min_cosine, min_all_confidence, min_kulczynski, min_max_confidence)
    query = itemset_query(call, kind, top, min_size, max_size, containing, measures)
    return search(call.baskets, query, call)


@miner(ANY_KIND, **KIND_AND_MEASURES)
def count_itemsets(
    call: Call,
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

    Some threshold is needed. One on a measure counts correlated itemsets.

    Examples:
        >>> count_itemsets([range(100), range(100)], min_count=2) == 2**100 - 1
        True
    """
    measures = correlations(min_cosine, min_all_confidence, min_kulczynski, min_max_confidence)
    needs_threshold(call, "count_itemsets", measures)
    query = itemset_query(call, kind, None, min_size, max_size, containing, measures or None)
    return _core.mining.count_itemsets(call.baskets.core, query, call.job)[0]
