"""Columns of money and quantities, with any marks for decimals and thousands."""

import polars as pl

from basketry.errors import InputError, Suggestion
from basketry.reading.columns import BLANK, is_text

MARKS = (".", ",")

# Spaces, apostrophes between thousands, and currencies.
_ORNAMENT = r"[\s'’]|(?:[A-Z]{1,2})?\p{Sc}|^[A-Z]{3}\b|\b[A-Z]{3}$"  # noqa: RUF001
_NEGATIVE = r"^[-−](.*)$|^(.*)-$|^\((.*)\)$"  # noqa: RUF001
# Thousands come in threes, or in India in twos before the last three.
_NUMBER = (
    r"^[-+]?(?:(?:[1-9]\d{{0,2}}(?:{t}\d\d\d?)*{t}\d{{3}}|\d+)(?:{d}\d*)?|{d}\d+)(?:[eE][-+]?\d+)?$"
)


def _read(text: pl.Series, mark: str) -> pl.Series:
    """Cleaned text as floats with this decimal mark, and null where it is no such number."""
    other = "," if mark == "." else "."
    fits = text.str.contains(_NUMBER.format(d=f"[{mark}]", t=f"[{other}]"))
    plain = text.str.replace_all(other, "", literal=True).str.replace(mark, ".", literal=True)
    return pl.select(pl.when(fits).then(plain.cast(pl.Float64, strict=False))).to_series()


class NumberReader:
    """Reads the columns of one table, in parts. They share a decimal mark, which any may show."""

    def __init__(self, decimal: str | None = None) -> None:
        self._mark = decimal

    def __call__(self, column: pl.Series) -> pl.Series:
        """A part as integers or floats. Blanks are null.

        Examples:
            >>> NumberReader()(pl.Series("price", ["1.234,50 €", "(2)", "n/a"])).to_list()
            [1234.5, -2.0, None]
        """
        if not is_text((numbers := self.if_clear(column)).dtype):
            return numbers
        example = column.filter(column.cast(pl.String).str.contains("[.,]"))[0]
        raise InputError(
            f"Column {column.name!r} holds {example!r}, whose mark may stand before decimals or "
            "between thousands. Name the decimal mark with decimal=.",
            [Suggestion({"decimal": mark}, f"reads 1{mark}5 as one and a half") for mark in MARKS],
        )

    def if_clear(self, column: pl.Series) -> pl.Series:
        """The same, but a part stays text while its decimal mark is unknown."""
        if column.dtype.is_integer() or column.dtype == pl.Null:
            return column.cast(pl.Int64, strict=False) if column.dtype == pl.Null else column
        if column.dtype.is_numeric():
            # Going through text makes a 32-bit 19.99 the same as any other.
            short = column.dtype == pl.Float32
            return (column.cast(pl.String) if short else column).cast(pl.Float64).fill_nan(None)
        if not is_text(column.dtype):
            raise InputError(f"Column {column.name!r} holds {column.dtype} values, not numbers.")
        text = column.cast(pl.String)
        if (whole := text.cast(pl.Int64, strict=False)).null_count() == text.null_count():
            return whole
        distinct = text.drop_nulls().unique(maintain_order=True)
        distinct = distinct.filter(~distinct.str.strip_chars().str.to_lowercase().is_in(BLANK))
        if (numbers := self._parsed(distinct)) is None:
            return text
        return text.replace_strict(distinct, numbers, default=None, return_dtype=numbers.dtype)

    def _parsed(self, given: pl.Series) -> pl.Series | None:
        text = (
            given.str.strip_chars().str.replace_all(_ORNAMENT, "").str.replace(_NEGATIVE, "-$1$2$3")
        )
        if not (whole := text.cast(pl.Int64, strict=False)).has_nulls():
            return whole
        readings = {mark: _read(text, mark) for mark in ([self._mark] if self._mark else MARKS)}
        mark = min(readings, key=lambda mark: readings[mark].null_count())
        numbers = readings[mark]
        if (at := numbers.is_null().index_of(True)) is not None:
            raise InputError(
                f"Column {given.name!r} holds {given[at]!r:.60}, which is no number with {mark!r} "
                "as its decimal mark. Correct it, or leave its row out with where=."
            )
        others = [other for other in readings.values() if not other.has_nulls()]
        if len(others) == 1:
            self._mark = mark
        elif not others[0].equals(others[1]):
            return None
        is_whole = not text.str.contains(f"[{mark}eE]").any()
        return numbers.cast(pl.Int64) if is_whole and (numbers.abs() < 2**53).all() else numbers
