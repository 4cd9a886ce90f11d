"""The public functions, whose options are those of their namesakes on one machine."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from pyspark.sql import DataFrame

from basketry import mining
from basketry.errors import EmptyResultWarning, warn
from basketry.mining.query import ItemsetQuery, RuleQuery, itemset_query, rule_query
from basketry.run.checks import whole_or_none
from basketry.spark import itemsets, rules
from basketry.spark.catalogue import Catalogue, take_stock
from basketry.spark.run import Found, Run
from basketry.spark.source import Source

Query = TypeVar("Query", ItemsetQuery, RuleQuery)

_REFUSED = {
    "progress": "Spark shows the progress of its jobs itself.",
    "itemsets": "Give a support threshold, or use basketry.association_rules on one machine.",
}


def _mine(
    namesake: Callable[..., object],
    make_query: Callable[..., Query],
    search: Callable[[Run, Catalogue, Query], Found],
    /,
    data: DataFrame,
    shards: int | None,
    options: dict[str, Any],
    **columns: Any,
) -> DataFrame:
    arguments = inspect.signature(namesake).bind(data, **options)
    arguments.apply_defaults()
    options = dict(arguments.kwargs)
    for name, remedy in _REFUSED.items():
        if (value := options.pop(name, None)) is not None and value is not False:
            raise ValueError(f"{name}= is not available on Spark. {remedy}")
    threads = whole_or_none("threads", options.pop("threads"))
    source = Source.of(data, **columns)
    with Run(source, whole_or_none("shards", shards), threads) as run:
        catalogue, query = take_stock(run, make_query, options)
        found = search(run, catalogue, query)
        if not found.rows:
            what = "itemsets" if isinstance(query, ItemsetQuery) else "rules"
            warn(f"No {what} were found. {catalogue.why_empty(query)}", EmptyResultWarning)
        return run.finish(found, catalogue.labels)


def frequent_itemsets(
    data: DataFrame,
    *,
    basket: str | Sequence[str] | None = None,
    item: str | None = None,
    quantity: str | None = None,
    layout: str | None = None,
    shards: int | None = None,
    **options: Any,
) -> DataFrame:
    """Find the itemsets that enough baskets hold.

    The search runs during the call, and its result stays on the executors.

    Args:
        data: A row per basket with an array of items, or a row per basket and item.
        basket: The column, or columns, that identify a basket.
        item: The column of items or of arrays of them: strings or integers.
        quantity: A column of quantities. Rows with none above 0 are dropped.
        layout: `"lists"` or `"long"`. The type of the item column decides it if it is left out.
        shards: Into how many tasks to split the search. The default is one per core of the
            cluster, or more for large data.
        options: Those of `basketry.frequent_itemsets`, except `progress`. `threads` counts per
            task, and defaults to `spark.task.cpus`.

    Returns:
        The columns `items`, `count` and `support`.
    """
    return _mine(mining.frequent_itemsets, itemset_query, itemsets.search, **locals())


def closed_itemsets(
    data: DataFrame,
    *,
    basket: str | Sequence[str] | None = None,
    item: str | None = None,
    quantity: str | None = None,
    layout: str | None = None,
    shards: int | None = None,
    **options: Any,
) -> DataFrame:
    """`basketry.closed_itemsets`, with the input and `shards` of `frequent_itemsets`."""
    return _mine(
        mining.closed_itemsets, partial(itemset_query, kind="closed"), itemsets.search, **locals()
    )


def maximal_itemsets(
    data: DataFrame,
    *,
    basket: str | Sequence[str] | None = None,
    item: str | None = None,
    quantity: str | None = None,
    layout: str | None = None,
    shards: int | None = None,
    **options: Any,
) -> DataFrame:
    """`basketry.maximal_itemsets`, with the input and `shards` of `frequent_itemsets`."""
    return _mine(
        mining.maximal_itemsets,
        partial(itemset_query, kind="maximal", needs_threshold="maximal_itemsets"),
        itemsets.search,
        **locals(),
    )


def correlated_itemsets(
    data: DataFrame,
    *,
    basket: str | Sequence[str] | None = None,
    item: str | None = None,
    quantity: str | None = None,
    layout: str | None = None,
    shards: int | None = None,
    **options: Any,
) -> DataFrame:
    """`basketry.correlated_itemsets`, with the input and `shards` of `frequent_itemsets`."""
    return _mine(
        mining.correlated_itemsets,
        partial(itemset_query, correlated=True),
        itemsets.search,
        **locals(),
    )


def association_rules(
    data: DataFrame,
    *,
    basket: str | Sequence[str] | None = None,
    item: str | None = None,
    quantity: str | None = None,
    layout: str | None = None,
    shards: int | None = None,
    **options: Any,
) -> DataFrame:
    """`basketry.association_rules`, with the input and `shards` of `frequent_itemsets`.

    `itemsets=` is refused.
    """
    return _mine(mining.association_rules, rule_query, rules.search, **locals())
