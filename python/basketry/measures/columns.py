"""Measures as expressions and as columns."""

import polars as pl

from basketry.measures.cells import Cells
from basketry.measures.definitions import RULE_MEASURES, SUB_RULE_MEASURES, look_up


def measure(name: str) -> pl.Expr:
    """A measure of rules, as an expression over a rule table's counts.

    It reads `count`, `antecedent_count`, `consequent_count` and `total`. 0/0 is null, and any
    other number over 0 is infinite.

    Args:
        name: One of the names that `list_measures` gives for rules.

    Examples:
        >>> counts = {"count": 150, "antecedent_count": 200, "consequent_count": 800, "total": 1000}
        >>> pl.DataFrame(counts).select(measure("conviction")).item()
        0.8
    """
    known = look_up(name, RULE_MEASURES | SUB_RULE_MEASURES, "measure of rules").name
    if known in SUB_RULE_MEASURES:
        raise ValueError(
            f"{name} needs the baskets. Call add_measures(rules, [{name!r}], data=baskets)."
        )
    return RULE_MEASURES[known].expression(Cells()).alias(name)
