"""What changed between two data sets."""

import math

import polars as pl

from basketry import _core
from basketry.baskets import Data, as_coded
from basketry.coded import CodedBaskets
from basketry.errors import InputError
from basketry.item_lists import item_lists
from basketry.items import Items
from basketry.measures.contingency import Cells, computed, log_normal_tail
from basketry.measures.definitions import RULE_MEASURES
from basketry.measures.recount import count_rules, encode_sides
from basketry.mining.rules import RULE_OPTIONS, RULES, association_rules
from basketry.run.call import Call
from basketry.run.checks import MAX_RESULTS, Threshold
from basketry.run.job import Job
from basketry.run.miner import miner
from basketry.run.options import SHARED
from basketry.schemas import SIDES

_MEASURES = ("count", "support", "confidence", "lift")
_ENDINGS = ("first", "second")


@miner(
    RULES,
    "first",
    first=SHARED["data"],
    second=SHARED["data"].meant_as("The baskets to compare them with."),
    **RULE_OPTIONS,
)
def compare(
    call: Call,
    second: Data,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    min_confidence: Threshold | None = None,
    min_lift: Threshold | None = None,
    top: int | None = None,
    by: str = "leverage",
    max_size: int | None = None,
    max_consequent_size: int | None = 1,
    antecedent: Items | None = None,
    consequent: Items | None = None,
    excluding: Items = (),
    itemsets: Data = None,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the rules of two data sets, such as two shops or two months, and how they differ.

    Each is mined with the options of `association_rules`. A rule that is found in either is
    counted in both.

    Returns:
        `antecedent` and `consequent`; `count`, `support`, `confidence` and `lift` with the endings
        `_first` and `_second`; and the `p_value` of the difference in confidence, smallest
        first. It is Fisher's two-sided test or, where customers are known, a normal test with a
        customer as the unit. It is not corrected for the number of rules.

    Examples:
        >>> summer = [["tea", "ice"]] * 9 + [["tea"], ["jam"]]
        >>> winter = [["tea", "ice"]] + [["tea"]] * 9
        >>> changes = compare(summer, winter, min_count=2, antecedent=["tea"])
        >>> changes.select("confidence_first", "confidence_second", "p_value").rows()
        [(0.9, 0.1, 0.00109...)]
    """
    calls = [call, call.on(as_coded(second, call.job))]
    dtype = _common_type([each.baskets for each in calls])
    options = {name: value for name, value in call.options.items() if name != "second"}
    found = [association_rules.search(each, **options).select(SIDES) for each in calls]
    rules = pl.concat(sides.cast(pl.List(dtype)) for sides in found).unique(maintain_order=True)
    sides = encode_sides(rules, call.job)
    counts = [count_rules(sides, each.baskets, call.job) for each in calls]

    measures = [RULE_MEASURES[name].expression(Cells()).alias(name) for name in _MEASURES]
    measured = [computed(table, measures, call.job) for table in counts]
    columns = [
        table[name].alias(f"{name}_{ending}")
        for name in _MEASURES
        for table, ending in zip(measured, _ENDINGS, strict=True)
    ]
    if any("customer" in each.baskets.context for each in calls):
        log_p = _log_p_by_customer(sides, [each.baskets for each in calls], counts, call.job)
    else:
        log_p = _log_fisher_p(counts, call.job)
    return (
        rules.with_columns(*columns, p_value=log_p)
        .sort("p_value", maintain_order=True)
        .with_columns(pl.col("p_value").exp())
    )


def _log_fisher_p(counts: list[pl.DataFrame], job: Job) -> pl.Series:
    """Among those with the antecedent: does being in the first data set go with the consequent?"""
    first, second = counts
    pooled = first.select(
        "count",
        "antecedent_count",
        consequent_count=first["count"] + second["count"],
        total=first["antecedent_count"] + second["antecedent_count"],
    )
    return pooled.select(Cells(threads=job.threads).log_tail("two-sided")).to_series()


def _log_p_by_customer(
    sides: list[CodedBaskets], both: list[CodedBaskets], counts: list[pl.DataFrame], job: Job
) -> pl.Series:
    """The normal test of the difference in confidence, with a customer as the unit."""
    first, second = (_spread(sides, baskets, job) for baskets in both)
    shares = [table["count"] / table["antecedent_count"] for table in counts]
    table = pl.DataFrame(
        {"gap": shares[0] - shares[1], "variance": first["variance"] + second["variance"]}
    )
    gap, variance = pl.col("gap").fill_nan(0), pl.col("variance")
    # With no variance, the customers of each data set are all alike, and there may be very few.
    # The p-value is then the chance that they would be split so cleanly.
    split = [
        spread.select(antecedent_count="customers", count=pl.col("customers") * side)
        for side, spread in enumerate((first, second))
    ]
    log_p = (
        pl.when(gap == 0)
        .then(0.0)
        .when(variance == 0)
        .then(_log_fisher_p(split, job))
        .otherwise(log_normal_tail(gap**2 / variance) + math.log(2))
    )
    return table.select(log_p.clip(upper_bound=0)).to_series()


def _spread(sides: list[CodedBaskets], baskets: CodedBaskets, job: Job) -> pl.DataFrame:
    """For each rule, the `customers` with its antecedent and the `variance` of its confidence."""
    known = baskets.customers()
    customers = pl.int_range(len(baskets), eager=True) if known is None else known.cast(pl.Int64)
    lists = [item_lists(side, baskets.items, job) for side in sides]
    return pl.DataFrame(_core.chance.uncertainties(baskets.core, lists, customers.to_numpy(), job))


def _common_type(both: list[CodedBaskets]) -> pl.DataType:
    """A type for the labels of both data sets."""
    examples = [baskets.items.labels.head(1) for baskets in both if baskets.core.n_items]
    if len({labels.dtype.is_integer() for labels in examples}) > 1:
        raise InputError(
            f"The first data set holds items like {examples[0][0]!r}, but the second like "
            f"{examples[1][0]!r}. Convert them to one type."
        )
    frames = [labels.to_frame() for labels in examples or [both[0].items.labels]]
    dtype = pl.concat(frames, how="vertical_relaxed").dtypes[0]
    # The core takes integers of at most 64 bits.
    return pl.Int64() if dtype == pl.Int128 else dtype
