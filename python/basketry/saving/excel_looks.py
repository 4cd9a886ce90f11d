"""How a column looks in a workbook: its number format and its width. Values are never rounded."""

import math
import re
from dataclasses import dataclass
from typing import Any

import polars as pl

from basketry.saving.excel_cells import Stored

# One-way and two-way support are logarithms.
_SHARE = re.compile(r"(^|(?<!way)_)(support|confidence|share|coverage)(_|$)")
_COUNT = re.compile(r"(^|_)(count|total|usage|customers|baskets|utility|rows)(_|$)")
_PROBABILITY = re.compile(r"^p_(value|adjusted)|^(?!log_).*_p$")
_MOST_DECIMALS = 6
_WIDEST = 60
# Excel pads a cell, and a heading must leave room for the filter's button.
_PADDING, _BUTTON = 2, 3


@dataclass(frozen=True)
class Look:
    number_format: str
    # In characters.
    width: int
    align: str
    wraps: bool


def look_of(column: Stored, dtype: pl.DataType) -> Look:
    """The look of a stored column, whose type in the table is `dtype`."""
    cells = column.cells
    number_format, longest = _shown(column, dtype)
    width = max(longest, len(cells.name) + _BUTTON) + _PADDING
    align = "left" if cells.dtype == pl.String else "right"
    return Look(number_format, min(width, _WIDEST), align, wraps=width > _WIDEST)


def _shown(column: Stored, dtype: pl.DataType) -> tuple[str, int]:
    """The number format, and the length of the longest cell in it."""
    cells, name = column.cells, column.cells.name
    if cells.dtype == pl.String:
        return "@", _text_width(cells)
    if column.form == "boolean":
        return "General", len("FALSE")
    if column.form == "date":
        timed = dtype != pl.Date and (cells != cells.dt.truncate("1d")).any()
        shape = "yyyy-mm-dd hh:mm:ss" if timed else "yyyy-mm-dd"
        return shape, len(shape)
    sizes = cells.cast(pl.Float64).abs()
    sizes = sizes.filter(sizes.is_finite() & (sizes > 0))
    largest: Any = sizes.max() or 0
    digits = len(f"-{largest:,.0f}")
    if column.form == "integer":
        # Other whole numbers may be years or ids.
        return "#,##0" if _COUNT.search(name) else "0", digits
    if column.form != "number":
        return f'#,##0.0 "{column.form}"', digits + len(f".0 {column.form}")
    if isinstance(dtype, pl.Decimal):
        return "#,##" + _zeros(dtype.scale), digits + 1 + dtype.scale
    if _SHARE.search(name) and largest <= 1:
        decimals = min(_decimals(sizes * 100, least=1), _MOST_DECIMALS)
        return _zeros(decimals) + "%", len("-100.%") + decimals
    if _PROBABILITY.search(name):
        return "[<0.001]0.0E+00;0.000", len("1.0E-300")
    if (decimals := _decimals(sizes, least=2)) > _MOST_DECIMALS or largest >= 1e15:
        return "0.00E+00", len("-1.00E-300")
    return "#,##" + _zeros(decimals), digits + 1 + decimals


def _decimals(sizes: pl.Series, least: int) -> int:
    """Enough decimals to show two digits of all but the smallest twentieth of these values."""
    small: Any = sizes.quantile(0.05, "lower") or 1
    return max(least, 1 - math.floor(math.log10(small)))


def _zeros(decimals: int) -> str:
    return f"0.{'0' * decimals}" if decimals else "0"


def _text_width(cells: pl.Series) -> int:
    """A width counts digits. Capitals take a third more, and East Asian letters twice as much."""
    capitals = cells.str.count_matches(r"\p{Lu}")
    wide = cells.str.count_matches(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
    longest: Any = (cells.str.len_chars() + capitals // 3 + wide).max()
    return int(longest or 0)
