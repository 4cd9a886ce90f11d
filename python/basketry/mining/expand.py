"""Frequent itemsets from the closed ones."""

import polars as pl

from basketry import _core
from basketry.baskets import as_coded
from basketry.errors import EmptyResultWarning, InputError, warn
from basketry.run.call import Call, Miner
from basketry.run.checks import MAX_RESULTS
from basketry.run.job import Job
from basketry.run.miner import run
from basketry.run.options import Option, checked
from basketry.schemas import ITEMSETS, check_table

_EXPANDED = Miner(
    "itemsets", cause=lambda _: "Keep the closed itemsets with a higher count, and expand those."
)


@checked(closed=Option("All closed itemsets at some threshold, as `closed_itemsets` returns them."))
def expand_closed(
    closed: pl.DataFrame,
    *,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Recover every frequent itemset and its count, without the data.

    Examples:
        >>> from basketry import closed_itemsets
        >>> closed = closed_itemsets([["tea", "jam"], ["tea"]], min_count=1)
        >>> sorted(expand_closed(closed).rows())
        [(['jam'], 1, 0.5), (['jam', 'tea'], 1, 0.5), (['tea'], 2, 1.0)]
    """
    closed = check_table(closed, ITEMSETS, ("items", "count", "support"), "expand_closed")
    total = _total_of(closed)
    counts = closed["count"].cast(pl.UInt32).rechunk().to_frame()

    def expand(call: Call, max_results: int | None) -> pl.DataFrame:
        sets = call.baskets.core
        return pl.DataFrame(_core.mining.expand_closed(sets, counts, total, max_results, call.job))

    if closed.is_empty():
        warn("No itemsets were found, as no closed ones were given.", EmptyResultWarning)
    with Job(threads, progress) as job:
        sets = as_coded(closed["items"], job)
        call = Call(_EXPANDED, expand, {"max_results": max_results}, sets, job, quiet=True)
        found: pl.DataFrame = run(call)
    return found


def _total_of(itemsets: pl.DataFrame) -> int:
    """The number of baskets that a table of itemsets was mined from."""
    if not itemsets["support"].dtype.is_numeric():
        raise InputError("The column support must hold numbers, as closed_itemsets gives.")
    count, support = pl.col("count"), pl.col("support")
    valid = (
        count.is_between(1, 2**32 - 1)
        & support.is_between(2**-32, 1)
        & pl.col("items").is_not_null()
    )
    faulty = itemsets.select((~valid.fill_null(False)).arg_true()).to_series()
    if len(faulty):
        raise InputError(
            f"Row {faulty[0]} is not an itemset that occurs: {itemsets.row(faulty[0])}."
        )
    totals = itemsets.select((count / support).round().unique()).to_series()
    if len(totals) > 1:
        raise InputError(
            "The counts and supports do not agree on one number of baskets. Expand the unrounded "
            "itemsets of each data set on their own."
        )
    return int(totals[0]) if len(totals) else 1
