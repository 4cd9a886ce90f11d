"""One-hot pandas frames in, and frozensets out."""

import gc
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray

from basketry.errors import InputError
from basketry.run.job import Job

Objects: TypeAlias = NDArray[np.object_]

# Python answers Ctrl-C between batches of this many sets.
_BATCH = 1 << 16


def objects(values: Iterable[object]) -> Objects:
    """A flat array, even of tuples."""
    return np.fromiter(values, object)


def checked_cells(df: pd.DataFrame, null_values: bool) -> Any:
    """The cells of a one-hot frame as booleans: a NumPy array, or a SciPy matrix if sparse."""
    if not isinstance(df, pd.DataFrame):
        raise TypeError(
            f"df must be a one-hot pandas DataFrame, not {type(df).__name__}. "
            "basketry.frequent_itemsets takes lists and other tables."
        )
    if df.size == 0:
        return np.zeros(df.shape, bool)
    kinds = set(df.dtypes)
    sparse = all(isinstance(kind, pd.SparseDtype) and kind.fill_value == 0 for kind in kinds)
    cells: Any = df.sparse.to_coo() if sparse else df.to_numpy()  # type: ignore[attr-defined]
    if not all(map(pd.api.types.is_bool_dtype, kinds)):
        message = "DataFrames with non-bool types are slower to check. Use df.astype(bool)."
        warnings.warn(message, DeprecationWarning, stacklevel=4)
    if cells.dtype == bool:
        return cells
    values: NDArray[Any] = cells.data if sparse else cells
    if pd.isna(values).any():
        raise InputError(
            "basketry does not mine with missing values (null_values=True). To count them as "
            "absent, pass df.fillna(False).astype(bool); to leave their rows out, df.dropna()."
            if null_values
            else "NaN values are not permitted in the DataFrame when null_values=False."
        )
    if (other := (values != 0) & (values != 1)).any():
        raise InputError(
            "The allowed values for a DataFrame are True, False, 0, 1. "
            f"Found value {values[other][0]}"
        )
    return cells.astype(bool)


@contextmanager
def _uncollected() -> Iterator[None]:
    """Pause the cycle collector, which would walk the whole heap as the new sets pile up."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_uncollected()
def frozensets(itemsets: pl.Series, names: Objects, job: Job) -> tuple[NDArray[np.intp], Objects]:
    """Sort lists of positions in `names` by size, then by position, and make them sets of names.

    Returns:
        The row that each set came from, and the sets.
    """
    sizes = itemsets.list.len().to_numpy().astype(np.intp)
    starts, positions = np.cumsum(sizes) - sizes, itemsets.explode().to_numpy()
    order, sets = np.empty(len(sizes), np.intp), np.empty(len(sizes), object)
    done = 0
    for size in np.flatnonzero(np.bincount(sizes)):
        rows = np.flatnonzero(sizes == size)
        columns = positions[starts[rows] + np.arange(size)[:, None]]
        ascending = _ascending(columns)
        for taken in np.split(ascending, range(_BATCH, len(rows), _BATCH)):
            made = slice(done, done := done + len(taken))
            order[made] = rows[taken]
            sets[made] = objects(map(frozenset, zip(*names[columns[:, taken]], strict=True)))
            job.tick(done, len(sizes))
    return order, sets


def _ascending(columns: NDArray[np.intp]) -> NDArray[np.intp]:
    """The order of a table's rows. Polars would sort on every core, whatever `threads` says."""
    order = np.arange(columns.shape[1])
    # NumPy sorts narrow integers by radix. Python answers Ctrl-C between the columns.
    for column in columns[::-1].astype(np.min_scalar_type(columns.max())):
        order = order[np.argsort(column[order], kind="stable")]
    return order
