"""TopPI: the most frequent closed itemsets of each item."""

from functools import partial

import polars as pl

from basketry import _core
from basketry.baskets import Baskets, Data, as_baskets
from basketry.errors import EmptyResultWarning, warn
from basketry.run.advice import explained
from basketry.run.checks import DEFAULT_TOP, MAX_RESULTS, whole, whole_or_none
from basketry.run.job import Job


def _advice(baskets: Baskets, top: int, limit: int | None) -> str:
    items = baskets._core.n_items
    limit = MAX_RESULTS if limit is None else limit
    fitting = min(limit // items, top // 2 if items * top <= limit else top)
    if fitting:
        return f" For the {items:,} items, top={fitting} gives at most {fitting * items:,}."
    return (
        f" Each of the {items:,} items has a row, with all that its baskets share. closed_itemsets "
        f"with top={min(DEFAULT_TOP, max(limit, 1))} gives only the most frequent."
    )


def top_itemsets_per_item(
    data: Data,
    *,
    top: int = 5,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Give every item, however rare, the most frequent closed itemsets that hold it (TopPI).

    An item's first is all that its baskets have in common, which is often the item alone. An
    itemset has a row for each item that ranks it.

    Args:
        data: `Baskets`, or anything that `Baskets(data)` takes.
        top: The most itemsets per item, by descending count. Ties go to the lexicographically
            first list of items.
        max_results: Raise `TooManyResults` past this many rows. `None` lifts the limit.
        threads: How many threads to use. The default is one per core.
        progress: Whether to show a bar. The default shows one on terminals and in notebooks,
            after two seconds.

    Returns:
        The columns `item`, `rank` (from 1), `items`, `count` and `support`, by item and rank.

    Examples:
        >>> top_itemsets_per_item([["tea", "jam"], ["tea"]], top=2).drop("support").rows()
        [('jam', 1, ['jam', 'tea'], 1), ('tea', 1, ['tea'], 2), ('tea', 2, ['jam', 'tea'], 1)]
    """
    top, limit = whole("top", top), whole_or_none("max_results", max_results, least=0)
    with Job(threads, progress) as job:
        baskets = as_baskets(data, job)
        with explained("rows", partial(_advice, baskets, top, limit)):
            places, itemsets = _core.summaries.top_per_item(baskets._core, top, limit, job)
    found = pl.DataFrame(places).hstack(pl.DataFrame(itemsets))
    if found.is_empty():
        warn("No itemsets were found, as the data has no items.", EmptyResultWarning)
    return found
