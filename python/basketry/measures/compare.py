"""What changed between two data sets."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from basketry.baskets import Baskets, Data, Items, as_baskets
from basketry.errors import InputError
from basketry.measures.contingency import Cells
from basketry.measures.definitions import RULE_MEASURES
from basketry.measures.recount import count_rules, encode_sides
from basketry.mining.query import rule_query
from basketry.mining.rules import search
from basketry.mining.why_empty import warn_empty
from basketry.run.checks import MAX_RESULTS, Threshold
from basketry.run.job import Job
from basketry.schemas import SIDES

_MEASURES = ("count", "support", "confidence", "lift")
_ENDINGS = ("first", "second")


def compare(
    first: Data,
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
    # Each option is read twice.
    options: dict[str, Any] = {
        name: list(value) if isinstance(value, Iterator) else value
        for name, value in locals().items()
        if name not in ("first", "second", "threads", "progress")
    }
    itemsets = options.pop("itemsets")
    with Job(threads, progress) as job:
        both = [as_baskets(data, job) for data in (first, second)]
        dtype = _common_type(both)
        queries = [rule_query(it, **options, itemsets_given=itemsets is not None) for it in both]
        found = [
            search(baskets, query, job, itemsets).select(SIDES).cast(pl.List(dtype))
            for baskets, query in zip(both, queries, strict=True)
        ]
        rules = pl.concat(found).unique(maintain_order=True)
        sides = encode_sides(rules, job)
        counts = [count_rules(sides, baskets, job) for baskets in both]
    if rules.is_empty():
        warn_empty(both[0], queries[0], job)

    measures = {name: RULE_MEASURES[name].expression(Cells()) for name in _MEASURES}
    measured = [it.lazy().select(**measures).collect() for it in counts]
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
    log_p = pooled.select(Cells().log_tail("two-sided")).to_series()
    return (
        rules.with_columns(*columns, p_value=log_p)
        .sort("p_value", maintain_order=True)
        .with_columns(pl.col("p_value").exp())
    )


def _common_type(both: list[Baskets]) -> pl.DataType:
    """A type for the labels of both data sets."""
    examples = [baskets._items["item"].head(1) for baskets in both if baskets._core.n_items]
    if len({labels.dtype.is_integer() for labels in examples}) > 1:
        raise InputError(
            f"The first data set holds items like {examples[0][0]!r}, but the second like "
            f"{examples[1][0]!r}. Convert them to one type."
        )
    frames = [labels.to_frame() for labels in examples or [both[0]._items["item"]]]
    dtype = pl.concat(frames, how="vertical_relaxed").dtypes[0]
    # The core takes integers of at most 64 bits.
    return pl.Int64() if dtype == pl.Int128 else dtype
