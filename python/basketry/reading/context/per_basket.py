"""Columns that describe a basket."""

from collections.abc import Mapping

import polars as pl

from basketry.errors import InputError
from basketry.reading.columns import integers_if_plain, trimmed
from basketry.reading.numbers import NumberReader
from basketry.reading.options import Options
from basketry.reading.tables import Table, with_last
from basketry.reading.times import TimeReader

_NARROW = (pl.Int8, pl.Int16, pl.Int32, pl.UInt8, pl.UInt16, pl.UInt32)


def _joined(runs: pl.DataFrame) -> pl.DataFrame:
    """The runs without those that only go on with the one before, as where a batch ended."""
    baskets = runs[:, -1]
    again = (baskets[1:] == baskets[:-1]).arg_true() + 1
    pairs = zip(runs[again], runs[again - 1], strict=True)
    equal = pl.select(pl.all_horizontal(this.eq_missing(last) for this, last in pairs)).to_series()
    return runs.filter(pl.repeat(True, runs.height, eager=True).scatter(again.filter(equal), False))


class BasketColumns:
    """Gathers a value per basket from its rows. Of equal rows in a run, only one is held."""

    def __init__(self, sources: Mapping[str, str], table: Table, options: Options) -> None:
        """`sources` has the table's column for each of the context."""
        self._sources, self._table, self._options = sources, table, options
        self._runs: list[pl.DataFrame] = []

    def comparable(self, columns: Mapping[str, pl.Series]) -> pl.DataFrame:
        """Its columns as text or in 64 bits, so that the core can find their runs."""
        own = {}
        for name, source in self._sources.items():
            column = columns[source]
            if column.dtype.is_nested() or column.dtype == pl.Object:
                raise InputError(
                    f"Column {source!r} holds {column.dtype} values, and describes no basket."
                )
            column = column.to_physical()
            wide = pl.Float64 if column.dtype.is_float() else pl.Int64
            is_narrow = column.dtype in (pl.Null, pl.Boolean, pl.Float32, *_NARROW)
            own[name] = column.cast(wide) if is_narrow else column
        return pl.DataFrame(own)

    def add(self, columns: Mapping[str, pl.Series], starts: pl.Series, baskets: pl.Series) -> None:
        """Take the rows at which runs start, and their baskets."""
        own = [columns[source].gather(starts) for source in self._sources.values()]
        self._runs.append(with_last(own, baskets))

    def finish(self, numbers: pl.Series, ids: pl.Series) -> pl.DataFrame:
        """A row for each of the baskets with these `numbers`, which ascend."""
        *columns, baskets = _joined(pl.concat(self._runs, rechunk=True))
        cleaned = [
            self._cleaned(column.alias(source), name == "time").alias(name)
            for column, (name, source) in zip(columns, self._sources.items(), strict=True)
        ]
        if baskets.equals(numbers):
            return pl.DataFrame(cleaned)
        if len(numbers) <= (baskets.max() or 0):  # type: ignore[operator]
            # Some baskets were dropped, so the numbers of the others are not their places.
            known = baskets.is_in(numbers.implode())
            cleaned = [column.filter(known) for column in cleaned]
            baskets = numbers.search_sorted(baskets.filter(known))
        return pl.DataFrame(self._merged(column, baskets, ids) for column in cleaned)

    def _cleaned(self, column: pl.Series, is_time: bool) -> pl.Series:
        if is_time:
            return TimeReader(self._options.time_format)(column)
        if column.dtype.is_float():
            return column.fill_nan(None)
        column = trimmed(column) if self._table.name else column
        return self._typed(column) if self._table.untyped else column

    def _typed(self, text: pl.Series) -> pl.Series:
        """Text as numbers, if all of it is plainly so and no two values merge."""
        column = integers_if_plain(text)
        if column.dtype != pl.String or not text.str.contains(r"^-?(0|[1-9]\d*)([.,]\d+)?$").all():
            return column
        numbers = NumberReader(self._options.decimal).if_clear(text)
        return numbers if numbers.n_unique() == text.n_unique() else text

    def _merged(self, column: pl.Series, places: pl.Series, ids: pl.Series) -> pl.Series:
        """Each basket's one value, or its earliest time, from the runs at these places."""
        filled = column.is_not_null().arg_true().reverse()
        firsts = pl.repeat(None, len(ids), dtype=filled.dtype, eager=True)
        chosen = column.gather(firsts.scatter(places.gather(filled), filled))
        differs = (chosen.gather(places) != column).fill_null(False)
        if not differs.any():
            return chosen
        if column.name == "time":
            times = pl.DataFrame({"place": places, "time": column})
            earlier = times.filter(column < chosen.gather(places)).group_by("place").min()
            return chosen.scatter(earlier["place"], earlier["time"]) if earlier.height else chosen
        at = differs.arg_max() or 0
        raise InputError(
            f"Basket {ids[places[at]]!r} has two values of {self._sources[column.name]!r}, "
            f"{chosen[places[at]]!r} and {column[at]!r}, so that column does not describe a "
            "basket. If they are two baskets, add the column to basket=."
        )
