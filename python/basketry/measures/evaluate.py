"""Rules, recounted on baskets that they were not mined from."""

import polars as pl

from basketry.baskets import Data
from basketry.errors import EmptyResultWarning, warn
from basketry.measures.columns import measure
from basketry.measures.recount import AS_MINED, Recount, in_data
from basketry.reading.taxonomy import Taxonomy
from basketry.run.groups import GroupBy
from basketry.run.job import Job
from basketry.run.options import SHARED, Option, checked
from basketry.schemas import SIDES, check_rules


@checked(
    rules=Option("A table with `antecedent` and `consequent`."), holdout=SHARED["data"], **AS_MINED
)
def evaluate(
    rules: pl.DataFrame,
    holdout: Data,
    *,
    taxonomy: Taxonomy | None = None,
    group_by: GroupBy = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Recount rules on other baskets, to see which of them hold up.

    Returns:
        The rules in their order, with `holdout_count`, `holdout_confidence` and `holdout_lift`.
        The confidence is null if no basket holds the antecedent, and the lift is also null if
        none holds the consequent.

    Examples:
        >>> rules = pl.DataFrame({"antecedent": [["jam"], ["egg"]], "consequent": [["tea"]] * 2})
        >>> evaluate(rules, [["jam", "tea"], ["jam"]]).drop("consequent").rows()
        [(['jam'], 1, 0.5, 1.0), (['egg'], 0, None, None)]
    """
    rules = check_rules(rules, SIDES, "evaluate")
    if rules.is_empty():
        warn("No rules were given. Mine some at a lower threshold.", EmptyResultWarning)
    with Job(threads, progress, label="counting") as job:
        return in_data(_evaluated, rules, holdout, job, "evaluate", taxonomy, group_by)


def _evaluated(recount: Recount) -> pl.DataFrame:
    counts = recount.counts(allow_foreign=True)
    found = counts.select_seq("count", measure("confidence"), measure("lift"))
    return recount.table.with_columns(found.select(pl.all().name.prefix("holdout_")))
