"""The two-by-two table of a rule, as Polars expressions."""

from collections.abc import Sequence
from functools import partial
from typing import Literal, TypeAlias

import polars as pl

from basketry import _core
from basketry._job import Job

COUNTS = ("count", "antecedent_count", "consequent_count", "total")

Tail: TypeAlias = Literal["greater", "less", "below", "two-sided"]

# Fewer rows than this take less time than starting threads.
_WORTH_THREADS = 2_000


def _hypergeometric(quantity: str, columns: Sequence[pl.Series]) -> pl.Series:
    counts = pl.DataFrame(dict(zip(COUNTS, columns, strict=True))).fill_null(-1).rechunk()
    job = Job(1 if counts.height < _WORTH_THREADS else None)
    found = _core.measures.hypergeometric(counts, quantity, job)
    return pl.DataFrame(found).to_series().fill_nan(None)


class Cells:
    """The counts of a rule X → Y, as floats. The default is the columns of a rule table.

    Of `n` baskets, `x` hold X and `u` do not; `y` hold Y and `v` do not. `a` hold both, `b` only
    X, `c` only Y and `d` neither. `D` is `n*a - x*y`, which is 0 at independence.
    """

    def __init__(self, counts: Sequence[pl.Expr] = ()) -> None:
        a, x, y, n = (count.cast(pl.Int64) for count in counts or map(pl.col, COUNTS))
        # Polars divides by a constant column through its reciprocal, so that 49/49 is below 1.
        self._whole = (a, x, y, n + 0 * a)
        self.a, self.x, self.y, self.n = (count.cast(pl.Float64) for count in self._whole)
        self.u, self.v = self.n - self.x, self.n - self.y
        self.b, self.c = self.x - self.a, self.y - self.a
        self.d = self.u - self.c
        # Integers wrap, which leaves the difference exact wherever that itself fits.
        rough = self.n * self.a - self.x * self.y
        self.D = pl.when(rough.abs() < 2.0**62).then((n * a - x * y).cast(float)).otherwise(rough)

    def log_tail(self, tail: Tail) -> pl.Expr:
        """The logarithm of a p-value of Fisher's exact test. `"below"` leaves out the count."""
        return self._batch(tail)

    def percentile_99(self) -> pl.Expr:
        """The least count that independent sides exceed with a probability of at most 1%."""
        return self._batch("percentile_99")

    def _batch(self, quantity: str) -> pl.Expr:
        compute = partial(_hypergeometric, quantity)
        return pl.map_batches(self._whole, compute, pl.Float64, is_elementwise=True)
