"""The counts that measures are made of, as Polars expressions."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Literal, TypeAlias

import polars as pl

from basketry import _core
from basketry.run.job import Job
from basketry.schemas import COUNTS

Tail: TypeAlias = Literal["greater", "less", "below", "two-sided"]

# Fewer rows than this take less time than starting threads.
_WORTH_THREADS = 2_000


def _hypergeometric(quantity: str, threads: int | None, columns: Sequence[pl.Series]) -> pl.Series:
    counts = pl.DataFrame(dict(zip(COUNTS, columns, strict=True))).fill_null(-1).rechunk()
    job = Job(1 if counts.height < _WORTH_THREADS else threads)
    found = _core.measures.hypergeometric(counts, quantity, job)
    return pl.DataFrame(found).to_series().fill_nan(None)


def computed(counts: pl.DataFrame, columns: Iterable[pl.Expr], job: Job) -> pl.DataFrame:
    """Columns from counts. Polars has no limit on the threads of one query, so under a limit of
    the job's they are computed one after the other."""
    # A lazy query computes what the columns have in common only once.
    if job.threads:
        return counts.lazy().select_seq(columns).collect(engine="in-memory")
    return counts.lazy().select(columns).collect()


def log_normal_tail(square: pl.Expr) -> pl.Expr:
    """The logarithm of the chance that a standard normal value exceeds the root of `square`."""
    half, step = square / 2, 1 / square
    # Where erfc underflows, its asymptotic series is exact to rounding.
    series = (-step * (1 - 3 * step * (1 - 5 * step * (1 - 7 * step)))).log1p()
    far = series - half - (4 * math.pi * half).log() / 2
    return pl.when(half < 600).then((half.sqrt().erfc() / 2).log()).otherwise(far)


class Cells:
    """The counts of a rule X → Y, as floats. The default is the columns of a rule table.

    Of `n` baskets, `x` hold X and `u` do not; `y` hold Y and `v` do not. `a` hold both, `b` only
    X, `c` only Y and `d` neither. `D` is `n*a - x*y`, which is 0 at independence.
    """

    def __init__(self, counts: Sequence[pl.Expr] = (), threads: int | None = None) -> None:
        self._threads = threads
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
        compute = partial(_hypergeometric, quantity, self._threads)
        # Polars would compute the parts of an elementwise column at once, each with its threads.
        return pl.map_batches(self._whole, compute, pl.Float64, is_elementwise=not self._threads)


class BestSubRule:
    """A rule holds in `a` of `x` baskets; its most confident sub-rule in `held` of `of`."""

    def __init__(self) -> None:
        names = ("count", "antecedent_count", "best_count", "best_antecedent_count")
        # Products of counts pass 64 bits, and their differences need every digit.
        self.a, self.x, self.held, self.of = (pl.col(name).cast(pl.Int128) for name in names)


class BySize:
    """A rule holds in `a` baskets, where chance and the sizes of the baskets would give `e`."""

    def __init__(self) -> None:
        self.a, self.e = pl.col("count"), pl.col("expected_count")


# A numerator and a denominator.
Quotient: TypeAlias = tuple[pl.Expr, pl.Expr]


class ItemCounts:
    """An itemset is in `z` of `n` baskets, and `w` hold at least one of its items.

    It reads the columns `count`, `total`, `reach` and `item_counts`, a list of floats.
    """

    def __init__(self) -> None:
        counts = pl.col("item_counts")
        self.z, self.w = pl.col("count").cast(pl.Float64), pl.col("reach").cast(pl.Float64)
        self.n = pl.col("total") + 0 * self.z
        self.least, self.most = counts.list.min(), counts.list.max()
        size = counts.list.len().cast(pl.Float64)
        log_product = counts.list.eval(pl.element().log()).list.sum()
        reciprocals = counts.list.eval(1 / pl.element()).list.sum()

        # Rounding restores the whole numbers that logarithms blur, so thresholds stay exact.
        mean = (log_product / size).exp()
        whole = (mean - mean.round()).abs() <= 1e-13 * mean
        self.geometric = pl.when(whole).then(mean.round()).otherwise(mean)
        product, small = log_product.exp().round(), pl.when(log_product < 32)
        # The harmonic mean of the items' counts, and the itemset's count if they were independent.
        self.harmonic: Quotient = (
            small.then(size * product).otherwise(size),
            small.then((product * reciprocals).round()).otherwise(reciprocals),
        )
        log_scale = (size - 1) * self.n.log()
        finite = pl.when(log_scale < 600)
        self.expected: Quotient = (
            finite.then(product).otherwise((log_product - log_scale).exp()),
            finite.then(self.n ** (size - 1)).otherwise(1.0),
        )

    def over(self, count: Quotient) -> pl.Expr:
        """`z` over another count, which is 0 only if an item never occurs."""
        ratio = self.z * count[1] / count[0]
        return pl.when(self.z == 0).then(self.z / self.least).otherwise(ratio)

    def share_above(self, count: Quotient) -> pl.Expr:
        """`z` less another count, as a share of the baskets."""
        return (self.z * count[1] - count[0]) / (self.n * count[1])
