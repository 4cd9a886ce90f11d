"""What the first rows of a table look like."""

from typing import Any

import polars as pl

from basketry.reading.columns import BLANK, NO, NUMBER, YES, is_text, words
from basketry.reading.infer import names

# What programs call columns that have no names.
_UNNAMED = ("", "column", "col", "field", "unnamed", "v", "x")


def is_id(column: pl.Series) -> bool:
    """Whether every row has a value of its own."""
    fit = not column.dtype.is_nested() and column.dtype not in (pl.Boolean, pl.Object)
    return fit and not column.has_nulls() and column.n_unique() == len(column)


def are_flag_words(found: set[str]) -> bool:
    """Whether a table of just these `words` says yes or no. Letters alone could be items."""
    return found.issubset((*YES, *NO, *BLANK)) and not found.issubset(("x", "y", "t"))


def _by_kind(head: pl.DataFrame) -> tuple[pl.Series, list[pl.Series]] | None:
    """The distinct words of the text columns, and the numeric ones. `None` if there are others."""
    text, numeric = [pl.Series([], dtype=pl.String)], []
    for column in head:
        dtype = column.dtype
        if is_text(dtype):
            text.append(column.cast(pl.String))
        elif dtype.is_numeric():
            numeric.append(column)
        elif dtype not in (pl.Boolean, pl.Null):
            return None
    return words(pl.concat(text).unique()).fill_null(""), numeric


def are_flags(head: pl.DataFrame) -> bool:
    """Whether every cell is a truth value, 0, 1 or empty."""
    if (kinds := _by_kind(head)) is None:
        return False
    text, numeric = kinds
    if numeric and not _stacked(numeric).drop_nans().is_in([0.0, 1.0]).all():
        return False
    return text.is_empty() or are_flag_words(set(text))


def are_numbers(head: pl.DataFrame) -> bool:
    """Whether every cell is a number or empty."""
    kinds = _by_kind(head)
    return (
        kinds is not None and (kinds[0].str.contains(f"^{NUMBER}$") | kinds[0].is_in(BLANK)).all()
    )


def _stacked(columns: list[pl.Series]) -> pl.Series:
    return pl.concat([column.cast(pl.Float64, strict=False) for column in columns])


def are_quantities(head: pl.DataFrame) -> bool:
    """Whether the columns are items, and the cells how much of each was bought."""
    if not are_numbers(head):
        return False
    text = [it.cast(pl.String).str.strip_chars().str.replace(",", ".") for it in head]
    return is_sparse(_stacked(text).to_numpy().reshape(head.width, head.height).T)


def is_sparse(numbers: Any) -> bool:
    """Whether a NumPy matrix has gaps all over, unlike a long table or padded rows of codes."""
    bought = numbers > 0
    filled = bought | (numbers < 0)
    scattered = (filled[:, 1:] & ~filled[:, :-1]).any()
    return bool(scattered and bought.mean() <= 2 / 3 and (~bought).any(axis=0).mean() > 1 / 2)


def are_padded_rows(head: pl.DataFrame) -> bool:
    """Whether the cells are items that fill each row from the left."""
    stem, series = names.numbered(head.columns)
    is_numbered = len(series) == head.width
    if is_numbered and names.says_item(stem) and not are_numbers(head):
        return True
    if head.width < 2 or _by_kind(head) is None or pl.Boolean in head.dtypes:
        return False
    # Enough rows to tell, however wide the table is.
    sample = head.head(max(20, 50_000 // head.width)).fill_nan(None).rows()
    rows = [[it for it in row if str(it or "").strip() or it == 0] for row in sample]
    packed = all(list(row[: len(own)]) == own for row, own in zip(sample, rows, strict=True))
    if not packed or repeat_often(rows):
        return False
    padded = any(len(row) < head.width for row in rows)
    unnamed = is_numbered and (stem in _UNNAMED or names.says_item(stem))
    shared = not first_is_apart(rows) and (padded or not are_numbers(head))
    return padded + unnamed + shared >= 2 and (unnamed or not are_numbers(head))


def repeat_often(rows: list[list[Any]]) -> bool:
    """Whether rows repeat their values more than baskets do."""
    return 5 * sum(len(set(row)) for row in rows) < 4 * sum(map(len, rows))


def first_is_apart(rows: list[list[Any]]) -> bool:
    """Whether no value that begins a row is found further right."""
    return {it for row in rows for it in row[:1]}.isdisjoint(it for row in rows for it in row[1:])
