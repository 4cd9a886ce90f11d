"""Columns of times: integers, dates and datetimes, or text as people write them."""

import polars as pl

from basketry.errors import InputError, Suggestion
from basketry.reading.columns import BLANK, is_text

_PARTS = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?(?<day>.*?)"
    r"(?:[T,\s]+(?<clock>\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[ap]m)?)"
    r"\s*(?<zone>Z|UTC|[-+]\d\d(?::?\d\d)?)?)?$"
)
_ORDERS = ("%d {} %Y", "{} %d %Y", "%d {} %y", "{} %d %y", "%Y {} %d")
_DAYS = [
    *(order.format("%m").replace(" ", mark) for order in _ORDERS for mark in "/.-"),
    *(order.format("%B").replace(" ", mark) for order in _ORDERS for mark in " -/"),
    *("%B %d, %Y", "%d. %B %Y", "%Y%m%d"),
]
_CLOCKS = ("%H:%M:%S%.f", "%H:%M", "%I:%M:%S%p", "%I:%M%p")
_ZONED = "%Y-%m-%d %H:%M:%S%.f%#z"
# Day 0 of spreadsheets, in microseconds from 1970.
_SERIAL_START = -25_569 * 86_400 * 10**6


class TimeReader:
    """Reads a column, in one part or several. The first part of text settles the order of its days.

    Args:
        time_format: A format of Polars for the whole text or for its date, or `"excel"` for days
            counted as spreadsheets do.
    """

    def __init__(self, time_format: str | None = None) -> None:
        self._format = time_format

    def __call__(self, column: pl.Series) -> pl.Series:
        """The column as integers, dates or datetimes.

        Examples:
            >>> TimeReader()(pl.Series("t", ["13/02/2026 09:15", "1/3/2026"])).to_list()
            [datetime.datetime(2026, 2, 13, 9, 15), datetime.datetime(2026, 3, 1, 0, 0)]
        """
        dtype = column.dtype
        if dtype in (pl.Date, pl.Datetime) or (dtype.is_integer() and self._format is None):
            return column
        if not (is_text(dtype) or dtype.is_numeric() or dtype == pl.Null):
            raise InputError(
                f"Column {column.name!r} holds {dtype} values, and times are integers, dates or "
                "datetimes. Convert it to one of those."
            )
        text = (column.fill_nan(None) if dtype.is_float() else column).cast(pl.String)
        distinct = text.drop_nulls().unique(maintain_order=True)
        distinct = distinct.filter(~distinct.str.strip_chars().str.to_lowercase().is_in(BLANK))
        times = self._parsed(distinct.str.strip_chars().str.replace(r"^(\d+)\.0$", "$1"))
        return text.replace_strict(distinct, times, default=None, return_dtype=times.dtype)

    def _parsed(self, text: pl.Series) -> pl.Series:
        if self._format is None and not (whole := text.cast(pl.Int64, strict=False)).has_nulls():
            return whole
        if self._format == "excel":
            seconds = (text.str.replace(",", ".").cast(pl.Float64, strict=False) * 86_400).round()
            times = (seconds.cast(pl.Int64, strict=False) * 10**6 + _SERIAL_START).cast(pl.Datetime)
        elif (
            self._format and (found := self._by_format(text)) is not None and not found.has_nulls()
        ):
            times = found
        else:
            times = self._by_parts(text)
        if (at := times.is_null().index_of(True)) is not None:
            serial = text.str.contains(r"^\d{5}([.,]\d+)?$").all()
            raise InputError(
                f"Column {text.name!r} holds {text[at]!r:.60}, which is no time"
                + (f" of the format {self._format!r}." if self._format else ".")
                + ' Correct it, or pass time_format= with a format such as "%d/%m/%Y %H:%M".',
                [Suggestion({"time_format": "excel"}, "reads a spreadsheet's days")] * serial,
            )
        is_days = (
            times.dtype == pl.Datetime("us", None) and (times.dt.truncate("1d") == times).all()
        )
        return times.dt.date() if is_days else times

    def _by_format(self, text: pl.Series) -> pl.Series | None:
        try:
            return text.str.to_datetime(self._format, time_unit="us", strict=False)
        except pl.exceptions.PolarsError:
            return None

    def _by_parts(self, text: pl.Series) -> pl.Series:
        day, clock, zone = text.str.extract_groups(_PARTS).struct.unnest()
        clock = clock.fill_null("0:00").str.replace_all(" ", "").str.replace(",", ".")
        clocks = pl.coalesce(clock.str.to_time(it, strict=False) for it in _CLOCKS)
        times = pl.select(pl.lit(self._days(day.alias(text.name))).dt.combine(clocks)).to_series()
        if zone.null_count() == len(zone):
            return times
        zoned = times.dt.to_string("%Y-%m-%d %H:%M:%S%.f") + zone.str.replace("(?i)utc|z", "+00")
        return zoned.str.to_datetime(_ZONED, time_unit="us", strict=False)

    def _days(self, text: pl.Series) -> pl.Series:
        """Dates by the one format that fits all, or else by the one that fits most."""
        distinct = text.unique(maintain_order=True)
        formats = [self._format] if self._format else _DAYS
        readings = {it: _dates(distinct, it) for it in formats}
        best = min(readings, key=lambda it: readings[it].null_count())
        days = readings[best]
        others = [
            it for it in formats if not (readings[it].has_nulls() or readings[it].equals(days))
        ]
        if others:
            example = distinct.filter(days != readings[others[0]])[0]
            raise InputError(
                f"In column {text.name!r}, day and month could be swapped, as in {example!r}. Say "
                "which comes first with time_format=.",
                [
                    Suggestion(
                        {"time_format": it}, f"reads it as {_dates(pl.Series([example]), it)[0]}"
                    )
                    for it in (best, others[0])
                ],
            )
        if not days.has_nulls():
            self._format = best
        return text.replace_strict(distinct, days, return_dtype=pl.Date)


def _dates(text: pl.Series, day_format: str) -> pl.Series:
    try:
        days = text.str.to_date(day_format, strict=False)
    except pl.exceptions.PolarsError:
        days = pl.repeat(None, len(text), dtype=pl.Date, eager=True)
    # `%Y` would also take a year of two digits.
    return pl.select(pl.when(days.dt.year() >= 1000).then(days)).to_series()
