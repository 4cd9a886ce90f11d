"""Itemsets judged by how well they compress the baskets: Slim, and Krimp's measure."""

import math
import sys

import polars as pl

from basketry import _core
from basketry.baskets import Data, as_coded
from basketry.errors import InputError, Suggestion, TooManyResults, warn
from basketry.item_lists import item_lists
from basketry.items import Items
from basketry.run.call import Call, Miner
from basketry.run.checks import MAX_RESULTS
from basketry.run.job import Job
from basketry.run.miner import miner
from basketry.run.options import (
    Option,
    checked,
    number,
    switch,
    whole_number,
)

# The work, in looks at a basket or an entry, after which Slim sets refused unions aside.
PATIENCE = 40_000_000


def _largest_basket(call: Call) -> str:
    sizes = call.baskets.sizes()
    largest = sizes.arg_max() or 0
    return (
        "The search counts every pair of items that share a basket, and basket "
        f"{call.baskets.ids[largest]!r} has {sizes[largest]:,} items. If memory is short, "
        "remove the largest baskets or the rarest items."
    )


def _fewer_rounds(call: Call) -> list[Suggestion]:
    # Each round adds at most one itemset.
    fits = call.limit is not None and isinstance(sys.exception(), TooManyResults)
    return [Suggestion({"max_rounds": call.limit}, "gives few enough")] if fits else []


_COMPRESSING = Miner(
    "itemsets",
    "No two items are together often enough to shorten the description of the baskets. "
    "closed_itemsets lists those that occur.",
    cause=_largest_basket,
    certain=_fewer_rounds,
)


@miner(
    _COMPRESSING,
    max_rounds=whole_number("Stop after adding this many itemsets.", least=0),
    max_seconds=number(
        "Stop after about this time. The result then depends on the machine.", high=math.inf
    ),
    thorough=switch(
        "Retry every refused union in every round, however large the data. By default a long "
        "search sets them aside until no other is left, which is far faster."
    ),
)
def compressing_itemsets(
    call: Call,
    *,
    max_rounds: int | None = None,
    max_seconds: float | None = None,
    thorough: bool = False,
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find a small set of itemsets that together describe the baskets in few bits (Slim).

    Each round adds the union of two entries that promises to save most bits and does save some,
    and deletes the entries that this makes useless. The table is valid after every round. If a
    limit ends the search, a `BasketryWarning` says so.

    Returns:
        The itemsets of two or more items, most used first: `items`, `count`, `support`, and as
        `usage` the number of baskets whose description takes the itemset.

    Examples:
        >>> compressing_itemsets([["tea", "jam"]] * 9 + [["egg"]]).rows()
        [(['jam', 'tea'], 9, 0.9, 9)]
    """
    seconds = None if max_seconds is None else float(max_seconds)
    patience = 2**64 - 1 if thorough else PATIENCE
    itemsets, usages, done, finished = _core.summaries.slim(
        call.baskets.core, max_rounds, seconds, patience, call.limit, call.job
    )
    if not finished:
        option = f"max_rounds={done}" if done == max_rounds else f"max_seconds={max_seconds}"
        call.warn(
            f"The search stopped early at {option}, after {done:,} round{'s' * (done != 1)}. The "
            "itemsets are valid, but a higher limit may compress the baskets further."
        )
        # That also explains an empty result.
        call.quiet = True
    return pl.DataFrame(itemsets).hstack(pl.DataFrame(usages))


@checked(
    itemsets=Option(
        "A table with an `items` column, or lists of items. Their order, repeats, single items and "
        "itemsets that never occur make no difference."
    )
)
def compressed_size(
    data: Data, itemsets: Data, *, threads: int | None = None, progress: bool | None = None
) -> float:
    """The bits that describe the baskets with these itemsets, in percent of those without (L%).

    Lower is better. All the itemsets are in the code table, so useless ones can take it past 100.

    Returns:
        NaN, with a warning, for data of fewer than two distinct items, which takes no bits.

    Examples:
        >>> round(compressed_size([["tea", "jam"]] * 9 + [["egg"]], [["tea", "jam"]]), 1)
        40.0
    """
    if isinstance(itemsets, pl.DataFrame) and itemsets.width > 1 and "items" not in itemsets:
        raise InputError(
            f"The itemsets need a column named items, but have {', '.join(itemsets.columns)}."
        )
    with Job(threads, progress, label="covering") as job:
        baskets = as_coded(data, job)
        given = item_lists(itemsets, baskets.items, job)
        if baskets.core.n_items < 2:
            warn("The compressed size is undefined for data of fewer than two distinct items.")
            return math.nan
        bits, plain = _core.summaries.compressed_size(baskets.core, given, job)
    return 100 * (bits / plain)
