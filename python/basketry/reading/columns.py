"""Columns of any type as what the core takes: items, keys, and whether something was bought."""

from collections.abc import Callable, Iterable, Sequence
from numbers import Real
from typing import Any

import polars as pl

from basketry import _core
from basketry.errors import InputError

# Where a cell is, in the user's words, given its position in a batch.
Place = Callable[[int], str]

_CORE = {
    pl.String,
    pl.Int8,
    pl.Int16,
    pl.Int32,
    pl.Int64,
    pl.UInt8,
    pl.UInt16,
    pl.UInt32,
    pl.UInt64,
}
_TEXT = {pl.String, pl.Categorical, pl.Enum}
YES = (
    "true",
    "yes",
    "y",
    "t",
    "x",
    "1",
    "1.0",
    "1,0",
    "ja",
    "oui",
    "wahr",
    "vrai",
    "verdadero",
    *"\u2713\u2714\u2611\u2705\u221a",
)
NO = ("false", "no", "n", "f", "0", "0.0", "0,0", "nein", "non", "falsch", "faux", "falso")
BLANK = ("", "na", "n/a", "#n/a", "nan", "null", "none")
UNKNOWN = (*BLANK, "?", "-")
# Only a number's sign matters, so any marks for thousands and decimals will do.
NUMBER = r"[-+−(]?\s*[.,]?[0-9][0-9.,'\s]*(e[-+]?[0-9]+)?[-)]?"  # noqa: RUF001
_UNREADABLE = 2


def is_text(dtype: Any) -> bool:
    return dtype.base_type() in _TEXT


def _item_type(dtype: Any, column: str) -> Any:
    if dtype.base_type() in _CORE:
        return dtype
    if is_text(dtype) or dtype == pl.Null:
        return pl.String
    if dtype.is_numeric():
        return pl.Int64
    remedy = 'If each column is an item, pass layout="onehot".'
    raise InputError(
        f"Column {column!r} holds {dtype} values, and items are strings or integers. "
        + (remedy if dtype == pl.Boolean else "Convert them to one of those.")
    )


def as_items(column: pl.Series) -> pl.Series:
    """A column as integers or strings. Floats must be whole: NaN turns integers into them."""
    dtype = _item_type(column.dtype, column.name)
    if dtype == column.dtype:
        return column
    if dtype == pl.String:
        return column.cast(dtype)
    numbers = column.fill_nan(None) if column.dtype.is_float() else column
    items = numbers.cast(pl.Int64, strict=False)
    unfit = items.cast(column.dtype).ne_missing(numbers)
    if unfit.any():
        raise InputError(
            f"Column {column.name!r} holds {numbers.filter(unfit)[0]}, and items are strings or "
            "64-bit integers. Convert the column to strings."
        )
    return items


def as_item_lists(column: pl.Series) -> pl.Series:
    """A column of lists or arrays as lists of integers or strings. A null list is an empty one."""
    dtype: Any = column.dtype
    wanted = pl.List(_item_type(dtype.inner, column.name))
    if dtype != wanted:
        if dtype.inner.is_numeric():
            as_items(column.explode())
        column = column.cast(wanted, strict=False)
    # A null list may still span cells.
    return column.fill_null(pl.Series([[]], dtype=wanted)) if column.null_count() else column


def as_key(column: pl.Series) -> pl.Series:
    """A column of ids as integers or strings that `from_key` turns back."""
    dtype = column.dtype
    if dtype.base_type() in _CORE:
        return column
    if dtype.is_temporal():
        return column.to_physical()
    if dtype == pl.Binary:
        return column.bin.encode("hex")
    if dtype.is_nested() or dtype == pl.Object:
        raise InputError(f"Column {column.name!r} holds {dtype} values, which cannot be ids.")
    if dtype == pl.Boolean:
        return column.cast(pl.UInt8)
    return (column.fill_nan(None) if dtype.is_float() else column).cast(pl.String)


def from_key(column: pl.Series, dtype: Any) -> pl.Series:
    if dtype == pl.Binary:
        return column.str.decode("hex")
    return column if is_text(dtype) or dtype == pl.Null else column.cast(dtype)


