"""Each kind of result table, and the one check of a table that a user passes in."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from basketry.errors import InputError

SIDES = ("antecedent", "consequent")
COUNTS = ("count", "antecedent_count", "consequent_count", "total")
_LISTS = (*SIDES, "items", "mediator")


@dataclass(frozen=True)
class Kind:
    """A kind of result table."""

    name: str
    # A function that returns it.
    source: str
    # A table with one of these columns is of this kind, unless it is of an earlier one.
    marks: tuple[str, ...]


SEQUENTIAL_RULES = Kind("sequential rules", "sequential_rules", ("before", "before_count"))
TAXONOMY_NEGATIVE_RULES = Kind("negative rules", "taxonomy_negative_rules", ("joint_count",))
EXCEPTION_RULES = Kind("exception rules", "exception_rules", ("exception",))
RULES = Kind("rules", "association_rules", (*SIDES, *COUNTS[1:3]))
INDIRECT = Kind("indirect associations", "indirect_associations", ("mediator",))
PAIRS = Kind("pairs of items", "substitutes", ("item_a",))
ITEMSETS = Kind("itemsets", "closed_itemsets", ("items",))
SEQUENCES = Kind("sequences", "frequent_sequences", ("sequence",))
_KINDS = (
    *(TAXONOMY_NEGATIVE_RULES, EXCEPTION_RULES, RULES, SEQUENTIAL_RULES),
    *(INDIRECT, PAIRS, ITEMSETS, SEQUENCES),
)


def kind_of(table: pl.DataFrame) -> Kind | None:
    """The kind of a table, if its columns tell."""
    return next((kind for kind in _KINDS if set(kind.marks) & set(table.columns)), None)


def check_table(table: object, kind: Kind, columns: Iterable[str], caller: str) -> pl.DataFrame:
    """Check that `table` is of this kind and has these columns, and return it.

    A lazy frame is collected. Items must be lists, counts whole numbers, and neither null.

    Args:
        caller: The public function, for the messages.
    """
    table = _as_frame(table, kind, caller)
    columns = list(columns)
    if (found := kind_of(table)) and found != kind:
        needed = f" with {' and '.join(columns)}" if columns else ""
        raise InputError(
            f"{caller} takes {kind.name}{needed}, as {kind.source} returns, but these are "
            f"{found.name}, as from {found.source}."
        )
    return _with_columns(table, kind, columns, caller)


def _as_frame(table: object, kind: Kind, caller: str) -> pl.DataFrame:
    if isinstance(table, pl.LazyFrame):
        table = table.collect()
    if not isinstance(table, pl.DataFrame):
        foreign = type(table).__module__.startswith("pandas")
        found = "a pandas one. Use polars.from_pandas" if foreign else type(table).__name__
        raise InputError(
            f"{caller} takes a Polars table of {kind.name}, as {kind.source} returns, not {found}."
        )
    return table


def _with_columns(table: pl.DataFrame, kind: Kind, columns: list[str], caller: str) -> pl.DataFrame:
    if missing := [name for name in columns if name not in table.columns]:
        raise InputError(
            f"{caller} needs the column{'s' * (len(missing) > 1)} {', '.join(missing)}, as "
            f"{kind.source} returns; the table has {', '.join(table.columns) or 'none'}."
        )
    for name in columns if table.height else ():
        _check_column(table[name])
    return table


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
    """`check_table` for positive rules.

    Args:
        allow_negated: Whether the caller reads no items, or honours the negation itself.
    """
    rules = _as_frame(rules, RULES, caller)
    if allow_negated and kind_of(rules) not in (SEQUENTIAL_RULES, SEQUENCES):
        return _with_columns(rules, RULES, list(columns), caller)
    rules = check_table(rules, RULES, columns, caller)
    if (row := first_negated(rules)) is not None:
        raise InputError(
            f"{caller} takes positive rules, but row {row} has a negated side. Keep the rows "
            "where antecedent_negated and consequent_negated are false."
        )
    return rules


def _check_column(column: pl.Series) -> None:
    if column.name in _LISTS and not isinstance(column.dtype, pl.List):
        raise InputError(
            f"The column {column.name} must hold lists of items, not {column.dtype}. Load saved "
            "tables with read_results."
        )
    if column.name in COUNTS and not column.dtype.is_integer():
        raise InputError(
            f"The column {column.name} must hold whole numbers, not {column.dtype}. Cast it to "
            "Int64."
        )
    if column.name in (*_LISTS, *COUNTS) and column.has_nulls():
        raise InputError(
            f"Row {column.is_null().arg_max()} has no {column.name}. Drop the rows with nulls."
        )


def check_counts(rules: pl.DataFrame) -> None:
    """Refuse counts that no baskets could give."""
    a, x, y, n = (pl.col(name).cast(pl.Int64) for name in COUNTS)
    if (row := first_row(rules, (a < 0) | (a > x) | (a > y) | (x - a > n - y))) is not None:
        counts = ", ".join(f"{name} {rules[name][row]}" for name in COUNTS)
        raise InputError(f"Row {row} has counts that no baskets could give: {counts}.")
