"""The public functions, whose options are those of their namesakes on one machine."""

import inspect
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol

import polars as pl
from pyspark.sql import DataFrame

from basketry.mining import itemsets, rules
from basketry.mining.query import ItemsetQuery, RuleQuery
from basketry.mining.search import search
from basketry.run.call import Call
from basketry.run.checks import whole_or_none
from basketry.run.job import Job
from basketry.run.miner import MinerFunction, run
from basketry.run.options import declared
from basketry.spark.catalogue import Catalogue, take_stock
from basketry.spark.itemsets import sharded_itemsets
from basketry.spark.result import as_frame
from basketry.spark.rules import sharded_rules
from basketry.spark.run import Found, Run
from basketry.spark.source import Source

_REFUSED = {
    "progress": "Spark shows the progress of its jobs itself.",
    "itemsets": "Give a support threshold, or use basketry.association_rules on one machine.",
    "group_by": "Filter the DataFrame for each group, or mine on one machine.",
}


class SparkMiner(Protocol):
    """The search runs during the call, and its result stays on the executors.

    Args:
        data: A row per basket with an array of items, or a row per basket and item.
        basket: The column, or columns, that identify a basket.
        item: The column of items or of arrays of them: strings or integers.
        quantity: A column of quantities. Rows with none above 0 are dropped.
        layout: `"lists"` or `"long"`. The type of the item column decides it if it is left out.
        shards: Into how many tasks to split the search. The default is one per core of the
            cluster, or more for large data.
        options: Those of the miner on one machine, except `progress`, `itemsets` and `group_by`.
            `threads` counts per task, and defaults to `spark.task.cpus`.
    """

    def __call__(
        self,
        data: DataFrame,
        *,
        basket: str | Sequence[str] | None = None,
        item: str | None = None,
        quantity: str | None = None,
        layout: str | None = None,
        shards: int | None = None,
        **options: Any,
    ) -> DataFrame: ...


def search_shards(
    namesake: MinerFunction[..., Any], source: Source, shards: int | None, **given: Any
) -> tuple[Found, pl.Series]:
    """Run a miner on a cluster. Gives its result, and the label of each code."""
    for name, remedy in _REFUSED.items():
        if (value := given.pop(name, None)) is not None and value is not False:
            raise ValueError(f"{name}= is not available on Spark. {remedy}")
    options = declared(namesake).bind(namesake.__name__, source, **given)
    del options["data"]
    miner = replace(namesake.miner, cause=lambda _: "If memory is short, raise shards.")
    # Each trial of other options would be a job on the cluster, so advice gets no time.
    job = Job()
    job.deadline = 0
    call = Call(miner, namesake.search, options, Catalogue.of(), job)
    # Options that do not go together fail here, before any job.
    run(replace(call, quiet=True))
    with Run(source, whole_or_none("shards", shards), options["threads"]) as cluster:
        catalogue = take_stock(cluster, options)
        found: Found = run(replace(call, baskets=catalogue))
        cluster.keep(found)
    return found, catalogue.items.labels


def _on_spark(namesake: MinerFunction[..., Any]) -> SparkMiner:
    def mine(
        data: DataFrame,
        *,
        basket: str | Sequence[str] | None = None,
        item: str | None = None,
        quantity: str | None = None,
        layout: str | None = None,
        shards: int | None = None,
        **options: Any,
    ) -> DataFrame:
        source = Source.of(data, basket, item, quantity, layout)
        found, labels = search_shards(namesake, source, shards, **options)
        return as_frame(found, labels, source)

    mine.__name__ = mine.__qualname__ = namesake.__name__
    mine.__doc__ = f"`basketry.{namesake.__name__}` on a cluster.\n\n{inspect.getdoc(SparkMiner)}"
    return mine


@search.register
def _search(catalogue: Catalogue, query: ItemsetQuery | RuleQuery, call: Call) -> Any:
    call.why_empty = lambda _: catalogue.why_empty(query)
    if catalogue.run is None:
        return None
    if isinstance(query, ItemsetQuery):
        return sharded_itemsets(catalogue.run, catalogue, query)
    return sharded_rules(catalogue.run, catalogue, query)


frequent_itemsets = _on_spark(itemsets.frequent_itemsets)
closed_itemsets = _on_spark(itemsets.closed_itemsets)
maximal_itemsets = _on_spark(itemsets.maximal_itemsets)
correlated_itemsets = _on_spark(itemsets.correlated_itemsets)
association_rules = _on_spark(rules.association_rules)
