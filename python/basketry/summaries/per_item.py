"""TopPI: the most frequent closed itemsets of each item."""

import polars as pl

from basketry import _core
from basketry.errors import Suggestion
from basketry.items import Items
from basketry.run.advice import best_few
from basketry.run.call import Call, Miner
from basketry.run.checks import MAX_RESULTS
from basketry.run.miner import miner
from basketry.run.options import (
    whole_number,
)


def _fewer(call: Call) -> list[Suggestion]:
    items, top = len(call.baskets.items), call.options["top"]
    limit = MAX_RESULTS if call.limit is None else call.limit
    if fitting := min(limit // items, top // 2 if items * top <= limit else top):
        return [Suggestion({"top": fitting}, f"gives at most {fitting * items:,}")]
    return best_few(call, "closed_itemsets")


_PER_ITEM = Miner(
    "rows",
    cause=lambda call: f"Each of the {len(call.baskets.items):,} items has at least one.",
    certain=_fewer,
)


@miner(
    _PER_ITEM,
    top=whole_number(
        "The most itemsets per item, by descending count. Ties go to the lexicographically first "
        "list of items."
    ),
)
def top_itemsets_per_item(
    call: Call,
    *,
    top: int = 5,
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Give every item, however rare, the most frequent closed itemsets that hold it (TopPI).

    An item's first is all that its baskets have in common, which is often the item alone. An
    itemset has a row for each item that ranks it.

    Returns:
        The columns `item`, `rank` (from 1), `items`, `count` and `support`, by item and rank.

    Examples:
        >>> top_itemsets_per_item([["tea", "jam"], ["tea"]], top=2).drop("support").rows()
        [('jam', 1, ['jam', 'tea'], 1), ('tea', 1, ['tea'], 2), ('tea', 2, ['jam', 'tea'], 1)]
    """
    places, itemsets = _core.summaries.top_per_item(call.baskets.core, top, call.limit, call.job)
    return pl.DataFrame(places).hstack(pl.DataFrame(itemsets))
