"""Rules, recounted on baskets that they were not mined from."""

import polars as pl

from basketry.baskets import Data, as_coded
from basketry.errors import EmptyResultWarning, warn
from basketry.item_lists import count_matching
from basketry.measures.columns import measure
from basketry.run.job import Job
from basketry.schemas import COUNTS, SIDES, check_rules


def evaluate(
    rules: pl.DataFrame,
    holdout: Data,
    *,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Recount rules on other baskets, to see which of them hold up.

    Args:
        rules: A table with `antecedent` and `consequent`.
        holdout: `Baskets`, or anything that `Baskets(data)` takes.
        threads: How many threads to use. The default is one per core.
        progress: Whether to show a bar. The default shows one on terminals and in notebooks,
            after two seconds.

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
    with Job(threads, progress, label="counting") as job:
        baskets = as_coded(holdout, job)
        if rules.is_empty():
            warn("No rules were given. Mine some at a lower threshold.", EmptyResultWarning)
            a = x = y = pl.Series(dtype=pl.Int64)
        else:
            x, y = (count_matching(baskets, rules[side], None, job) for side in SIDES)
            a = count_matching(baskets, rules.select(pl.concat_list(SIDES)).to_series(), None, job)
    n = pl.repeat(len(baskets), len(a), dtype=pl.Int64, eager=True)
    counts = pl.DataFrame(dict(zip(COUNTS, (a, x, y, n), strict=True)))
    found = counts.select("count", measure("confidence"), measure("lift"))
    return rules.with_columns(found.select(pl.all().name.prefix("holdout_")))
