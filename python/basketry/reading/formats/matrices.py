"""NumPy arrays and SciPy sparse matrices. One-hot items are the positions of their columns."""

from typing import Any

import numpy as np
import polars as pl

from basketry import _core
from basketry.coded import CodedBaskets
from basketry.errors import InputError, Suggestion
from basketry.reading.build import NEGATIVE
from basketry.reading.columns import from_array
from basketry.reading.infer import shapes
from basketry.reading.infer.candidates import MEANINGS, as_layout
from basketry.reading.infer.suggestions import Undecided
from basketry.reading.lists import REPEATED, from_iterable, from_lists
from basketry.reading.options import Options
from basketry.reading.tables import HEAD_ROWS
from basketry.run.job import Job

_SIDE = 4_000_000_000


def encode(matrix: Any, options: Options, job: Job) -> CodedBaskets | None:
    """Encode a matrix, or give `None` if it is to be read as a table of named columns."""
    if not isinstance(matrix, np.ndarray):
        return _sparse(matrix, options, job)
    if options.for_tables or matrix.dtype.names or options.layout in ("long", "categorical"):
        return None
    if matrix.ndim != 2:
        return from_iterable(np.atleast_1d(matrix), job)
    if np.ma.isMaskedArray(matrix):
        raise InputError("The array is masked. Pass data.filled(0), or data.tolist() for items.")
    matrix = np.asarray(matrix)
    if matrix.dtype.kind not in "biuf":
        return None if options.layout == "onehot" else from_iterable(matrix.tolist(), job)
    if (options.layout or _layout(matrix[:HEAD_ROWS])) != "onehot":
        return from_lists(pl.Series("items", matrix), job)
    bought = matrix if matrix.dtype == bool else matrix > 0
    # Scanning in the order of memory is several times faster.
    flipped = bought.flags.f_contiguous
    scanned = bought.T if flipped else bought
    major, minor = np.divmod(np.flatnonzero(scanned), max(scanned.shape[1], 1))
    rows, columns = (minor, major) if flipped else (major, minor)
    negative = np.count_nonzero(matrix < 0) if matrix.dtype.kind in "if" else 0
    return _onehot(rows, columns, matrix.shape, int(negative), job)


def as_frame(array: Any) -> pl.DataFrame:
    """An array as a table. Columns without names are called by their positions."""
    if array.dtype.names:
        return pl.DataFrame(array)
    if array.ndim != 2:
        raise InputError(f"A table has two dimensions, and the array has {array.ndim}.")
    return pl.DataFrame(from_array(str(at), cells) for at, cells in enumerate(array.T))


def _layout(head: Any) -> str:
    if head.dtype == bool or np.isin(head[head == head], (0, 1)).all() or shapes.is_sparse(head):
        return "onehot"
    ways = [
        as_layout("onehot"),
        as_layout("rows"),
        Suggestion({"basket": 0, "item": 1}, MEANINGS["long"]),
    ]
    problem = "The numbers in this array may be quantities or items."
    raise Undecided(problem, ways[: 2 + (head.shape[1] > 1)], head[:4].tolist())


def _sparse(matrix: Any, options: Options, job: Job) -> CodedBaskets:
    if options.for_tables or options.layout not in (None, "onehot") or matrix.ndim != 2:
        raise InputError(
            "A sparse matrix has a row per basket and a column per item, and takes no options."
        )
    if matrix.dtype.kind == "c":
        raise InputError("The matrix holds complex numbers, which are no quantities.")
    cells = matrix.tocoo()
    if not cells.has_canonical_format and (cells.data < 0).any():
        # Entries for one cell add up, so a return can cancel a purchase.
        cells = cells.copy()
        cells.sum_duplicates()
    bought, negative = cells.data > 0, int(np.count_nonzero(cells.data < 0))
    return _onehot(cells.row[bought], cells.col[bought], matrix.shape, negative, job)


def positions(rows: Any, columns: Any, shape: tuple[int, ...], job: Job) -> pl.Series:
    """For each row of a matrix, the columns of its marked cells."""
    if max(shape) > _SIDE:
        raise InputError(f"The matrix has shape {shape}; the limit is {_SIDE:,} a side.")
    marks = pl.DataFrame({"row": rows.astype(np.uint32), "column": columns.astype(np.uint32)})
    return pl.DataFrame(_core.encode.gather(marks, shape[0], job)).to_series()


def _onehot(
    rows: Any, columns: Any, shape: tuple[int, ...], negative: int, job: Job
) -> CodedBaskets:
    lists = from_lists(positions(rows, columns, shape, job).cast(pl.List(pl.Int64)), job)
    dropped = {NEGATIVE: negative, REPEATED: lists.dropped[REPEATED]}
    return CodedBaskets(lists.core, "a matrix (onehot)", None, dropped)
