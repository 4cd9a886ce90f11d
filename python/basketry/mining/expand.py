"""Frequent and maximal itemsets from the closed ones."""

import polars as pl

from basketry import _core
from basketry.baskets import as_coded
from basketry.errors import EmptyResultWarning, InputError, warn
from basketry.item_lists import count_matching
from basketry.run.call import Call, Miner
from basketry.run.checks import MAX_RESULTS
from basketry.run.job import Job
from basketry.run.miner import run
from basketry.run.options import Option, checked, one_of
from basketry.schemas import ITEMSETS, check_table, refuse_groups

_EXPANDED = Miner(
    "itemsets", cause=lambda _: "Keep the closed itemsets with a higher count, and expand those."
)


@checked(
    closed=Option("All closed itemsets at some threshold, as `closed_itemsets` returns them."),
    kind=one_of(
        "Every frequent itemset, or only the maximal ones, in their order.", ("all", "maximal")
    ),
)
def expand_closed(
    closed: pl.DataFrame,
    *,
    kind: str = "all",
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Recover every frequent itemset, or the maximal ones, with their counts and without the data.

    Examples:
        >>> from basketry import closed_itemsets
        >>> closed = closed_itemsets([["tea", "jam"], ["tea"]], min_count=1)
        >>> sorted(expand_closed(closed).rows())
        [(['jam'], 1, 0.5), (['jam', 'tea'], 1, 0.5), (['tea'], 2, 1.0)]
        >>> expand_closed(closed, kind="maximal").rows()
        [(['jam', 'tea'], 1, 0.5)]
    """
    closed = check_table(closed, ITEMSETS, ("items", "count", "support"), "expand_closed")
    refuse_groups(closed, "expand_closed")
    total = _total_of(closed)
    counts = closed["count"].cast(pl.UInt32).rechunk().to_frame()

    def expand(call: Call, max_results: int | None) -> pl.DataFrame:
        if kind == "maximal":
            return _maximal(closed, call)
        sets = call.baskets.core
        return pl.DataFrame(_core.mining.expand_closed(sets, counts, total, max_results, call.job))

    if closed.is_empty():
        warn("No itemsets were found, as no closed ones were given.", EmptyResultWarning)
    with Job(threads, progress) as job:
        sets = as_coded(closed["items"], job)
        call = Call(_EXPANDED, expand, {"max_results": max_results}, sets, job, quiet=True)
        found: pl.DataFrame = run(call)
    return found


def _maximal(closed: pl.DataFrame, call: Call) -> pl.DataFrame:
    """The closed itemsets that no other holds. They are the baskets of the call."""
    items = call.baskets.rows(call.job)
    rows = closed.select(items, pl.col("count").cast(pl.Int64), pl.col("support").cast(pl.Float64))
    codes = call.baskets.labelled_by_code().rows(call.job)
    holders = count_matching(call.baskets, call.baskets, None, call.job)
    # A row is held by itself, and by its repeats.
    alone = rows.with_columns(key=codes, holders=holders).filter(
        pl.col("holders") == pl.len().over("key"),
        pl.col("key").is_first_distinct(),
        pl.col("key").list.len() > 0,
    )
    call.admit(alone.height)
    return alone.drop("key", "holders")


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
