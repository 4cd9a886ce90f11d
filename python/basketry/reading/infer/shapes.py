"""What the first rows of a table look like."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import polars as pl

from basketry.reading.columns import BLANK, NO, NUMBER, UNKNOWN, YES, is_text, words
from basketry.reading.infer import names

# What programs call columns that have no names.
_UNNAMED = ("", "column", "col", "field", "unnamed", "v", "x")


def is_id(column: pl.Series) -> bool:
    """Whether every row has a value of its own."""
    fit = not column.dtype.is_nested() and column.dtype not in (pl.Boolean, pl.Object)
    return fit and not column.has_nulls() and column.n_unique() == len(column)


def is_in_runs(column: pl.Series) -> bool:
    """Whether values repeat, and only in rows that follow each other, as an order's number does."""
    if column.dtype.is_nested() or column.dtype == pl.Object:
        return False
    ids = column.fill_null(strategy="forward")
    return 1 < ids.n_unique() == len(ids.rle()) < len(ids)


def two_words(cells: Iterable[str]) -> list[str]:
    """The one or two words that make up nearly all filled cells, if any do. The rarer is first."""
    counts = Counter(filter(None, cells))
    common = counts.most_common(2)
    is_all = sum(count for _, count in common) >= max(0.95 * counts.total(), 6)
    return [word for word, _ in reversed(common)] if is_all else []


def text_cells(head: pl.DataFrame) -> list[str]:
    return [
        cell.strip()
        for it in head[:, :100]
        if is_text(it.dtype)
        for cell in it.drop_nulls().head(200)
    ]


def are_two_valued(head: pl.DataFrame) -> bool:
    return all(map(is_text, head.dtypes)) and (
        bool(two_words(text_cells(head))) or (head.width == 1 and len(set(text_cells(head))) <= 2)
    )


def padding(rows: list[list[Any]]) -> Any:
    """The cell that fills up rows of one length, and that no other ever follows."""
    ends = Counter(row[-1] for row in rows)
    pad, count = ends.most_common(1)[0] if rows else (None, 0)
    padded = [row[row.index(pad) :] for row in rows if pad in row]
    # A word that is no mark for nothing must also repeat, and be in no first cell.
    is_telling = str(pad).lower() in UNKNOWN or (
        sum(len(it) > 1 for it in padded) >= 3 and all(row[0] != pad for row in rows)
    )
    is_full = len(rows) > 1 and all(None not in row for row in rows) and len(rows[0]) > 1
    return (
        pad
        if is_full and count > 1 and is_telling and all(set(it) == {pad} for it in padded)
        else None
    )


def are_flag_words(found: set[str]) -> bool:
    """Whether a table of just these `words` says yes or no. Letters alone could be items."""
    # Marks such as `?` stand for no only where nothing else does.
    nothing = UNKNOWN if found.isdisjoint(NO) else BLANK
    return found.issubset((*YES, *NO, *nothing)) and not found.issubset(("x", "y", "t"))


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


def as_numbers(head: pl.DataFrame) -> pl.DataFrame:
    """The cells as floats, with 0 for what is no number."""
    text = pl.concat(
        [it.cast(pl.Int8 if it.dtype == pl.Boolean else it.dtype).cast(pl.String) for it in head]
    )
    numbers = (
        text.str.strip_chars()
        .str.replace(",", ".")
        .cast(pl.Float64, strict=False)
        .fill_nan(0)
        .fill_null(0)
    )
    return pl.DataFrame(
        [
            numbers.slice(at * head.height, head.height).alias(name)
            for at, name in enumerate(head.columns)
        ]
    )


def are_quantities(head: pl.DataFrame) -> bool:
    """Whether the columns are items, and the cells how much of each was bought."""
    return are_numbers(head) and is_sparse(as_numbers(head).to_numpy())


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
