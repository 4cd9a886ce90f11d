"""Writes "not" beside the negated items of a table that is shown."""

import polars as pl

from basketry.schemas import EXCEPTION_RULES, SIDES, TAXONOMY_NEGATIVE_RULES, kind_of


def _lacking(column: str, each: bool) -> pl.Expr:
    """A list as text: `not a, not b` if each item is absent, or else `not all of a, b`."""
    items = pl.col(column).cast(pl.List(pl.String))
    if each:
        return items.list.eval("not " + pl.element())
    start = pl.when(items.list.len() > 1).then(pl.lit("not all of ")).otherwise(pl.lit("not "))
    return pl.concat_list(start + items.list.join(", ")).alias(column)


def with_nots(table: pl.DataFrame, negation: str) -> pl.DataFrame:
    """The table with its negations in words, in place of the columns that mark them."""
    if kind_of(table) is TAXONOMY_NEGATIVE_RULES:
        return table.with_columns(_lacking("consequent", each=False))
    if kind_of(table) is EXCEPTION_RULES:
        after = table.columns.index("exception") + 1
        then = table.select(then=_lacking("consequent", each=False)).to_series()
        return table.clone().insert_column(after, then)
    if "negated" in table and "items" in table:
        present = pl.col("items").cast(pl.List(pl.String))
        return table.with_columns(present.list.concat(_lacking("negated", True))).drop("negated")
    for side in SIDES:
        if (flag := f"{side}_negated") in table:
            plain = pl.col(side).cast(pl.List(pl.String))
            worded = pl.when(flag).then(_lacking(side, negation == "none_of")).otherwise(plain)
            table = table.with_columns(worded.alias(side)).drop(flag)
    return table
