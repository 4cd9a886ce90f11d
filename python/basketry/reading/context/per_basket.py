"""Columns that describe a basket."""

from collections.abc import Mapping

import polars as pl

from basketry.errors import InputError
from basketry.reading.columns import integers_if_plain, trimmed
from basketry.reading.numbers import NumberReader
from basketry.reading.options import Options
from basketry.reading.tables import Table, with_last
from basketry.reading.times import TimeReader


class BasketColumns:
    """Gathers a value per basket from its rows. Of equal rows in a run, only one is held."""

    def __init__(self, sources: Mapping[str, str], table: Table, options: Options) -> None:
        """`sources` has the table's column for each of the context."""
        self._sources, self._table, self._options = sources, table, options
        self._runs: list[pl.DataFrame] = []

    def add(self, columns: Mapping[str, pl.Series], baskets: pl.Series) -> None:
        own = [columns[source] for source in self._sources.values()]
        for column in own:
            if column.dtype.is_nested() or column.dtype == pl.Object:
                raise InputError(
                    f"Column {column.name!r} holds {column.dtype} values, and describes no basket."
                )
        frame = with_last(own, baskets)
        starts = pl.any_horizontal(pl.all().ne_missing(pl.all().shift()))
        self._runs.append(frame.filter(frame.select(starts).to_series()))

    def finish(self, numbers: pl.Series, ids: pl.Series) -> pl.DataFrame:
        """A row for each of the baskets with these `numbers`, which ascend."""
        *columns, baskets = pl.concat(self._runs)
        cleaned = [
            self._cleaned(column.alias(source), name == "time").alias(name)
            for column, (name, source) in zip(columns, self._sources.items(), strict=True)
        ]
        runs = pl.DataFrame(cleaned)
        if not baskets.equals(numbers):
            runs = self._merged(runs, baskets, numbers, ids)
        return runs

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

    def _merged(
        self, runs: pl.DataFrame, baskets: pl.Series, numbers: pl.Series, ids: pl.Series
    ) -> pl.DataFrame:
        known = baskets.is_in(numbers.implode()).fill_null(False)
        runs, places = runs.filter(known), numbers.search_sorted(baskets.filter(known))
        merged = []
        for column in runs:
            cells = pl.DataFrame({"place": places, "value": column})
            value = pl.col("value")
            one = value.min() if column.name == "time" else value.first(ignore_nulls=True)
            chosen = cells.group_by("place").agg(one).sort("place")["value"]
            at = (chosen.gather(places) != column).index_of(True)
            if at is not None and column.name != "time":
                raise InputError(
                    f"Basket {ids[places[at]]!r} has two values of {self._sources[column.name]!r}, "
                    f"{chosen[places[at]]!r} and {column[at]!r}, so that column does not describe "
                    "a basket. If they are two baskets, add the column to basket=."
                )
            merged.append(chosen.alias(column.name))
        return pl.DataFrame(merged)
