"""Exact arithmetic on arrays of counts, and itemsets as matrices of codes."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

# Codes and counts are `int64`. Itemsets of one size are the rows of a matrix.
Array: TypeAlias = NDArray[Any]
# Makes two numbers from arrays that are never negative, by adding and multiplying only.
Formula: TypeAlias = Callable[..., tuple[Array, Array]]

# Floats hold every whole number below this.
_EXACT = 2.0**53
# Arithmetic is several times faster on arrays that stay in the cache.
_CACHED_ROWS = 1 << 14


def _unbounded(formula: Formula, terms: tuple[Array, ...], rows: Array) -> tuple[Array, Array]:
    return formula(*(term[rows].astype(object) for term in terms))


def at_least(formula: Formula, *terms: Array) -> Array:
    """Where the formula's first number is at least its second, exactly.

    Examples:
        >>> at_least(lambda x: (x**3, x**3 + 1), np.array([2**30])).tolist()
        [False]
    """
    if (rows := len(terms[0])) > _CACHED_ROWS:
        parts = (slice(start, start + _CACHED_ROWS) for start in range(0, rows, _CACHED_ROWS))
        return np.concatenate([at_least(formula, *(it[part] for it in terms)) for part in parts])
    left, right = formula(*(term.astype(float) for term in terms))
    passed = left >= right
    if max(left.max(initial=0), right.max(initial=0)) >= _EXACT:
        close = np.flatnonzero(abs(left - right) <= 1e-9 * right)
        passed[close] = np.greater_equal(*_unbounded(formula, terms, close))
    return passed


def reaches(part: Array, whole: Array, share: Fraction) -> Array:
    """Where `part` is at least this share of `whole`, exactly."""
    return at_least(lambda a, b: (a * share.denominator, b * share.numerator), part, whole)


def quotient(formula: Formula, *terms: Array) -> Array:
    """The formula's first number over its second, rounded once, so that equal ratios are equal."""
    above, below = formula(*(term.astype(float) for term in terms))
    ratios = above / below
    if len(large := np.flatnonzero(np.maximum(above, below) >= _EXACT)):
        ratios[large] = np.true_divide(*_unbounded(formula, terms, large))
    return ratios


def by_size(lists: pl.Series) -> Iterator[tuple[Array, Array]]:
    """For each size in a column of lists of codes, smallest first: its rows and their matrix."""
    sizes = lists.list.len().to_numpy().astype(np.int64)
    cells = lists.explode().to_numpy().astype(np.int64)
    starts = sizes.cumsum() - sizes
    for size in np.flatnonzero(np.bincount(sizes)):
        rows = np.flatnonzero(sizes == size)
        yield rows, cells[starts[rows, None] + np.arange(size)]


def disjoint(first: Array, second: Array) -> Array:
    """The rows in which two matrices have no item in common."""
    apart = np.ones(len(first), bool)
    for column in first.T:
        for other in second.T:
            apart &= column != other
    return apart
