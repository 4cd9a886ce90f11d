"""Rules beside what baskets of the same sizes would give by chance."""

import polars as pl

from basketry import _core
from basketry.run.job import Job


def log_poisson_tail(
    counts: pl.Series, means: pl.Series, job: Job, *, upper: bool = True
) -> pl.Series:
    """The logarithm of the chance of each count or more; unless `upper`, of each or fewer."""
    table = pl.DataFrame({"count": counts, "mean": means}).rechunk()
    return pl.DataFrame(_core.chance.poisson(table, upper, job)).to_series()
