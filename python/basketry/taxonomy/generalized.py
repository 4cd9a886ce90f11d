"""Itemsets and rules over items and their categories."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from basketry.items import Items
from basketry.levelwise.blocks import ITEMSETS, Block, height, itemsets, table
from basketry.levelwise.counting import DEFAULT_SUPPORT, FREQUENT, PAIR_OR_MORE, Counter
from basketry.levelwise.forest import Forest, with_categories
from basketry.levelwise.lattice import Lattice
from basketry.mining.query import RuleQuery
from basketry.mining.rules import rules_from
from basketry.reading.taxonomy import Taxonomy, several
from basketry.run.call import Call, Miner
from basketry.run.checks import ANY_SIZE, MAX_RESULTS, Threshold, exact
from basketry.run.miner import miner
from basketry.run.options import Option, whole_number
from basketry.schemas import HAS_CATEGORY, holds_any, item_columns

TAXONOMY = Option(
    "A mapping of child to parent, or a table with a column of items and then ever coarser levels. "
    "A table's categories are named `column=value`, after their parent if several have that "
    "name."
)
_SIZE = whole_number("The most items and categories of a result.")
_ITEMSETS = Miner(
    "generalized itemsets",
    "No node is frequent.",
    stricter={"max_size": [2]},
    default_support=DEFAULT_SUPPORT,
)


@miner(_ITEMSETS, taxonomy=TAXONOMY, min_support=FREQUENT, max_size=_SIZE)
def generalized_itemsets(
    call: Call,
    taxonomy: Taxonomy,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    max_size: int | None = 3,
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find frequent sets of items and categories, in which none is an ancestor of another.

    A basket holds a category if it holds any item under it.

    Returns:
        `items`, `count`, `support`, and whether the row `has_category`.

    Examples:
        >>> drinks = {"tea": "drink", "coffee": "drink"}
        >>> generalized_itemsets([["tea", "jam"], ["coffee", "jam"]], drinks, min_count=2).rows()
        [(['drink'], 2, 1.0, True), (['jam'], 2, 1.0, False), (['drink', 'jam'], 2, 1.0, True)]
    """
    counter, [forest] = with_taxonomies(call, [taxonomy])
    found = table(counter, ITEMSETS, generalized(counter, forest, max_size or ANY_SIZE))
    return _marked(found, counter, forest)


_RULES = Miner(
    "generalized rules",
    "No rule is both frequent and confident enough.",
    looser={"min_confidence": [0]},
    stricter={"max_size": [2], "min_confidence": [0.9]},
    default_support=DEFAULT_SUPPORT,
)


@miner(_RULES, taxonomy=TAXONOMY, min_support=FREQUENT, max_size=PAIR_OR_MORE)
def generalized_rules(
    call: Call,
    taxonomy: Taxonomy,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    min_confidence: Threshold = 0.5,
    max_size: int | None = 3,
    max_consequent_size: int | None = 1,
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the rules of the `generalized_itemsets`.

    The columns are those of `association_rules`, and whether the row `has_category`.

    Examples:
        >>> rows, drinks = [["tea", "jam"], ["coffee", "jam"]], {"tea": "drink", "coffee": "drink"}
        >>> generalized_rules(rows, drinks, min_count=2).select("antecedent", "consequent").rows()
        [(['drink'], ['jam']), (['jam'], ['drink'])]
    """
    counter, [forest] = with_taxonomies(call, [taxonomy])
    blocks = on_the_way(counter, forest, max_size or ANY_SIZE)
    unlimited = Counter(replace(counter.call, options=call.options | {"max_results": None}))
    query = RuleQuery(
        min_count=1,
        min_confidence=exact(min_confidence),
        max_consequent_size=max_consequent_size,
        max_results=call.limit,
    )
    found = rules_from(table(unlimited, {"items": "set"}, blocks), query, counter.call)
    return _marked(found, counter, forest)


def _marked(found: pl.DataFrame, counter: Counter, forest: Forest) -> pl.DataFrame:
    """The table with the column that keeps its categories from being counted as items."""
    categories = counter.call.baskets.items.labels.gather(forest.parents[forest.parents >= 0])
    marks = holds_any(item_columns(found), categories.unique().to_list())
    return found.with_columns(marks.alias(HAS_CATEGORY))


def with_taxonomies(
    call: Call, given: Taxonomy | Sequence[Taxonomy]
) -> tuple[Counter, list[Forest]]:
    """A counter on the baskets with their categories, and each taxonomy in their codes."""
    taxonomies = several(given)
    if not taxonomies:
        raise ValueError("Give at least one taxonomy.")
    extended, forests = with_categories(call.baskets, taxonomies, call.job, call.warn)
    return Counter(replace(call, baskets=extended)), forests


def generalized(counter: Counter, forest: Forest, max_size: int) -> Iterator[Block]:
    """The frequent itemsets of one taxonomy, in blocks of rising size."""
    nodes = counter.frequent[forest.nodes[counter.frequent]]
    yield itemsets(counter, nodes[:, None], counter.counts[nodes])
    lattice = Lattice(counter, nodes)
    for block, kept in lattice.grow(
        max_size, counter.min_count, lambda block: forest.unrelated(block["items"])
    ):
        yield itemsets(counter, block["items"][kept], block["count"][kept])


def on_the_way(counter: Counter, forest: Forest, max_size: int) -> Iterator[Block]:
    """The generalized itemsets of two or more nodes, as a step to another result."""
    rows = 0
    for block in generalized(counter, forest, max_size):
        rows += height(block)
        counter.call.hold(rows, "generalized itemsets")
        if block["items"].shape[1] > 1:
            yield block
