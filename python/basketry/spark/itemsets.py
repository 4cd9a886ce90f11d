"""Frequent, closed, maximal and correlated itemsets over shards."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from basketry import _core
from basketry.mining.query import ItemsetQuery
from basketry.spark.catalogue import Catalogue
from basketry.spark.plan import Plan, Shard
from basketry.spark.run import Found, Run


def sharded_itemsets(run: Run, catalogue: Catalogue, query: ItemsetQuery) -> Found:
    query = replace(query, min_count=max(query.min_count, _floor_of_top(catalogue, query)))
    plan = Plan.of(
        run,
        catalogue,
        query.min_count,
        query.excluding,
        whole=query.kind != "all",
        required=query.containing,
    )
    columns = ["items", "count", "support", *(name for name, _ in query.measures)]
    found = plan.search(run, partial(_mine, query), columns)
    if query.top is not None:
        item_counts = plan.counts.tolist() if query.measures else None
        found = run.merge(found, partial(_best, item_counts, query.top))
    return found.within(query.max_results)


def _floor_of_top(catalogue: Catalogue, query: ItemsetQuery) -> int:
    """A count that the `top` itemsets all reach, as far as the counts of single items tell."""
    if query.top is None or query.min_size > 1 or query.containing or query.kind == "maximal":
        return 1
    counts = np.delete(catalogue.counts, query.excluding)
    if query.kind == "closed":
        # Items of different counts have different closures, of any size.
        counts = np.unique(counts) if query.max_size is None else counts[:0]
    return int(np.sort(counts)[-query.top]) if len(counts) >= query.top else 1


def _mine(query: ItemsetQuery, shard: Shard) -> pl.DataFrame:
    query = replace(query, containing=shard.local(query.containing), excluding=[])
    return pl.DataFrame(_core.mining.itemsets(shard.baskets, query, shard.job))


def _best(item_counts: list[int] | None, top: int, found: pl.DataFrame) -> list[int]:
    return _core.shards.best_itemsets(found, item_counts, top)
