"""Rules beside what baskets of the same sizes would give by chance."""

import polars as pl

from basketry import _core
from basketry.measures.recount import Recount
from basketry.run.job import Job


def with_expected(recount: Recount) -> pl.DataFrame:
    """The `count` and the `expected_count` of each rule in the baskets."""
    counts = recount.counts().select("count")
    if counts.is_empty():
        return counts.with_columns(expected_count=pl.col("count").cast(pl.Float64))
    expected = _core.chance.expected_counts(recount.baskets.core, recount.lists(), recount.job)
    return counts.hstack(pl.DataFrame(expected))


def log_poisson_tail(
    counts: pl.Series, means: pl.Series, job: Job, *, upper: bool = True
) -> pl.Series:
    """The logarithm of the chance of each count or more; unless `upper`, of each or fewer."""
    table = pl.DataFrame({"count": counts, "mean": means}).rechunk()
    return pl.DataFrame(_core.chance.poisson(table, upper, job)).to_series()
