"""Rules that say nothing beyond what others do."""

import polars as pl

from basketry import _core
from basketry.baskets import Data
from basketry.errors import EmptyResultWarning, warn
from basketry.measures.recount import AS_MINED, Recount, in_data
from basketry.reading.taxonomy import Taxonomy
from basketry.run.checks import Threshold, exact
from basketry.run.groups import GroupBy
from basketry.run.job import Job
from basketry.run.options import Option, checked, number
from basketry.schemas import SIDES, check_rules


def best_sub_rules(recount: Recount) -> pl.DataFrame:
    """The columns that `BestSubRule` reads."""
    recount.refuse_foreign()
    found = _core.measures.best_sub_rules(recount.baskets.core, recount.lists(), recount.job)
    return pl.DataFrame(found)


@checked(
    rules=Option("A table of rules. An antecedent has at most 1,000 items."),
    data=Option("The baskets to judge them in: usually those they were mined from."),
    min_improvement=number("The least gain in confidence over the best shorter rule."),
    **AS_MINED,
)
def productive_rules(
    rules: pl.DataFrame,
    data: Data,
    *,
    min_improvement: Threshold = 0,
    taxonomy: Taxonomy | None = None,
    group_by: GroupBy = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Keep the rules that are more confident than any with part of their antecedent, or none.

    The rules and the shorter ones are counted in the data, whatever the table lists.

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

    def keep(recount: Recount) -> pl.DataFrame:
        if recount.table.is_empty():
            return recount.table
        recount.refuse_foreign()
        rows = _core.measures.productive(recount.baskets.core, recount.lists(), margin, recount.job)
        return recount.table[pl.DataFrame(rows).to_series()]

    with Job(threads, progress, label="pruning") as job:
        kept = in_data(keep, rules, data, job, "productive_rules", taxonomy, group_by)
    if rules.is_empty():
        warn("No rules are productive, as none were given.", EmptyResultWarning)
    elif kept.is_empty():
        remedy = "Lower min_improvement" if min_improvement else "Mine with lower thresholds"
        warn(
            "No rules are productive: none gains enough confidence over the rules with part of its "
            f"antecedent. {remedy}.",
            EmptyResultWarning,
        )
    return kept
