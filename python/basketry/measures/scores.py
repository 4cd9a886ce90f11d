"""What rules are ranked by."""

from typing import TypeAlias

import polars as pl

from basketry.errors import InputError
from basketry.measures.columns import measure
from basketry.measures.definitions import RULE_MEASURES
from basketry.schemas import COUNTS, check_rules

# A column of the rules, the name of a measure, or an expression.
Score: TypeAlias = str | pl.Expr

_SMALLER_IS_BETTER = {"p_value", "log_p_value", "p_adjusted"} | {
    name for name, it in RULE_MEASURES.items() if it.stronger == "lower"
}


def scores(rules: pl.DataFrame, by: Score, caller: str) -> pl.Series:
    """A float for each rule, and null where the score is undefined."""
    if not isinstance(by, str | pl.Expr):
        raise TypeError(f"{caller} takes the name of a column or measure, not {by!r}.")
    if isinstance(by, pl.Expr):
        values = rules.with_columns(score=by)["score"]
    elif by in rules.columns:
        values = rules[by]
    else:
        expression = measure(by)
        values = check_rules(rules, COUNTS, caller).select(expression).to_series()
    if not (values.dtype.is_numeric() or values.null_count() == len(values)):
        raise InputError(f"{caller} needs numbers, but {by} holds {values.dtype}.")
    return values.cast(pl.Float64).fill_nan(None)


def merits(values: pl.Series, by: Score) -> pl.Series:
    """The scores with the sign that makes the best the largest."""
    return -values if isinstance(by, str) and by in _SMALLER_IS_BETTER else values
