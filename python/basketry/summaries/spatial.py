"""SCIM: closed itemsets within the clusters of the item space."""

import polars as pl

from basketry.items import Items
from basketry.run.advice import best_few
from basketry.run.call import Call, Miner
from basketry.run.checks import (
    MAX_RESULTS,
    Threshold,
)
from basketry.run.miner import miner
from basketry.run.options import (
    number,
)
from basketry.summaries.space import ITEM_LIMITS, MAX_ITEMS, build, describe_removed, why_empty

_SPATIAL = Miner(
    "itemsets",
    "No cluster admits two items that share a basket; closed_itemsets does without clusters.",
    looser={"distance_ratio": [0.01, 0.03, 0.1, 0.3, 1]},
    stricter={"distance_ratio": [0.3, 0.1, 0.03, 0.01, 0], "top_items": [200, 100, 50, 20, 10, 5]},
    cause=lambda _: "On sparse shop data, clusters jump from a few items to nearly all.",
    certain=lambda call: best_few(call, "closed_itemsets"),
)


@miner(
    _SPATIAL,
    distance_ratio=number("From 0 to 1. Higher values give larger clusters and more itemsets."),
    **ITEM_LIMITS,
)
def spatial_itemsets(
    call: Call,
    *,
    distance_ratio: Threshold = 0.0,
    max_items: int | None = MAX_ITEMS,
    top_items: int | None = None,
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the itemsets that fit in a cluster of `item_space`, however rare they are (SCIM).

    An item admits an itemset that holds it, lies in its cluster, and has one of its nearest items
    if there are any. The result is the admitted itemsets of two or more items that occur and have
    no admitted superset of equal count. The method is made for tables with one item per attribute.

    Returns:
        The columns `items`, `count` and `support`, by descending count.

    Examples:
        >>> spatial_itemsets([["tea", "jam"], ["tea", "jam"], ["ham", "egg"], ["egg"]]).rows()
        [(['jam', 'tea'], 2, 0.5), (['egg', 'ham'], 1, 0.25)]
    """
    space = build(call.baskets, max_items, top_items, call.job)
    for message in describe_removed(space):
        call.warn(message)
    if not len(space):
        call.why_empty = lambda _: (f"{why_empty(call.baskets).capitalize()}.", [])
    found = space._closed_within_clusters(float(distance_ratio), call)
    return found.sort("count", descending=True, maintain_order=True)
