"""The money of each row, as whole numbers that add up exactly."""

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import polars as pl

from basketry import _core
from basketry.errors import InputError
from basketry.reading.columns import as_items, is_text, trimmed
from basketry.reading.numbers import NumberReader
from basketry.run.job import Job

_MOST_UNITS = 2**62


class RowValues:
    """Multiplies some columns, and perhaps a price per item, over the batches of a table."""

    def __init__(
        self, factors: list[str], prices: Mapping[Any, Any] | None, decimal: str | None
    ) -> None:
        self._factors, self._prices, self._read = factors, prices, NumberReader(decimal)
        self._job = Job()
        self._batches: list[list[pl.Series]] = []

    def add(
        self,
        columns: Mapping[str, pl.Series],
        rows: pl.Series | None,
        items: pl.Series,
        used: pl.Series,
        place: Callable[[int], str],
        job: Job,
    ) -> None:
        """Take the `rows` of a batch, or all. Only those that are `used` need a value."""
        self._job = job
        factors = [
            columns[name] if rows is None else columns[name].filter(rows) for name in self._factors
        ]
        if self._prices is not None:
            factors.append(self._looked_up(items, used))
        if not used.all():
            factors = [pl.select(pl.when(used).then(column)).to_series() for column in factors]
        factors = [
            self._read.if_clear(it.cast(pl.Int8) if it.dtype == pl.Boolean else it)
            for it in factors
        ]
        for column in factors:
            faulty = (
                ~column.is_finite().fill_null(False)
                if column.dtype.is_float()
                else column.is_null()
            )
            if (at := (faulty & used).index_of(True)) is not None:
                raise InputError(
                    f"Column {column.name!r} has no finite number for {place(at)}. Fill it in, or "
                    "leave such rows out with where=."
                )
        self._batches.append([it.fill_null("0" if is_text(it.dtype) else 0) for it in factors])

    def _looked_up(self, items: pl.Series, used: pl.Series) -> pl.Series:
        assert self._prices is not None
        listed = pl.Series([str(item).strip() for item in self._prices], dtype=pl.String)
        prices = pl.Series([str(price) for price in self._prices.values()], dtype=pl.String)
        prices = NumberReader(".")(prices.alias("price"))
        labels = trimmed(as_items(items).cast(pl.String))
        found = labels.replace_strict(listed, prices, default=None, return_dtype=prices.dtype)
        if (at := (found.is_null() & used).index_of(True)) is not None:
            raise InputError(
                f"price= has no price for {items[at]!r}. Add one, or leave it out with where=."
            )
        return found.alias("price")

    def finish(self) -> tuple[pl.Series, int | None]:
        """Each row's value in units of 10^-decimals, and the decimals: `None` for integer input."""
        columns = [
            pl.concat(
                [self._read(part).to_frame("factor") for part in parts], how="vertical_relaxed"
            )["factor"]
            for parts in zip(*self._batches, strict=True)
        ]
        if any(column.has_nulls() for column in columns):
            raise InputError(
                f"A row has no number in {' or '.join(map(repr, self._factors))}. Fill it in."
            )
        # A lazy query goes through the rows in batches, and copies no column.
        factors = pl.LazyFrame({str(at): column for at, column in enumerate(columns)})
        money = reduce(operator.mul, (pl.nth(at).cast(pl.Float64) for at in range(len(columns))))
        magnitude = factors.select(money.abs().sum()).collect().item()
        _check_magnitude(magnitude, 0)
        if all(column.dtype.is_integer() for column in columns):
            whole, *others = (
                column.cast(pl.Int64, strict=False).fill_null(0) for column in columns
            )
            return whole * others[0] if others else whole, None
        units, decimals = _core.encode.whole_units(
            factors.select(money).collect().rechunk(), self._job
        )
        _check_magnitude(magnitude, decimals)
        return pl.DataFrame(units).to_series(), decimals


def _check_magnitude(magnitude: float, decimals: int) -> None:
    if magnitude * 10**decimals >= _MOST_UNITS * (1 - 1e-9):
        raise InputError(
            f"The values add up to {magnitude:.3g} with {decimals} decimals, so their sums could "
            f"overflow; the limit is {_MOST_UNITS / 10**decimals:.3g}. Round them, or give them in "
            "a larger unit."
        )
