"""The count that chance would give, when baskets are compared only with those of like size."""

import numpy as np
import polars as pl

from basketry import _core
from basketry.coded import CodedBaskets
from basketry.levelwise.arrays import Array
from basketry.levelwise.blocks import Block
from basketry.run.job import Job

# A number within this share of an expected count equals it.
ROUNDING = _core.chance.ROUNDING


def as_array(table: _core.Table) -> Array:
    """The one column of a result of the core."""
    return pl.DataFrame(table).to_series().to_numpy()


def as_tests(table: _core.Table) -> Block:
    """The core's tests of pairs: a matrix `pair`, with `count`, `expected_count` and `log_p`."""
    first, second, *others = pl.DataFrame(table)
    columns = {column.name: column.to_numpy() for column in others}
    return columns | {"pair": np.column_stack([first, second])}


class Expectation:
    """Expected counts of pairs of some distinct items. Items are codes."""

    def __init__(self, baskets: CodedBaskets, items: Array, job: Job) -> None:
        self._core, self._job = _core.chance.Expectation(baskets.core, items, job), job

    def of(self, pairs: Array) -> Array:
        """The expected count of each row of a matrix of two columns."""
        return as_array(self._core.pairs(np.ascontiguousarray(pairs), self._job))

    def surpluses(self, pairs: pl.DataFrame, highest: float) -> Block:
        """Test whether mined pairs of codes exceed their expected counts, and keep those whose
        `log_p` is at most `highest`."""
        return as_tests(self._core.surpluses(pairs, highest, self._job))


def not_below(values: Array, bound: Array | float) -> Array:
    """Where the values reach the bound, if one of the two rests on an expected count."""
    return values >= bound * (1 - ROUNDING)


def not_above(values: Array, bound: Array | float) -> Array:
    """Where the values stay within the bound, if one of the two rests on an expected count."""
    return values <= bound * (1 + ROUNDING)
