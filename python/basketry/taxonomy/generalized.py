"""Itemsets and rules over items and their categories."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from basketry import _core
from basketry.baskets import Data, as_baskets
from basketry.errors import TooManyResults
from basketry.levelwise.blocks import ITEMSETS, Block, height, itemsets, table
from basketry.levelwise.counting import Study
from basketry.levelwise.lattice import Lattice
from basketry.mining.query import rule_query
from basketry.run.checks import MAX_RESULTS, Threshold
from basketry.run.job import Job
from basketry.run.miner import Miner, size_limit
from basketry.taxonomy.forest import Forest, Taxonomy, with_categories


def generalized_itemsets(
    data: Data,
    taxonomy: Taxonomy,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    max_size: int | None = 3,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find frequent sets of items and categories, in which none is an ancestor of another.

    A basket holds a category if it holds any item under it.

    Args:
        taxonomy: A mapping of child to parent, or a table with a column of items and then ever
            coarser levels. A table's categories are named `column=value`.
        min_support: The least share of the baskets; by default 0.01.
        min_count: The least number of baskets, in place of `min_support`.
        max_size: The most items and categories of a result.

    Returns:
        `items`, `count` and `support`.

    Examples:
        >>> drinks = {"tea": "drink", "coffee": "drink"}
        >>> generalized_itemsets([["tea", "jam"], ["coffee", "jam"]], drinks, min_count=2).rows()
        [(['drink'], 2, 1.0), (['jam'], 2, 1.0), (['drink', 'jam'], 2, 1.0)]
    """
    return run_with_taxonomies(_ITEMSETS, **locals())


def generalized_rules(
    data: Data,
    taxonomy: Taxonomy,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    min_confidence: Threshold = 0.5,
    max_size: int | None = 3,
    max_consequent_size: int | None = 1,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the rules of the `generalized_itemsets`.

    The other options, and the columns, are those of `association_rules`.

    Examples:
        >>> rows, drinks = [["tea", "jam"], ["coffee", "jam"]], {"tea": "drink", "coffee": "drink"}
        >>> generalized_rules(rows, drinks, min_count=2).select("antecedent", "consequent").rows()
        [(['drink'], ['jam']), (['jam'], ['drink'])]
    """
    return run_with_taxonomies(_RULES, **locals())


def run_with_taxonomies(miner: Miner, data: Data, **options: Any) -> pl.DataFrame:
    """Run a miner on the baskets with their categories, given `taxonomy` or `taxonomies`."""
    given = options.pop("taxonomies") if "taxonomies" in options else [options.pop("taxonomy")]
    taxonomies = given if isinstance(given, list | tuple) else [given]
    if not taxonomies:
        raise ValueError("Give at least one taxonomy.")
    with Job(options["threads"], options["progress"], label="adding categories") as job:
        extended, forests = with_categories(as_baskets(data, job), taxonomies, job)
    return miner.run(extended, forests=forests, **options)


def generalized(study: Study, forest: Forest, max_size: int) -> Iterator[Block]:
    """The frequent itemsets of one taxonomy, in blocks of rising size."""
    nodes = study.frequent[forest.nodes[study.frequent]]
    yield itemsets(study, nodes[:, None], study.counts[nodes])
    lattice = Lattice(study, nodes)
    for block, kept in lattice.grow(
        max_size, study.min_count, lambda it: forest.unrelated(it["items"])
    ):
        yield itemsets(study, block["items"][kept], block["count"][kept])


def on_the_way(study: Study, forest: Forest, max_size: int) -> Iterator[Block]:
    """The generalized itemsets of two or more nodes, as a step to another result."""
    rows = 0
    for block in generalized(study, forest, max_size):
        rows += height(block)
        study.hold(rows, "generalized itemsets")
        if block["items"].shape[1] > 1:
            yield block


def _itemsets(study: Study, *, forests: list[Forest], max_size: int | None) -> pl.DataFrame:
    return table(study, ITEMSETS, generalized(study, forests[0], size_limit("max_size", max_size)))


def _rules(
    study: Study, *, forests: list[Forest], max_size: int | None, **options: Any
) -> pl.DataFrame:
    baskets, largest = study.baskets, size_limit("max_size", max_size, least=2)
    query = rule_query(baskets, max_results=study.limit, itemsets_given=True, **options)
    blocks = on_the_way(study, forests[0], largest)
    found = table(replace(study, limit=None), {"items": "set"}, blocks)
    given = baskets._recode(found["items"], study.job)
    try:
        return pl.DataFrame(_core.mining.rules(baskets._core, query, given, study.job))
    except TooManyResults:
        raise study.too_many() from None


_ITEMSETS = Miner(
    _itemsets, "generalized itemsets", "No node is frequent.", stricter={"max_size": [2]}
)
_RULES = Miner(
    _rules,
    "generalized rules",
    "No rule is both frequent and confident enough.",
    looser={"min_confidence": 0},
    stricter={"max_size": [2], "min_confidence": [0.9]},
)
