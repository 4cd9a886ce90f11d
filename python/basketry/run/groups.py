"""The option `group_by`: which baskets are mined together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import polars as pl

from basketry.coded import CodedBaskets
from basketry.errors import InputError
from basketry.reading.infer import names

GroupBy: TypeAlias = str | pl.Expr | Sequence[str | pl.Expr] | None


def grouping(option: str, by: str | pl.Expr, baskets: CodedBaskets) -> pl.DataFrame:
    """The value of each basket, for a column of the context, an expression or SQL text."""
    context = baskets.context
    if not isinstance(by, str | pl.Expr):
        raise TypeError(f"{option} takes columns or Polars expressions, not {by!r:.60}.")
    remedy = "Read the baskets with keep=, customer= or time= for the columns to group by."
    if not context.width:
        raise InputError(
            f"{option} cannot use {str(by)!r}, as the baskets kept no columns. {remedy}"
        )
    try:
        if isinstance(by, str):
            is_name = "(" not in by or names.folded(by) in map(names.folded, context.columns)
            if is_name:
                return context[names.resolve(by, context.columns)].to_frame()
            by = pl.sql_expr(by)
        found = context.select(by)
    except (InputError, pl.exceptions.PolarsError) as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        raise InputError(f"{option} cannot use {str(by)!r}: {reason}. {remedy}") from None
    if found.height not in (len(baskets), 1):
        raise InputError(f"{option} needs a value for each basket, which {by} does not give.")
    return found if found.height == len(baskets) else found[[0] * len(baskets)]


@dataclass(frozen=True)
class Groups:
    """A row of `keys` for each group, ascending, and the positions of its baskets."""

    keys: pl.DataFrame
    members: pl.Series

    @classmethod
    def of(cls, by: GroupBy, baskets: CodedBaskets) -> Self | None:
        several = [by] if isinstance(by, str) or not isinstance(by, Sequence) else by
        if by is None or not several:
            return None
        columns = [column for one in several for column in grouping("group_by", one, baskets)]  # type: ignore[arg-type]
        _check_names([column.name for column in columns])
        frame = pl.DataFrame({str(at): column for at, column in enumerate(columns)})
        rows = frame.with_row_index("members").cast({"members": pl.UInt32})
        *keys, members = rows.group_by(frame.columns).agg("members").sort(frame.columns).rechunk()
        named = (key.alias(column.name) for key, column in zip(keys, columns, strict=True))
        return cls(pl.DataFrame(named), members)

    def __len__(self) -> int:
        return self.keys.height

    def label(self, table: pl.DataFrame, groups: pl.Series) -> pl.DataFrame:
        """A result with the keys of each row's group in front."""
        _check_names([*self.keys.columns, *table.columns])
        return self.keys[groups].hstack(table)


def _check_names(columns: list[str]) -> None:
    if twice := [name for at, name in enumerate(columns) if columns.index(name) < at]:
        raise InputError(
            f"group_by would give the result two columns {twice[0]!r}. Name one otherwise, as in "
            f'pl.col({twice[0]!r}).alias("group").'
        )
