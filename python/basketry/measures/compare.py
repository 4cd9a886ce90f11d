"""What changed between two data sets."""

import polars as pl

from basketry.baskets import Data, as_coded
from basketry.coded import CodedBaskets
from basketry.errors import InputError
from basketry.items import Items
from basketry.measures.contingency import Cells, computed
from basketry.measures.definitions import RULE_MEASURES
from basketry.measures.recount import count_rules, encode_sides
from basketry.mining.rules import RULE_OPTIONS, RULES, association_rules
from basketry.run.call import Call
from basketry.run.checks import MAX_RESULTS, Threshold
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
        `_first` and `_second`; and the `p_value` of the difference in confidence, by Fisher's
        two-sided test, smallest first. It is not corrected for the number of rules.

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
    # Among baskets with the antecedent: does being in the first data set go with the consequent?
    pooled = counts[0].with_columns(
        consequent_count=counts[0]["count"] + counts[1]["count"],
        total=counts[0]["antecedent_count"] + counts[1]["antecedent_count"],
    )
    log_p = pooled.select(Cells(threads=call.job.threads).log_tail("two-sided")).to_series()
    return (
        rules.with_columns(*columns, p_value=log_p)
        .sort("p_value", maintain_order=True)
        .with_columns(pl.col("p_value").exp())
    )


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
