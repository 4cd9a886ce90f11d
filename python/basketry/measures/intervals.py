"""Confidence intervals for the measures of rules."""

import polars as pl

from basketry.baskets import Data
from basketry.measures.columns import rule_measure
from basketry.measures.contingency import Cells, computed
from basketry.measures.definitions import RULE_MEASURES, Measure
from basketry.measures.recount import AS_MINED, Recount, in_data
from basketry.reading.taxonomy import Taxonomy
from basketry.run.checks import Threshold, fraction
from basketry.run.groups import GroupBy
from basketry.run.job import Job
from basketry.run.options import Option, checked, number, whole_number
from basketry.schemas import COUNTS, check_rules

RESAMPLES = 2_000
# The resamples of this many rules are held at once.
_BATCH = 100

# The measures that are one cell's share of another.
_SHARES = {
    "support": "an",
    "coverage": "xn",
    "consequent_support": "yn",
    "confidence": "ax",
    "recall": "ay",
}
# The variance of the logarithm of each ratio.
_VARIANCES = {
    "lift": lambda t: 1 / t.a - 1 / t.x - 1 / t.y - 1 / t.n + 2 * t.a / (t.x * t.y),
    "odds_ratio": lambda t: 1 / t.a + 1 / t.b + 1 / t.c + 1 / t.d,
    "relative_risk": lambda t: 1 / t.a - 1 / t.x + 1 / t.c - 1 / t.u,
}


@checked(
    rules=Option("A table of rules."),
    data=Option("The baskets. Rules that come without counts are counted in them."),
    name=Option("A name that `measure` takes."),
    level=number("The share of such intervals that hold the true value."),
    random_state=whole_number("The seed of the resamples. `None` draws a fresh one.", least=0),
    **AS_MINED,
)
def confidence_interval(
    rules: pl.DataFrame,
    data: Data,
    name: str,
    *,
    level: Threshold = 0.95,
    random_state: int | None = 0,
    taxonomy: Taxonomy | None = None,
    group_by: GroupBy = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Append `<name>_low` and `<name>_high`, the limits of a measure's confidence interval.

    Shares get Wilson's interval. `lift`, `odds_ratio` and `relative_risk` get a normal one on
    their logarithm, with 0.5 added to all four cells if one is 0. Any other measure gets the
    percentiles of 2,000 resamples of the four cells. None is corrected for selection.

    Examples:
        >>> from basketry import association_rules
        >>> data = [["tea", "jam"]] * 10 + [["egg"]] * 10
        >>> limits = confidence_interval(association_rules(data), data, "confidence")
        >>> limits.select("confidence_low", "confidence_high").row(0)
        (0.722..., 1.0)
    """
    definition = rule_measure(name)
    if definition.name not in RULE_MEASURES:
        raise ValueError(f"{name} has no interval, as it depends on more than a rule's counts.")
    outside = float((1 - fraction("level", level)) / 2)
    if not 0 < outside < 0.5:
        raise ValueError(f"level must be above 0 and below 1, not {level}.")
    rules = check_rules(rules, (), "confidence_interval", allow_negated=True)

    def with_limits(recount: Recount) -> pl.DataFrame:
        counts, job = recount.own_counts(), recount.job
        if definition.name in _SHARES:
            part, whole = (getattr(Cells(), cell) for cell in _SHARES[definition.name])
            limits = computed(counts, wilson(part, whole, outside), job)
        elif definition.name in _VARIANCES:
            limits = computed(counts, _log_normal(definition, outside), job)
        else:
            limits = _resampled(counts, definition, outside, random_state, job)
        ends = (limits[end].alias(f"{name}_{end}") for end in ("low", "high"))
        return recount.table.with_columns(ends)

    with Job(threads, progress, label="resampling") as job:
        return in_data(with_limits, rules, data, job, "confidence_interval", taxonomy, group_by)


def _normal_quantile(above: float) -> float:
    from statistics import NormalDist

    return -NormalDist().inv_cdf(above)


def wilson(part: pl.Expr, whole: pl.Expr, outside: float) -> list[pl.Expr]:
    """The `low` and `high` limits of a share, each missed with the probability `outside`."""
    z = _normal_quantile(outside)
    reach = z * (part * (whole - part) / whole + z * z / 4).sqrt()
    # The limits multiply to part²/(whole·(whole + z²)). Using that keeps 0 and 1 exact.
    low, rest = (n * n / (whole * (n + z * z / 2 + reach)) for n in (part, whole - part))
    return [low.fill_nan(None).alias("low"), (1 - rest).fill_nan(None).alias("high")]


def _log_normal(definition: Measure[Cells], outside: float) -> list[pl.Expr]:
    given = Cells()
    empty = (pl.min_horizontal(given.a, given.b, given.c, given.d) == 0).cast(pl.Float64)
    # Doubling the cells keeps the added halves whole, and changes only the variance.
    margins = zip((given.a, given.x, given.y, given.n), (1, 2, 2, 4), strict=True)
    doubled = Cells([2 * count + cells * empty for count, cells in margins])
    variance = (2 * _VARIANCES[definition.name](doubled)).clip(0)
    value, factor = definition.compute(doubled), (_normal_quantile(outside) * variance.sqrt()).exp()
    return [(value / factor).alias("low"), (value * factor).alias("high")]


def _resampled(
    counts: pl.DataFrame, definition: Measure[Cells], outside: float, seed: int | None, job: Job
) -> pl.DataFrame:
    import numpy as np

    random, given = np.random.default_rng(seed), Cells()
    distinct = counts.unique().sort(COUNTS)
    a, b, c, d = (pl.col(cell) for cell in "abcd")
    value = definition.expression(Cells([a, a + b, a + c, a + b + c + d], job.threads)).cast(
        pl.Float64
    )
    # The nearest resample is taken, as no value lies between a finite and an infinite one.
    ends = {"low": outside, "high": 1 - outside}
    limits = {end: pl.col("value").quantile(share, "nearest") for end, share in ends.items()}
    parts = [pl.DataFrame(schema=dict.fromkeys(ends, pl.Float64))]
    for batch in distinct.iter_slices(_BATCH):
        job.tick((len(parts) - 1) * _BATCH, distinct.height)
        cells = batch.select(a=given.a, b=given.b, c=given.c, d=given.d).to_numpy()[:, None]
        totals = batch["total"].to_numpy()[:, None]
        shares = cells / np.maximum(totals, 1)[..., None]
        drawn = random.multinomial(totals, shares, size=(batch.height, RESAMPLES))
        samples = pl.DataFrame(drawn.reshape(-1, 4), schema=list("abcd"), orient="row")
        rule = (pl.int_range(pl.len()) // RESAMPLES).alias("rule")
        values = computed(samples, [rule, value.alias("value")], job)
        parts.append(values.group_by("rule", maintain_order=True).agg(**limits).drop("rule"))
    return counts.join(distinct.hstack(pl.concat(parts)), COUNTS, "left", maintain_order="left")
