"""Turns baskets, long tables and lists into sequences, with the readers of baskets."""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import replace
from itertools import chain
from typing import Any, TypeAlias

import polars as pl

from basketry.baskets import Baskets, as_coded
from basketry.coded import CodedBaskets
from basketry.errors import InputError
from basketry.reading.columns import as_items, is_text
from basketry.reading.encode import warn_of_odd_labels
from basketry.reading.infer.suggestions import Undecided
from basketry.reading.lists import MISSING, from_iterable, from_lists
from basketry.reading.options import Options
from basketry.reading.times import TimeReader
from basketry.run.job import Job
from basketry.sequences.coded import UNPLACED, CodedSequences, in_order
from basketry.sequences.times import Duration

# The options of `Baskets` that were given. `customer` names the column of sequences.
Given: TypeAlias = dict[str, Any]

_HOW = "Name the columns with sequence=, time= and item=."


def encode(data: Any, given: Given, every: Duration | None, job: Job) -> CodedSequences:
    """Encode `data`, with the options of `Sequences`."""
    if isinstance(data, Baskets | CodedBaskets):
        if given:
            raise InputError(
                "These are Baskets already. Give customer=, time= and the other options where they "
                "are read."
            )
        return _of_baskets(as_coded(data, job), every, job)
    if isinstance(data, pl.DataFrame) and data.width == 1 and not given:
        data = data.to_series()
    columns = _column_names(data)
    if columns is None and not given:
        return _of_lists(data, every, job)
    if not given.keys() & {"customer", "time"} and {"sequence", "time"} <= set(columns or ()):
        named = [name for name in ("item", "items") if name in (columns or ())]
        items = {"item": named[0]} if named else {}
        given = {"customer": "sequence", "time": "time"} | items | given
    if not given.keys() & {"customer", "time"}:
        raise InputError(f"Sequences need to know whose each row is, and when. {_HOW}")
    return _of_plain_frame(data, given, every, job) or of_table(
        lambda options: as_coded(data, job, Options.of(options)), given, every, job
    )


def _column_names(data: Any) -> list[Any] | None:
    """Those of a table, or `None` for anything else."""
    if isinstance(data, pl.LazyFrame):
        return data.collect_schema().names()
    if isinstance(data, Mapping):
        return list(data)
    names = getattr(data, "column_names", getattr(data, "columns", None))
    return None if names is None else list(names)


def of_table(
    read: Callable[[Given], CodedBaskets], given: Given, every: Duration | None, job: Job
) -> CodedSequences:
    """The sequences in a table or file, which `read` gives as baskets for any options."""
    named = given.keys() & {"customer", "time"}
    if named == {"customer"}:
        raise InputError(
            "Name the column of times with time=. If the rows are in order, a column "
            "of their numbers will do."
        )
    if named == {"time"}:
        raise InputError("Name the column that says whose each row is with sequence=.")
    keys = (given["customer"], given["time"]) if named and "basket" not in given else None
    if keys and keys[0] == keys[1]:
        raise InputError("sequence= and time= must name different columns.")
    others = {name: value for name, value in given.items() if name not in named}
    try:
        baskets = read(given if keys is None else others | {"basket": keys})
    except Undecided:
        if "item" in given and named:
            raise
        raise InputError(
            "Name the column of items with item=."
            if named
            else f"The content does not decide how to read this table. {_HOW}"
        ) from None
    if keys is None:
        return _of_baskets(baskets, every, job)
    ids, times = baskets.ids.struct.unnest()
    dropped = {
        UNPLACED if reason == "missing basket id" else reason: rows
        for reason, rows in baskets.dropped.items()
    }
    source = baskets.source.replace(
        f"basket: {ids.name} + {times.name}", f"sequence: {ids.name}, time: {times.name}"
    )
    baskets = replace(baskets, source=source, dropped=dropped)
    return in_order(baskets, ids, TimeReader(given.get("time_format"))(times), job, every=every)


def _of_plain_frame(
    data: Any, given: Given, every: Duration | None, job: Job
) -> CodedSequences | None:
    """If no row of a Polars frame is to be dropped, each can be a basket. That spares finding the
    rows that share one, since the core merges baskets of one time anyway."""
    names = [given.get(name) for name in ("customer", "time", "item")]
    if not (
        isinstance(data, pl.DataFrame) and len(given) == 3 == len(set(names) & set(data.columns))
    ):
        return None
    ids, times, items = (data.get_column(str(name)) for name in names)
    if items.is_empty() or not (items.dtype.is_integer() or is_text(items.dtype)):
        return None
    baskets = _singly(items, job)
    if baskets.dropped[MISSING]:
        return None
    warn_of_odd_labels(baskets)
    source = f"a table (long, sequence: {ids.name}, time: {times.name}, item: {items.name})"
    return in_order(replace(baskets, source=source), ids, TimeReader()(times), job, every=every)


def _singly(items: pl.Series, job: Job) -> CodedBaskets:
    """A basket for each item."""
    if items.is_empty():
        return from_lists(pl.Series([], dtype=pl.List(items.dtype)), job)
    return from_lists(as_items(items).reshape((-1, 1)), job)


def _of_baskets(baskets: CodedBaskets, every: Duration | None, job: Job) -> CodedSequences:
    if missing := [name for name in ("customer", "time") if name not in baskets.context]:
        raise InputError(
            f"Sequences need baskets that know their {' and '.join(missing)}. Read them with "
            f"{' and '.join(f'{name}=' for name in missing)}."
        )
    return in_order(baskets, baskets.context["customer"], baskets.context["time"], job, every=every)


def _of_lists(data: Any, every: Duration | None, job: Job) -> CodedSequences:
    """Each list is a sequence of items or of baskets, whose times are their positions."""
    if isinstance(data, pl.Series) and isinstance(data.dtype, pl.List | pl.Array):
        data = data.arr.to_list() if isinstance(data.dtype, pl.Array) else data
        lengths, steps = data.list.len().fill_null(0), data.drop_nulls().explode()
        baskets = from_lists(steps, job) if steps.dtype.is_nested() else _singly(steps, job)
    else:
        rows = [list(_ordered(row, "A sequence")) for row in _ordered(data, "The data")]
        lengths = pl.Series(map(len, rows), dtype=pl.Int64)
        baskets = from_iterable(
            [step if _is_collection(step) else (step,) for step in chain(*rows)], job
        )
    warn_of_odd_labels(baskets)
    places = pl.DataFrame({"time": lengths}).select(time=pl.int_ranges("time")).with_row_index()
    ids, times = places.cast({"index": pl.Int64}).explode("time")
    return in_order(baskets, ids, times, job, every=every, at_least=len(lengths))


def _is_collection(value: object) -> bool:
    return not isinstance(value, str | int | bytes) and isinstance(value, Iterable)


def _ordered(value: Any, what: str) -> Iterable[Any]:
    if isinstance(value, Set | Mapping) or not _is_collection(value):
        raise InputError(
            f"{what} must be a list, not {value!r:.60}. Pass a list for each sequence, of its "
            "items or of its baskets. For a file, call read_sequences(path)."
        )
    return value  # type: ignore[no-any-return]
