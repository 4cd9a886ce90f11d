"""How a column is stored in a workbook, so that it reads well and comes back exactly."""

import datetime as dt
import re
from dataclasses import dataclass
from typing import Any

import polars as pl

from basketry.saving.list_text import lists_from_text, lists_to_text
from basketry.saving.text_values import from_text, to_text

# Excel keeps 15 digits of a number, and its calendar is wrong before March 1900.
_LARGEST = 1e15
_FIRST_DAY, _LAST_DAY = dt.date(1900, 3, 1), dt.date(9999, 12, 31)
_SECONDS_IN = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}
_TICKS_IN_SECOND = {"ms": 10**3, "us": 10**6, "ns": 10**9}

# What fastexcel is to load the cells of each form as. As text, a float would be rounded.
LOADED_AS = {
    "text": "string",
    "list": "string",
    "boolean": "string",
    "integer": "string",
    "number": "float",
    "date": "datetime",
} | dict.fromkeys(_SECONDS_IN, "float")

# A workbook writes a control character as `_x0001_`. XlsxWriter protects text that looks like
# that, except where its last underscore would be the first of another such code. There, an
# invisible word joiner keeps the two apart.
_JOINER = "\u2060"
_BEFORE_CODE = r"(?=_x|[\x00-\x08\x0b-\x1f\ufffe\uffff])"
_UNJOINED = re.compile(rf"(_x[0-9a-fA-F]{{4}}{_JOINER}*){_BEFORE_CODE}")
_JOINED = re.compile(rf"(_x[0-9a-fA-F]{{4}}{_JOINER}*){_JOINER}{_BEFORE_CODE}")


def protected(text: str) -> str:
    """Text that a workbook keeps as it is."""
    return _UNJOINED.sub(rf"\1{_JOINER}", text) if "_x" in text else text


def unprotected(cells: pl.Series) -> pl.Series:
    """The reverse of `protected`, for a column."""
    if cells.dtype != pl.String or not cells.str.contains(_JOINER, literal=True).any():
        return cells
    return pl.Series(cells.name, [text and _JOINED.sub(r"\1", text) for text in cells])


@dataclass(frozen=True)
class Stored:
    """A column's cells, and their form: a key of `LOADED_AS`."""

    cells: pl.Series
    form: str


def stored(column: pl.Series) -> Stored:
    """The column in Excel's own types where they lose nothing, and otherwise as text."""
    dtype = column.dtype
    if dtype == pl.Boolean:
        return Stored(column, "boolean")
    if dtype.is_float():
        return Stored(column, "number")
    if isinstance(dtype, pl.List):
        return Stored(lists_to_text(column), "list")
    if dtype.is_integer() and _is_short(column, 0):
        return Stored(column, "integer")
    if isinstance(dtype, pl.Decimal) and _is_short(column, dtype.scale):
        return Stored(column.cast(pl.String).cast(pl.Float64), "number")
    if _fits_calendar(column):
        return Stored(column, "date")
    if isinstance(dtype, pl.Duration):
        amounts = _in_units(column)
        if restored(amounts, dtype).equals(column):
            return amounts
    text = column.to_frame().select(to_text(pl.first(), dtype)).to_series()
    return Stored(text.alias(column.name), "text")


def restored(column: Stored, dtype: Any) -> pl.Series:
    """The reverse of `stored`, for cells that were loaded as `LOADED_AS` says."""
    cells, form = column.cells, column.form
    if form == "list":
        return lists_from_text(cells, dtype)
    if form in _SECONDS_IN:
        ticks = cells * float(_SECONDS_IN[form] * _TICKS_IN_SECOND[dtype.time_unit])
        return ticks.round().cast(pl.Int64, strict=False).cast(dtype)
    if form == "number" and dtype.is_decimal():
        return cells.cast(pl.String).cast(dtype)
    if form in ("number", "date"):
        return cells.cast(dtype)
    return cells.to_frame().select(from_text(pl.first(), dtype)).to_series().alias(cells.name)


def _is_short(numbers: pl.Series, decimals: int) -> bool:
    return bool((numbers.cast(pl.Float64).abs() < _LARGEST / 10**decimals).all())


def _fits_calendar(column: pl.Series) -> bool:
    dtype = column.dtype
    if isinstance(dtype, pl.Datetime):
        if dtype.time_zone or column.dt.nanosecond().cast(pl.Boolean).any():
            return False
    elif dtype != pl.Date:
        return False
    return column.cast(pl.Date).is_between(_FIRST_DAY, _LAST_DAY).all()


def _in_units(durations: pl.Series) -> Stored:
    """Durations as amounts of the largest unit that a usual one reaches."""
    seconds = durations.dt.total_seconds(fractional=True)
    usual: Any = seconds.abs().filter(seconds != 0).median() or 0
    unit = next((unit for unit, size in _SECONDS_IN.items() if usual >= size), "seconds")
    # Polars divides by a constant through its reciprocal, which would make whole days fractional.
    return Stored(seconds / (_SECONDS_IN[unit] + 0 * seconds), unit)
