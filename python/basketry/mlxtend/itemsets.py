"""mlxtend's itemset miners. One search stands behind all four names."""

from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl

from basketry.baskets import as_coded
from basketry.errors import Advised, OutOfMemory, Suggestion, TooManyResults
from basketry.mining.itemsets import frequent_itemsets, maximal_itemsets
from basketry.mlxtend.frames import checked_cells, frozensets, objects
from basketry.reading.options import Options
from basketry.run.checks import MAX_RESULTS
from basketry.run.job import Job
from basketry.run.miner import MinerFunction, quietly


def _reword(error: Advised, total: int) -> None:
    """Keep those of an error's ways out that mlxtend has a keyword for, under that keyword."""
    ways = []
    for way in error.ways:
        match way:
            case Suggestion(options={"min_count": count}):
                ways.append(replace(way, options={"min_support": count / total}))
            case Suggestion(options={"max_size": size}):
                ways.append(replace(way, options={"max_len": size}))
            case Suggestion(function="maximal_itemsets"):
                ways.append(replace(way, function="fpmax"))
    error.ways = ways
    if not ways:
        error.closing = f"Raise min_support, or lower max_len. {error.closing}".strip()


def _mine(
    df: pd.DataFrame,
    min_support: float,
    use_colnames: bool,
    max_len: int | None,
    max_results: int | None,
    threads: int | None,
    progress: bool | None,
    null_values: bool = False,
    miner: MinerFunction[..., pl.DataFrame] = frequent_itemsets,
    empty_type: type = float,
) -> pd.DataFrame:
    """`empty_type` is that of `itemsets` in a result without rows, which mlxtend's miners vary."""
    if not 0 < min_support <= 1:
        raise ValueError(
            "`min_support` must be a positive number within the interval `(0, 1]`. "
            f"Got {min_support}."
        )
    cells = checked_cells(df, null_values)
    empty = pd.DataFrame({"support": np.empty(0), "itemsets": np.empty(0, empty_type)})
    if df.size == 0:
        return empty
    size = int(min(max_len, df.shape[1])) if max_len else None
    with Job(threads, progress) as job:
        baskets = as_coded(cells, job, Options(layout="onehot"))
        try:
            found = quietly(
                miner, baskets, job, min_support=min_support, max_size=size, max_results=max_results
            )
        except (TooManyResults, OutOfMemory) as error:
            _reword(error, len(df))
            raise
        if found.is_empty():
            return empty
        names = objects(df.columns if use_colnames else range(df.shape[1]))
        order, sets = frozensets(found["items"], names, job)
    return pd.DataFrame({"support": found["count"].to_numpy()[order] / len(df), "itemsets": sets})


def apriori(
    df: pd.DataFrame,
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
    low_memory: bool = False,
    n_jobs: int = 1,
    *,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Find the frequent itemsets of a one-hot table.

    Args:
        df: A column per item, of booleans or of 0 and 1. It may be sparse.
        min_support: The least share of the rows, above 0 and at most 1.
        use_colnames: Whether items are column names, rather than column positions.
        max_len: The most items of a result.
        verbose: Has no effect; see `progress`.
        low_memory: Has no effect.
        n_jobs: Has no effect; see `threads`.
        max_results: Raise `TooManyResults` past this many rows. `None` lifts the limit.
        threads: How many threads to use. The default is one per core.
        progress: Whether to show a bar.

    Returns:
        `support` and `itemsets`, which are frozensets: by size, then by column position.

    Examples:
        >>> table = pd.DataFrame({"jam": [True, False], "tea": True})
        >>> apriori(table, 0.6, use_colnames=True).values.tolist()
        [[1.0, frozenset({'tea'})]]
    """
    return _mine(
        df, min_support, use_colnames, max_len, max_results, threads, progress, empty_type=object
    )


def fpgrowth(
    df: pd.DataFrame,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
    *,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Find the frequent itemsets, as `apriori` does.

    A table with missing values is refused, whatever `null_values` says.
    """
    return _mine(
        df, min_support, use_colnames, max_len, max_results, threads, progress, null_values
    )


def fpmax(
    df: pd.DataFrame,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
    *,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Find the maximal itemsets. The options are `fpgrowth`'s; `max_len` selects among the sets."""
    return _mine(
        df,
        min_support,
        use_colnames,
        max_len,
        max_results,
        threads,
        progress,
        null_values,
        maximal_itemsets,
    )


def hmine(
    df: pd.DataFrame,
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
    *,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Find the frequent itemsets, as `apriori` does."""
    return _mine(df, min_support, use_colnames, max_len, max_results, threads, progress)
