"""Itemsets judged by how well they compress the baskets: Slim, and Krimp's measure."""

import math
import sys
from functools import partial

import polars as pl

from basketry import _core
from basketry.baskets import Baskets, Data, as_baskets
from basketry.errors import EmptyResultWarning, InputError, TooManyResults, warn
from basketry.run.advice import explained
from basketry.run.checks import MAX_RESULTS, fraction, whole_or_none
from basketry.run.job import Job

# The work, in looks at a basket or an entry, after which Slim sets refused unions aside.
PATIENCE = 40_000_000


def _advice(baskets: Baskets, limit: int | None) -> str:
    if isinstance(sys.exception(), TooManyResults):
        return f" Each round adds at most one, so max_rounds={limit} gives few enough."
    sizes = baskets._sizes()
    largest = sizes.arg_max() or 0
    return (
        " The search counts every pair of items that share a basket, and basket "
        f"{baskets._ids[largest]!r} has {sizes[largest]:,} items. Remove the largest baskets or "
        "the rarest items."
    )


def compressing_itemsets(
    data: Data,
    *,
    max_rounds: int | None = None,
    max_seconds: float | None = None,
    thorough: bool = False,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find a small set of itemsets that together describe the baskets in few bits (Slim).

    Each round adds the union of two entries that promises to save most bits and does save some,
    and deletes the entries that this makes useless. The table is valid after every round. If a
    limit ends the search, a `BasketryWarning` says so.

    Args:
        data: `Baskets`, or anything that `Baskets(data)` takes.
        max_rounds: Stop after adding this many itemsets.
        max_seconds: Stop after about this time. The result then depends on the machine.
        thorough: Retry every refused union in every round, however large the data. By default a
            long search sets them aside until no other is left, which is far faster.
        max_results: Raise `TooManyResults` past this many rows. `None` lifts the limit.
        threads: How many threads to use. The default is one per core.
        progress: Whether to show a bar. The default shows one on terminals and in notebooks,
            after two seconds.

    Returns:
        The itemsets of two or more items, most used first: `items`, `count`, `support`, and as
        `usage` the number of baskets whose description takes the itemset.

    Examples:
        >>> compressing_itemsets([["tea", "jam"]] * 9 + [["egg"]]).rows()
        [(['jam', 'tea'], 9, 0.9, 9)]
    """
    rounds = whole_or_none("max_rounds", max_rounds, least=0)
    limit = whole_or_none("max_results", max_results, least=0)
    seconds = None
    if max_seconds is not None:
        seconds = float(fraction("max_seconds", max_seconds, high=math.inf))
    patience = 2**64 - 1 if thorough else PATIENCE
    with Job(threads, progress) as job:
        baskets = as_baskets(data, job)
        with explained("itemsets", partial(_advice, baskets, limit)):
            itemsets, usages, done, finished = _core.summaries.slim(
                baskets._core, rounds, seconds, patience, limit, job
            )
    found = pl.DataFrame(itemsets).hstack(pl.DataFrame(usages))
    if not finished:
        option = f"max_rounds={rounds}" if done == rounds else f"max_seconds={max_seconds}"
        warn(
            f"The search stopped early at {option}, after {done:,} round{'s' * (done != 1)}. The "
            "itemsets are valid, but a higher limit may compress the baskets further."
        )
    elif found.is_empty():
        warn(
            "No itemsets were found, as no two items are together often enough to shorten the "
            "description of the baskets. closed_itemsets lists those that occur.",
            EmptyResultWarning,
        )
    return found


def compressed_size(
    data: Data, itemsets: Data, *, threads: int | None = None, progress: bool | None = None
) -> float:
    """The bits that describe the baskets with these itemsets, in percent of those without (L%).

    Lower is better. All the itemsets are in the code table, so useless ones can take it past 100.

    Args:
        data: `Baskets`, or anything that `Baskets(data)` takes.
        itemsets: A table with an `items` column, or lists of items. Their order, repeats, single
            items and itemsets that never occur make no difference.
        threads: How many threads to use. The default is one per core.
        progress: Whether to show a bar. The default shows one on terminals and in notebooks,
            after two seconds.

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
        baskets = as_baskets(data, job)
        given = baskets._recode(itemsets, job)
        if baskets._core.n_items < 2:
            warn("The compressed size is undefined for data of fewer than two distinct items.")
            return math.nan
        bits, plain = _core.summaries.compressed_size(baskets._core, given, job)
    return 100 * (bits / plain)
