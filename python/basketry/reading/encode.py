"""Encodes data in any layout.

Lists and matrices go straight to the core. All else becomes a `Table`, for which `decide` makes a
plan that `build` carries out batch by batch.
"""

import os
import sys
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import polars as pl

from basketry import _core
from basketry.coded import CodedBaskets
from basketry.errors import BasketryWarning, InputError, Suggestion, warn
from basketry.reading.audit import Audit
from basketry.reading.build import build
from basketry.reading.columns import without
from basketry.reading.infer import names
from basketry.reading.infer.candidates import as_layout
from basketry.reading.infer.layout import decide
from basketry.reading.infer.suggestions import Undecided
from basketry.reading.lists import MISSING, REPEATED, from_iterable, from_lists
from basketry.reading.options import Options
from basketry.reading.tables import FrameTable, LazyTable, Table
from basketry.reading.where import FilteredTable
from basketry.run.job import Job

NO_OPTIONS: Options = Options()


def encode(data: Any, job: Job, options: Options = NO_OPTIONS) -> CodedBaskets:
    """Encode `data`, with the options of `Baskets`."""
    try:
        found = _encoded_or_table(data, job, options)
        if isinstance(found, CodedBaskets):
            return _selected(_without_nulls(found, options, job), options, job)
        return encode_or_ask(
            lambda _, is_trial: _first_rows(found, options) if is_trial else found, options, job
        )
    except Undecided as error:
        error.given = options.given
        raise


def encode_or_ask(
    table_of: Callable[[Options, bool], Table], options: Options, job: Job
) -> CodedBaskets:
    """Encode a table, or raise `Undecided` with options that work on its first rows."""

    def attempt(options: Options, is_trial: bool) -> CodedBaskets:
        source = table = table_of(options, is_trial)
        options = table.settle(options)
        table.clean(options.null_values, ())
        if options.where is not None:
            table = FilteredTable(table, options.where, options)
        plan = decide(table, options)
        source.clean(options.null_values, plan.keys if options.fill_down else ())
        baskets = build(table, plan, options, job)
        source.likely, source.returns = table.likely, table.returns
        if options.audit is not False:
            Audit(baskets, table, plan, options, job).run()
        return _selected(baskets, options, job)

    try:
        return attempt(options, False)
    except Undecided as error:
        error.try_out(lambda changes: attempt(options | changes, True))
        raise


def _first_rows(table: Table, options: Options) -> Table:
    ignored = [names.resolve(name, table.columns) for name in options.ignore]
    head = table.head([name for name in table.columns if name not in ignored])
    return FrameTable(head.with_columns(pl.lit(None).alias(name) for name in ignored))


def _without_nulls(baskets: CodedBaskets, options: Options, job: Job) -> CodedBaskets:
    if not options.null_values:
        return baskets
    kept = baskets.without(
        without(baskets.items.labels, options.null_values).is_null().arg_true().to_list(), job
    )
    lost = baskets.dropped.get(MISSING, 0) + baskets.core.n_cells - kept.core.n_cells
    return replace(kept, dropped=kept.dropped | {MISSING: lost})


def _selected(baskets: CodedBaskets, options: Options, job: Job) -> CodedBaskets:
    """The baskets that `skip_last` and `max_basket_size` leave."""
    if skipped := min(options.skip_last or 0, len(baskets)):
        kept = baskets.take(pl.int_range(len(baskets) - skipped, eager=True), job)
        baskets = replace(kept, dropped=kept.dropped | {"last row": skipped})
    if (most := options.max_basket_size) is None or not (over := baskets.sizes() > most).any():
        return baskets
    kept = baskets.take((~over).arg_true(), job)
    lost = {f"basket of over {most} items": baskets.core.n_cells - kept.core.n_cells}
    return replace(kept, dropped=kept.dropped | lost)


