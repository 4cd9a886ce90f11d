"""Encodes data in any layout."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import polars as pl

from basketry import _core
from basketry._job import Job
from basketry.errors import InputError


@dataclass(frozen=True)
class Contents:
    """What a `Baskets` holds."""

    core: _core.Encoded
    source: str
    ids: pl.Series | None = None
    dropped: dict[str, int] = field(default_factory=dict)


def encode(
    data: object,
    *,
    basket: str | Sequence[str] | None = None,
    item: str | None = None,
    quantity: str | None = None,
    layout: str | None = None,
    ignore: Iterable[str] = (),
    job: Job,
) -> Contents:
    """Encode `data`, with the options of `Baskets`."""
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if isinstance(data, pl.Series):
        return from_lists(data, job)
    if not isinstance(data, pl.DataFrame):
        if not isinstance(data, Iterable):
            raise InputError(f"Cannot read baskets from {type(data).__name__}.")
        column, missing = _core.encode.to_list_column(data)
        core, _, repeats = _core.encode.from_lists(pl.DataFrame(column), job)
        return Contents(core, "lists", None, {"missing item": missing, "repeated item": repeats})
    if isinstance(basket, str) and item is not None:
        return _from_long(data, basket, item, quantity, job)
    if data.width == 1:
        return from_lists(data.to_series(), job)
    raise InputError(f"Say which of {data.columns} hold the baskets: basket=..., item=...")


def from_lists(column: pl.Series, job: Job) -> Contents:
    """Encode a list column."""
    if column.dtype == pl.List(pl.Null) or column.dtype == pl.Null:
        column = column.cast(pl.List(pl.String))
    core, missing, repeats = _core.encode.from_lists(column.rechunk().to_frame(), job)
    return Contents(core, "lists", None, {"missing item": missing, "repeated item": repeats})


def _from_long(
    frame: pl.DataFrame, basket: str, item: str, quantity: str | None, job: Job
) -> Contents:
    bought = frame if quantity is None else frame.filter(pl.col(quantity) > 0)
    whole = bought.select(basket, item).drop_nulls()
    core, ids, repeats = _core.encode.from_long(whole.rechunk(), job)
    dropped = {
        "quantity <= 0": frame.height - bought.height,
        "missing item": bought.height - whole.height,
        "repeated item": repeats,
    }
    return Contents(core, "long", pl.DataFrame(ids).to_series(), dropped)
