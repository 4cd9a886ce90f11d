"""Rules that say nothing beyond what others do."""

import polars as pl

from basketry import _core
from basketry.baskets import Data, as_coded
from basketry.coded import CodedBaskets
from basketry.errors import EmptyResultWarning, InputError, warn
from basketry.measures.recount import (
    Recoded,
    counts_in,
    encode_sides,
    holds_any,
    recode,
    unknown_items,
)
from basketry.run.checks import Threshold, exact
from basketry.run.job import Job
from basketry.run.options import Option, checked, number
from basketry.schemas import COUNTS, SIDES, check_rules


def _counted(
    rules: pl.DataFrame, baskets: CodedBaskets, job: Job, caller: str
) -> tuple[Recoded, pl.DataFrame]:
    """The sides of the rules, and each one's count and its antecedent's, as the core takes them."""
    counts = counts_in(rules, baskets, job, caller).select(COUNTS[:2]).rechunk()
    sides = encode_sides(rules, job)
    recoded = recode(sides, baskets, job)
    unknown = unknown_items(sides, baskets)
    if unknown and rules.select(holds_any(unknown) & (counts["count"] > 0)).to_series().any():
        raise InputError(
            f"{caller} counts parts of the rules in the data, which lacks items of theirs. "
            f"{baskets.items.describe_unknown(unknown[0])} Pass the baskets that the rules "
            "were mined from."
        )
    return recoded, counts


def best_sub_rules(rules: pl.DataFrame, baskets: CodedBaskets, job: Job) -> pl.DataFrame:
    """The columns that `BestSubRule` reads."""
    sides, counts = _counted(rules, baskets, job, "add_measures")
    best = _core.measures.best_sub_rules(baskets.core, sides, counts, job)
    return counts.hstack(pl.DataFrame(best))


@checked(
    rules=Option("A table of rules. An antecedent has at most 1,000 items."),
    data=Option("The baskets to judge them in: usually those they were mined from."),
    min_improvement=number("The least gain in confidence over the best shorter rule."),
)
def productive_rules(
    rules: pl.DataFrame,
    data: Data,
    *,
    min_improvement: Threshold = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Keep the rules that are more confident than any with part of their antecedent, or none.

    Those shorter rules are counted in the data, whether or not the table lists them.

    Returns:
        The rows that pass, unchanged and in their order.

    Examples:
        >>> from basketry import association_rules
        >>> data = [["tea", "jam", "egg"], ["tea", "jam"], ["egg"]]
        >>> rules = association_rules(data, min_count=1, consequent=["tea"])
        >>> len(rules), productive_rules(rules, data)["antecedent"].to_list()
        (3, [['jam']])
    """
    margin = exact(min_improvement).as_integer_ratio()
    rules = check_rules(rules, SIDES, "productive_rules")
    with Job(threads, progress, label="pruning") as job:
        baskets = as_coded(data, job)
        if rules.is_empty():
            warn("No rules are productive, as none were given.", EmptyResultWarning)
            return rules
        sides, counts = _counted(rules, baskets, job, "productive_rules")
        kept = pl.DataFrame(_core.measures.productive(baskets.core, sides, counts, margin, job))
    if kept.is_empty():
        remedy = "Lower min_improvement" if min_improvement else "Mine with lower thresholds"
        warn(
            "No rules are productive: none gains enough confidence over the rules with part of its "
            f"antecedent. {remedy}.",
            EmptyResultWarning,
        )
    return rules[kept.to_series()]
