"""Checks of the rule tables that users pass in."""

from collections.abc import Iterable

import polars as pl

from basketry.errors import InputError
from basketry.measures.contingency import COUNTS

SIDES = ("antecedent", "consequent")
# Tables with both sides whose rules are negative, by the column that gives them away.
_LOOK_ALIKES = {"joint_count": "taxonomy_negative_rules", "exception": "exception_rules"}


def first_row(table: pl.DataFrame, condition: pl.Expr) -> int | None:
    """The number of the first row that meets a condition, if any does."""
    rows = table.lazy().select(condition.arg_true().first()).collect()
    return rows.item()  # type: ignore[no-any-return]


def first_negated(rules: pl.DataFrame) -> int | None:
    """The number of the first rule with a negated side, if there is one."""
    flags = [pl.col(name) for side in SIDES if (name := f"{side}_negated") in rules.columns]
    for flag in flags:
        if not (rules.select(flag).dtypes[0] in (pl.Boolean, pl.Null) or rules.is_empty()):
            raise InputError(f"The column {flag.meta.output_name()} must hold true or false.")
    flags = [flag.cast(pl.Boolean) for flag in flags if rules.height]
    return first_row(rules, pl.any_horizontal(flags)) if flags else None


def check_rules(
    rules: object, columns: Iterable[str], caller: str, *, allow_negated: bool = False
) -> pl.DataFrame:
    """Check that `rules` is a table of positive rules with these columns, and return it.

    A lazy frame is collected. Sides must be lists with no null for a list, counts whole numbers.

    Args:
        caller: The public function, for the messages.
        allow_negated: Whether the caller reads no items, or honours the negation itself.
    """
    if isinstance(rules, pl.LazyFrame):
        rules = rules.collect()
    if not isinstance(rules, pl.DataFrame):
        foreign = type(rules).__module__.startswith("pandas")
        found = "a pandas one. Use polars.from_pandas" if foreign else type(rules).__name__
        raise InputError(
            f"{caller} takes a Polars table of rules, as association_rules returns, not {found}."
        )
    schema, columns = rules.schema, list(columns)
    if not allow_negated:
        for column, source in _LOOK_ALIKES.items():
            if column in schema:
                raise InputError(
                    f"{caller} takes positive rules, but those of {source} say that the "
                    "consequent is absent. Pass rules from association_rules."
                )
        if (row := first_negated(rules)) is not None:
            raise InputError(
                f"{caller} takes positive rules, but row {row} has a negated side. Keep the rows "
                "where antecedent_negated and consequent_negated are false."
            )
    if missing := [name for name in columns if name not in schema]:
        raise InputError(
            f"{caller} needs the column{'s' * (len(missing) > 1)} {', '.join(missing)}, as "
            f"association_rules returns; the table has {', '.join(schema) or 'none'}."
        )
    for name in columns if rules.height else ():
        _check_column(rules[name])
    return rules


def _check_column(column: pl.Series) -> None:
    if column.name in SIDES and not isinstance(column.dtype, pl.List):
        raise InputError(
            f"The column {column.name} must hold lists of items, not {column.dtype}. Load saved "
            "rules with read_results."
        )
    if column.name in COUNTS and not column.dtype.is_integer():
        raise InputError(
            f"The column {column.name} must hold whole numbers, not {column.dtype}. Cast it to "
            "Int64."
        )
    if column.name in (*SIDES, *COUNTS) and column.has_nulls():
        raise InputError(
            f"Row {column.is_null().arg_max()} has no {column.name}. Drop the rows with nulls."
        )


def check_counts(rules: pl.DataFrame) -> None:
    """Refuse counts that no baskets could give."""
    a, x, y, n = (pl.col(name).cast(pl.Int64) for name in COUNTS)
    if (row := first_row(rules, (a < 0) | (a > x) | (a > y) | (x - a > n - y))) is not None:
        counts = ", ".join(f"{name} {rules[name][row]}" for name in COUNTS)
        raise InputError(f"Row {row} has counts that no baskets could give: {counts}.")
