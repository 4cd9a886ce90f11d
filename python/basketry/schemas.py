"""Each kind of result table, and the one check of a table that a user passes in."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from basketry.errors import InputError
from basketry.run.fork import refuse_broken_fork

SIDES = ("antecedent", "consequent")
COUNTS = ("count", "antecedent_count", "consequent_count", "total")
# The last column of generalized itemsets and rules.
HAS_CATEGORY = "has_category"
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
ITEMSETS = Kind("itemsets", "frequent_itemsets or closed_itemsets", ("items",))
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
    table = _with_columns(table, kind, columns, caller)
    if kind is ITEMSETS:
        refuse_negated(table, caller)
    return table


def _as_frame(table: object, kind: Kind, caller: str) -> pl.DataFrame:
    refuse_broken_fork()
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


def item_columns(table: pl.DataFrame) -> tuple[str, ...]:
    """The columns that hold the items of a table of rules or of itemsets."""
    return next((names for names in (SIDES, ("items",)) if {*names} <= {*table.columns}), ())


def holds_any(columns: Sequence[str], items: Sequence[object], *, as_text: bool = False) -> pl.Expr:
    """Whether one of these columns of lists holds one of the items."""
    if not items:
        return pl.lit(False)
    if as_text:
        held = pl.element().cast(pl.String).is_in([str(item) for item in items])
    else:
        held = pl.element().is_in(items)
    return pl.any_horizontal(pl.col(columns).list.eval(held).list.any())


def refuse_categories(table: pl.DataFrame, caller: str, remedy: str = "") -> None:
    """Refuse a table that is marked as holding categories, which no plain basket holds."""
    if table.schema.get(HAS_CATEGORY) != pl.Boolean:
        return
    if (row := first_row(table, pl.col(HAS_CATEGORY))) is not None:
        remedy = remedy or (
            f"It takes no taxonomy=, so keep the rows where {HAS_CATEGORY} is false"
        )
        raise InputError(f"{caller} counts items, but row {row} has a category. {remedy}.")


def may_hide_categories(table: pl.DataFrame) -> bool:
    """Whether the rows of a table may hold categories without a mark, as negative itemsets do."""
    return {"taxonomy", "source"} <= {*table.columns}


def group_columns(table: pl.DataFrame, context: Collection[str] = ()) -> list[str]:
    """The columns that `group_by=` has put first, if the table has them.

    A column before the items is a group's if the baskets' `context` has it, if its values repeat,
    or if the rows have different totals. Any other numbers or names the rows.
    """
    names = table.columns
    first = min((names.index(name) for name in item_columns(table)), default=0)
    own = {*COUNTS, *_LISTS, HAS_CATEGORY}
    leading = [
        column
        for column in table.get_columns()[:first]
        if column.name in context or not (column.name in own or column.dtype.is_float())
    ]
    uneven = bool(leading) and "total" in names and table["total"].n_unique() > 1
    return [
        column.name
        for column in leading
        if uneven or column.name in context or column.n_unique() < table.height
    ]


def refuse_groups(
    table: pl.DataFrame, caller: str, remedy: str = "", context: Collection[str] = ()
) -> None:
    """Refuse a table that has groups, as each of its rows is about only some of the baskets."""
    if table.height and (columns := group_columns(table, context)):
        remedy = remedy or "Pass the rows of one group, without its columns"
        raise InputError(
            f"The table is grouped by {', '.join(columns)}, as from group_by=, and {caller} would "
            f"mix the groups. {remedy}."
        )


def refuse_negated(table: pl.DataFrame, caller: str) -> None:
    """Refuse a table with a rule that has a negated side, or an itemset with a negated item."""
    if (row := first_negated(table)) is None:
        return
    if "items" in table and "negated" in table:
        raise InputError(
            f"Row {row} has negated items, which {caller} does not allow for. Keep the rows where "
            "negated is empty."
        )
    raise InputError(
        f"{caller} takes positive rules, but row {row} has a negated side. Keep the rows where "
        "antecedent_negated and consequent_negated are false."
    )


def first_negated(rules: pl.DataFrame) -> int | None:
    """The number of the first rule with a negated side, or itemset with a negated item, if any."""
    if "items" in rules and isinstance(rules.schema.get("negated"), pl.List):
        return first_row(rules, pl.col("negated").list.len() > 0)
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
    refuse_negated(rules, caller)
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
