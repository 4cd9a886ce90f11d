"""Sequences as the package works on them. `Sequences` is their public face."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from basketry import _core
from basketry.coded import CodedBaskets
from basketry.errors import InputError
from basketry.items import ItemCoding
from basketry.reading.columns import as_key, from_key
from basketry.reading.lists import REPEATED
from basketry.run.job import Job
from basketry.sequences.times import Duration, period_starts

UNPLACED = "missing customer or time"


@dataclass(frozen=True, eq=False, kw_only=True)
class CodedSequences(CodedBaskets):
    """Baskets in order. The frame of miners counts their sequences where it would count baskets."""

    ordered: _core.sequences.Ordered
    # The Polars types of the sequences' ids and of the times.
    id_type: Any
    time_type: Any

    def __len__(self) -> int:
        return len(self.ordered)

    @cached_property
    def items(self) -> ItemCoding:
        return ItemCoding(*pl.DataFrame(self.ordered.items()))

    def to_frame(self, job: Job) -> pl.DataFrame:
        ids, times, items = pl.DataFrame(self.ordered.rows(job))
        return pl.DataFrame([from_key(ids, self.id_type), times.cast(self.time_type), items])

    def sequence_sizes(self) -> pl.DataFrame:
        """Each `sequence` and its `size` in items."""
        ids, sizes = pl.DataFrame(self.ordered.sizes())
        return pl.DataFrame([from_key(ids, self.id_type), sizes])


def in_order(
    baskets: CodedBaskets,
    ids: pl.Series,
    times: pl.Series,
    job: Job,
    *,
    every: Duration | None = None,
    at_least: int = 0,
) -> CodedSequences:
    """Put each basket in the sequence with its id, at its time.

    Args:
        times: Integers, dates or datetimes.
        at_least: The number of sequences, if some have no basket.
    """
    keys, dropped = as_key(ids), dict(baskets.dropped)
    if keys.dtype == pl.String:
        keys = keys.set(keys == "", None)
    if keys.has_nulls() or times.has_nulls():
        placed = keys.is_not_null() & times.is_not_null()
        dropped[UNPLACED] = dropped.get(UNPLACED, 0) + int(baskets.sizes().filter(~placed).sum())
        baskets, keys, times = (
            baskets.take(placed.arg_true(), job),
            keys.filter(placed),
            times.filter(placed),
        )
    if times.dtype.is_integer():
        given, times = times, times.cast(pl.Int64, strict=False)
        if times.has_nulls():
            raise InputError(
                f"Column {times.name!r} holds {given.filter(times.is_null())[0]}, which is "
                "too large for a time."
            )
    times = times if every is None else period_starts(times, every)
    places = pl.DataFrame({"id": keys, "time": times.to_physical().cast(pl.Int64)})
    ordered = _core.sequences.Ordered(baskets.core, places.rechunk(), at_least, job)
    dropped[REPEATED] = dropped.get(REPEATED, 0) + baskets.core.n_cells - ordered.n_cells
    return CodedSequences(
        baskets.core,
        baskets.source,
        dropped=dropped,
        ordered=ordered,
        id_type=ids.dtype,
        time_type=times.dtype,
    )
