"""mlxtend's rules, which come from a table of itemsets alone."""

from collections.abc import Callable, Collection, Sequence
from itertools import chain, compress, filterfalse
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray

from basketry import _core
from basketry.baskets import as_coded
from basketry.errors import InputError, TooManyResults
from basketry.mining.query import ItemsetQuery
from basketry.mining.search import table_of
from basketry.mlxtend.frames import Objects, checked_cells, frozensets, objects
from basketry.mlxtend.metrics import METRICS, as_counts
from basketry.run.checks import MAX_RESULTS, whole_or_none
from basketry.run.job import Job

# About this many splits are held at once, however few of them pass.
_BATCH = 1 << 18


def association_rules(
    df: pd.DataFrame,
    num_itemsets: int | None = 1,
    df_orig: pd.DataFrame | None = None,
    null_values: bool = False,
    metric: str = "confidence",
    min_threshold: float = 0.8,
    support_only: bool = False,
    return_metrics: Sequence[str] = tuple(METRICS),
    *,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Split itemsets into the rules whose `metric` reaches `min_threshold`.

    Args:
        df: The columns `support` and `itemsets`. Each subset of an itemset must be a row too.
        num_itemsets: The number of baskets. It is not needed.
        df_orig: The one-hot table. It is only checked: missing values are refused.
        null_values: Whether `df_orig` may have missing values.
        metric: One of the default `return_metrics`.
        min_threshold: The least value of `metric`.
        support_only: Filter by support and leave the other metrics NaN. This needs no subsets.
        return_metrics: The columns to compute.
        max_results: Raise `TooManyResults` past this many rows. `None` lifts the limit.
        threads: How many threads to use. The default is one per core.
        progress: Whether to show a bar.

    Returns:
        `antecedents` and `consequents`, which are frozensets, and the `return_metrics`.

    Examples:
        >>> sets = pd.DataFrame({"support": [0.5, 1, 0.5], "itemsets": [{"a"}, {"b"}, {"a", "b"}]})
        >>> association_rules(sets, return_metrics=["confidence"]).values.tolist()
        [[frozenset({'a'}), frozenset({'b'}), 1.0]]
    """
    _check(df, num_itemsets, df_orig, null_values)
    if not support_only and metric not in METRICS:
        raise ValueError(f"Metric must be one of {', '.join(map(repr, METRICS))}, got '{metric}'")
    limit = whole_or_none("max_results", max_results, least=0)
    table = dict(zip(map(frozenset, df["itemsets"].to_numpy()), df["support"], strict=True))
    if support_only:
        metric = "support"
        table = dict(compress(table.items(), np.fromiter(table.values(), float) >= min_threshold))
    given = len(table)
    with Job(threads, progress) as job:
        if support_only and table:
            table |= dict.fromkeys(_subsets_lacking(table, limit, job), np.nan)
        sets, supports = objects(table), np.fromiter(table.values(), float)
        counts, total = (supports, 1) if support_only else as_counts(supports)

        def passes(splits: NDArray[np.uint32]) -> NDArray[np.bool_]:
            a, x, y = counts[splits]
            return METRICS[metric](a, x, y, total) >= min_threshold

        rules = _splits(sets, given, passes, limit, job)
    if not rules.size:
        # mlxtend gives these columns no types.
        return pd.DataFrame(columns=["antecedents", "consequents", *return_metrics])
    a, x, y = counts[rules]
    if support_only:
        metrics = dict.fromkeys(return_metrics, np.full(len(a), np.nan)) | {"support": a}
    else:
        metrics = {name: METRICS[name](a, x, y, total) for name in return_metrics}
    return pd.DataFrame({"antecedents": sets[rules[1]], "consequents": sets[rules[2]]} | metrics)


def _check(
    df: pd.DataFrame, num_itemsets: int | None, df_orig: pd.DataFrame | None, null_values: bool
) -> None:
    if null_values and df_orig is None:
        raise TypeError("If null values exist, df_orig must be provided.")
    if null_values and num_itemsets == 1:
        raise TypeError("If null values exist, num_itemsets must be provided.")
    if df_orig is not None:
        checked_cells(df_orig, null_values)
    if not len(df):
        raise InputError(
            "The input DataFrame `df` containing the frequent itemsets is empty. Lower min_support."
        )
    if not {"support", "itemsets"} <= set(df.columns):
        raise InputError("Dataframe needs to contain the columns 'support' and 'itemsets'")


def _coded(sets: Collection[frozenset[Any]]) -> tuple[NDArray[np.intp], NDArray[np.intp], Objects]:
    """The size of each set, the codes of all their items, and the item of each code."""
    codes, names = pd.factorize(objects(chain.from_iterable(sets)), use_na_sentinel=False)
    return np.fromiter(map(len, sets), np.intp, len(sets)), codes, np.asarray(names)


def _too_many(limit: int | None) -> TooManyResults:
    error = TooManyResults(
        f"There are more than {limit:,} rules. Raise min_threshold, or mine the itemsets with a "
        "higher min_support or a lower max_len.",
        closing="To get them all, raise max_results.",
    )
    error.limit = limit
    return error


def _subsets_lacking(
    sets: Collection[frozenset[Any]], limit: int | None, job: Job
) -> list[frozenset[Any]]:
    """The non-empty subsets of `sets` that are not among them."""
    sizes, codes, names = _coded(sets)
    if limit is not None and _split_counts(sizes).sum() > limit:
        raise _too_many(limit)
    baskets = as_coded([row.tolist() for row in np.split(codes, sizes.cumsum()[:-1])], job)
    subsets = table_of(baskets, ItemsetQuery(min_count=1), job)["items"]
    return list(filterfalse(sets.__contains__, frozensets(subsets, names, job)[1]))


def _split_counts(sizes: NDArray[np.intp]) -> NDArray[np.float64]:
    return np.maximum(2.0 ** np.minimum(sizes, 64) - 2, 0)


def _column(values: NDArray[np.intp]) -> pl.DataFrame:
    return pl.Series(values.astype(np.uint32)).to_frame()


def _splits(
    sets: Objects,
    first: int,
    passes: Callable[[NDArray[np.uint32]], NDArray[np.bool_]],
    limit: int | None,
    job: Job,
) -> NDArray[np.uint32]:
    """The splits of the `first` sets that pass, as positions: of the whole, and of each side."""
    sizes, codes, names = _coded(sets)
    subsets = _core.recommend.Subsets(_column(sizes), _column(codes), job)
    batch_of = np.cumsum(_split_counts(sizes[:first])) // _BATCH
    kept, found = [], 0
    for wholes in np.split(np.arange(first), np.flatnonzero(np.diff(batch_of)) + 1):
        try:
            splits = pl.DataFrame(subsets.splits(_column(wholes), job)).to_numpy().T
        except KeyError as error:
            raise KeyError(
                f"{frozenset(names[error.args[0]])} is part of an itemset, but the DataFrame is "
                "missing its support. Pass all frequent itemsets, or `support_only=True`; "
                "basketry.association_rules(data, itemsets=...) counts what is missing."
            ) from None
        kept.append(splits[:, passes(splits)])
        found += kept[-1].shape[1]
        if limit is not None and found > limit:
            raise _too_many(limit)
        job.tick(int(wholes.max(initial=0)), first)
    return np.concatenate(kept, axis=1)