def integers_if_plain(column: pl.Series) -> pl.Series:
    """Text as integers, if every value is written as an integer would be. `007` is not."""
    numbers = column.cast(pl.Int64, strict=False)
    if column.is_empty() or numbers.null_count() > column.null_count():
        return column
    # Only a sign or a zero can start another spelling.
    doubtful = column < "1"
    return (
        numbers
        if numbers.filter(doubtful).cast(pl.String).equals(column.filter(doubtful))
        else column
    )


def trimmed(column: pl.Series) -> pl.Series:
    """Text as the cells of files are read: trimmed, with composed accents, and null if empty."""
    if column.dtype != pl.String:
        return column
    return column.str.strip_chars().str.normalize("NFC").replace("", None)


def without(column: pl.Series, cells: Sequence[str]) -> pl.Series:
    """A column with nulls in place of these cells, be they text or numbers."""
    if not cells or not (is_text(column.dtype) or column.dtype.is_numeric()):
        return column
    text = column.cast(pl.String).str.strip_chars()
    text = text.str.strip_suffix(".0") if column.dtype.is_float() else text
    return pl.select(pl.when(~text.is_in(cells)).then(column)).to_series().alias(column.name)


def words(column: pl.Series) -> pl.Series:
    """Text as it is compared with `YES`, `NO`, `BLANK` and `NUMBER`."""
    return column.cast(pl.String).str.strip_chars().str.to_lowercase()


def amounts(
    column: pl.Series, place: Place, remedy: str, true_values: Sequence[str] = ()
) -> pl.Series:
    """Truth values or quantities, as themselves or as numbers of the same sign, or else null."""
    if true_values and (is_text(column.dtype) or column.dtype.is_numeric()):
        text = words(column).str.strip_suffix(".0")
        return text.is_in([it.lower() for it in true_values])
    if column.dtype == pl.Boolean or column.dtype.is_numeric():
        return column.fill_nan(None) if column.dtype.is_float() else column
    if column.dtype == pl.Null or column.is_empty():
        return pl.repeat(None, len(column), dtype=pl.Int8, eager=True)
    unreadable: Any = 0
    if is_text(column.dtype):
        column = column.cast(pl.String)
        values = column.unique()
        signs = column.replace_strict(values, words(values).to_frame().select(_sign()).to_series())
        if (unreadable := signs.index_of(_UNREADABLE)) is None:
            return signs
    raise InputError(
        f"{place(unreadable)} holds {column[unreadable]!r:.60}, which is neither a number nor a "
        f"truth value. {remedy}"
    )


def _sign() -> pl.Expr:
    word = pl.first()
    return (
        pl.when(word.is_null() | word.is_in(UNKNOWN))
        .then(None)
        .when(word.is_in(YES))
        .then(1)
        .when(word.is_in(NO))
        .then(0)
        .when(~word.str.contains(f"^{NUMBER}$"))
        .then(_UNREADABLE)
        .when(~word.str.contains("^[^e]*[1-9]"))
        .then(0)
        .when(word.str.contains(r"^[-−(]|-$"))  # noqa: RUF001
        .then(-1)
        .otherwise(1)
        .cast(pl.Int8)
    )


def from_array(name: str, cells: Any) -> pl.Series:
    """A NumPy array of one dimension as a column. Python objects in it must be of one kind."""
    if cells.dtype != object:
        # Polars has no unit of time coarser than milliseconds, but for dates.
        is_coarse = cells.dtype.kind in "mM" and cells.dtype.name.endswith(("[s]", "[m]", "[h]"))
        return pl.Series(name, cells.astype(f"{cells.dtype.kind}8[ms]") if is_coarse else cells)
    first = next((cell for cell in cells if cell is not None), None)
    if isinstance(first, Iterable) and not isinstance(first, str | bytes):
        lists, _ = _core.encode.to_list_column(() if it is None else it for it in cells)
        return pl.DataFrame(lists).to_series().alias(name)
    values = cells.tolist()
    if {str} < (kinds := set(map(type, values)) - {type(None)}) and all(
        issubclass(it, str | Real) for it in kinds
    ):
        # Spreadsheets give codes such as 85123 and 85123A as numbers and text in one column.
        values = [
            it
            if it is None or isinstance(it, str)
            else str(it).removesuffix(".0")
            if it == it
            else None
            for it in values
        ]
    try:
        return pl.Series(name, values, strict=kinds != {int, float})
    except (TypeError, OverflowError) as error:
        raise InputError(
            f'Column {name!r} mixes types. Convert it to one, for example with .astype("string").'
        ) from error