def _encoded_or_table(data: Any, job: Job, options: Options) -> CodedBaskets | Table:
    if options.only_lists:
        if isinstance(data, pl.Series) and isinstance(data.dtype, pl.List | pl.Array):
            return from_lists(data, job)
        if isinstance(data, list | tuple):
            return from_iterable(data, job)
    if _is(data, "numpy", "ndarray") or _is(data, "scipy.sparse", "sparray", "spmatrix"):
        from basketry.reading.formats import matrices

        if (contents := matrices.encode(data, options, job)) is not None:
            return contents
        data = matrices.as_frame(data)
    return _as_table(data, options) or from_iterable(data, job)


def warn_of_odd_labels(contents: CodedBaskets) -> None:
    """Name the labels that may be one item, typed in two ways, or a null turned into text."""
    labels = contents.items.labels
    for null in ("nan", "NaN", "None", "<NA>") if labels.dtype == pl.String else ():
        # Labels are in order, and a query would take longer than mining a few baskets.
        at = bisect_left(labels, null)
        if (
            at < len(labels)
            and labels[at] == null
            and (
                contents.dropped.get(REPEATED)
                or contents.items.counts[at] == contents.items.counts.max()
            )
        ):
            way = Suggestion({"null_values": [null]}, "leaves it out")
            warn(
                BasketryWarning(
                    f"The item {null!r} may be empty cells that were turned into text.", [way]
                )
            )
    if twins := _core.encode.case_twins(contents.core):
        named = "; ".join(f"{first!r} and {second!r}" for first, second in twins[:5])
        more = f"; and {len(twins) - 5:,} more" if len(twins) > 5 else ""
        warn(f"Some labels differ only in letter case, and stay distinct items: {named}{more}.")


def _is(data: object, module: str, *classes: str) -> bool:
    """`isinstance` for a library that need not be installed, or imported."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(data, tuple(getattr(loaded, it) for it in classes))


def _as_table(data: Any, options: Options) -> Table | None:
    """The data as a table, or `None` if it is an iterable of baskets."""
    if isinstance(data, Table):
        return data
    if isinstance(data, pl.LazyFrame):
        return LazyTable(data)
    if _is(data, "pandas", "DataFrame", "Series"):
        from basketry.reading.formats.pandas import PandasTable

        return PandasTable(data, options)
    if isinstance(data, pl.DataFrame):
        return FrameTable(data)
    if (
        hasattr(data, "__arrow_c_stream__")
        and not isinstance(data, pl.Series)
        and find_spec("pyarrow")
    ):
        from basketry.reading.formats.arrow import ArrowTable

        return ArrowTable(data)
    if hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__"):
        column = data if isinstance(data, pl.Series) else pl.Series(data)
        if column.dtype == pl.Struct:
            return FrameTable(column.struct.unnest())
        return FrameTable(column.to_frame(column.name or "items"))
    if isinstance(data, str | bytes | os.PathLike):
        raise InputError(f"{data!r:.80} is not a list of baskets. For a file, call read(path).")
    if not isinstance(data, Iterable):
        raise InputError(
            f"Cannot read baskets from {type(data).__name__}. Pass lists of items, or a frame."
        )
    if isinstance(data, Mapping) and options.only_lists:
        return _of_mapping(data, options)
    return None if options.only_lists else FrameTable(_as_frame(data))


def _of_mapping(data: Mapping[Any, Any], options: Options) -> Table:
    """Baskets by their ids, unless they could as well be the columns of a table."""
    lengths = {len(it) if isinstance(it, list | tuple) else None for it in data.values()}
    named = all(isinstance(key, str) for key in data)
    if options.layout is None and named and len(lengths) == 1 and None not in lengths:
        raise Undecided(
            "The dict may hold baskets by their ids, or the columns of a table. For a table, "
            "pass polars.DataFrame(data).",
            [as_layout("lists")],
        )
    column, missing = _core.encode.to_list_column(data.values())
    table = FrameTable(pl.DataFrame(column))
    table.ids = _as_frame({"basket": list(data)}).to_series()
    table.dropped["missing item"] += missing
    return table


def _as_frame(data: Any) -> pl.DataFrame:
    """A dict of columns, or an iterable of rows, as a frame."""
    try:
        if isinstance(data, Mapping):
            return pl.DataFrame(data)
        return pl.DataFrame(list(data), orient="row", infer_schema_length=None)
    except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"The data is not a table with one type per column: {reason}") from error
