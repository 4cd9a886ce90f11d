"""Carries out a plan: turns each batch into keys and items, and hands them to the core."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from basketry import _core
from basketry.coded import CodedBaskets
from basketry.errors import InputError
from basketry.reading.columns import (
    amounts,
    as_item_lists,
    as_items,
    as_key,
    from_key,
    integers_if_plain,
    is_text,
    without,
)
from basketry.reading.context.bins import DEFAULT_BINS, binned
from basketry.reading.context.gather import Context
from basketry.reading.infer import names
from basketry.reading.infer.layout import Plan
from basketry.reading.joined import COUNT, Splitter
from basketry.reading.lists import KEYLESS, MISSING, REPEATED
from basketry.reading.numbers import NumberReader
from basketry.reading.options import Options
from basketry.reading.tables import Batch, Part, Table, pick, with_last
from basketry.run.job import Job

NEGATIVE = "negative quantity"


def build(table: Table, plan: Plan, options: Options, job: Job) -> CodedBaskets:
    """Read and encode a table. Memory follows the codes, and not the table."""
    builder, key_types = None, {}
    context = Context(table, plan.given, options)
    # The context's columns travel with the keys.
    carried = [
        name for name in dict.fromkeys([*plan.keys, *context.columns]) if name not in plan.cells
    ]
    parts = _PARTS[plan.layout](table, replace(plan, keys=carried), options, job)
    attributes, numeric = table.attributes, table.numeric
    if plan.layout == "categorical":
        attributes = [it.strip() if table.name else it for it in plan.cells]
        numeric = [
            it
            for it, name in zip(attributes, plan.cells, strict=True)
            if table.untyped or plan.head[name].dtype.is_numeric()
        ]
    for columns, cells, rows in parts:
        by_name = {plan.cells[0]: cells} | dict(zip(carried, columns, strict=True))
        keys, items = [part for name in plan.keys for part in _fields(by_name[name])], cells
        if rows is not None:
            keys, items = [key.filter(rows) for key in keys], cells.filter(rows)
        items = as_items(items) if plan.layout == "long" else items
        frame = with_last(map(as_key, keys), items).rechunk()
        if builder is None:
            builder = _core.encode.Builder(frame, trim=table.name is not None)
            key_types = {key.name: key.dtype for key in keys}
        builder.push(frame, job)
        context.add(builder, [by_name[name] for name in context.columns], keys, items, job, rows)
        table.rows_read += frame.height
    assert builder is not None
    labels = context.labels(
        builder, _labels(pl.DataFrame(builder.labels()).to_series(), table, plan, options)
    )
    # Numbers of a typed table were written out with points.
    options = options if table.untyped else options | {"decimal": "."}
    labels, in_bins = _in_bins(labels, builder, attributes, numeric, options)
    values, decimals = context.values()
    core, keys_found, kept, missing, repeats = builder.finish(labels.to_frame(), values, job)
    ids = table.ids if keys_found is None else _ids(pl.DataFrame(keys_found), key_types, table)
    dropped = table.dropped
    dropped[KEYLESS] += builder.keyless
    # In rows, empty cells are only padding.
    dropped[MISSING] += 0 if plan.layout == "rows" else missing
    dropped[REPEATED] += repeats
    dropped.update({f"column {name}": table.rows_read for name in plan.given.get("ignore", ())})
    source = _describe(table, plan, in_bins)
    baskets = CodedBaskets(
        core, source, ids, dict(dropped), decimals=decimals, attributes=tuple(attributes)
    )
    if not context.columns:
        return baskets
    numbers = (
        pl.int_range(len(core), dtype=pl.UInt32, eager=True)
        if kept is None
        else pl.DataFrame(kept).to_series()
    )
    return context.attach(baskets, numbers)


def _in_bins(
    labels: pl.Series,
    builder: _core.encode.Builder,
    attributes: Sequence[str],
    numeric: Sequence[str],
    options: Options,
) -> tuple[pl.Series, list[str]]:
    """The labels with bins for the `numeric` columns of a categorical table, and those binned."""
    asked = options.bins if isinstance(options.bins, Mapping) else {}
    asked = {names.resolve(name, attributes): cuts for name, cuts in asked.items()}
    default = options.bins if isinstance(options.bins, int) else DEFAULT_BINS
    columns, done = list(dict.fromkeys([*numeric, *asked])), []
    counts = pl.DataFrame(builder.counts()).to_series() if columns else pl.Series()
    for column in columns:
        read = NumberReader(options.decimal)
        if (found := binned(labels, counts, column, asked.get(column), default, read)) is not None:
            labels = found
            done.append(column)
    return labels, done


def _fields(key: pl.Series) -> list[pl.Series]:
    return key.struct.unnest().get_columns() if key.dtype == pl.Struct else [key]


def _labels(found: pl.Series, table: Table, plan: Plan, options: Options) -> pl.Series:
    labels = table.labels(plan.cells).gather(found) if plan.layout == "onehot" else found
    if table.name is not None and labels.dtype == pl.String:
        labels = labels.str.strip_chars().str.normalize("NFC")
    if options.strip_counts and labels.dtype == pl.String:
        labels = labels.str.replace(COUNT, "").str.strip_chars()
    labels = without(labels, [*options.null_values, *plan.padding])
    return table.rename(integers_if_plain(labels) if table.untyped else labels)


def _ids(keys: pl.DataFrame, types: dict[str, Any], table: Table) -> pl.Series:
    columns = [
        (integers_if_plain(key) if table.untyped else from_key(key, dtype)).alias(name)
        for key, (name, dtype) in zip(keys, types.items(), strict=True)
    ]
    return columns[0] if len(columns) == 1 else pl.DataFrame(columns).to_struct()


def _describe(table: Table, plan: Plan, in_bins: list[str]) -> str:
    parts = [plan.layout]
    if plan.keys:
        parts.append(f"basket: {' + '.join(plan.keys)}")
    if plan.layout == "long":
        parts.append(f"item: {plan.cells[0]}")
    if in_bins:
        parts.append(f"in bins: {' + '.join(in_bins)}")
    return f"{table.name or 'a table'} ({', '.join(parts)})"


def _long(table: Table, plan: Plan, options: Options, job: Job) -> Iterator[Part]:
    quantity = plan.given.get("quantity")
    columns = [*plan.keys, *plan.cells]
    unnamed = table.likely.get("quantity") if table.counts_returns else None
    for batch, rows in table.masked(
        list(dict.fromkeys([*columns, quantity or unnamed or columns[0]]))
    ):
        if unnamed and (is_text((found := batch.frame[unnamed]).dtype) or found.dtype.is_numeric()):
            is_return = (
                found.cast(pl.String).str.contains(r"^\s*[-(]\d|\d-$")
                if is_text(found.dtype)
                else found < 0
            )
            table.returns += int((is_return if rows is None else is_return & rows).sum())
        *keys, items = pick(batch.frame, columns).get_columns()
        yield Part(keys, items, _bought(batch, rows, quantity, table) if quantity else rows)


def _bought(batch: Batch, rows: pl.Series | None, quantity: str, table: Table) -> pl.Series:
    """Which of the `rows` have a quantity above 0."""
    column = batch.frame[quantity]
    found = amounts(
        column if rows is None else pl.select(pl.when(rows).then(column)).to_series(),
        lambda at: f"Column {quantity!r}, {batch.place(at)},",
        "Correct it, or name another column in quantity=.",
    )
    bought = found if found.dtype == pl.Boolean else found > 0
    table.dropped["quantity <= 0"] += int((~bought).sum())
    table.dropped["missing quantity"] += bought.null_count() - (
        0 if rows is None else int((~rows).sum())
    )
    return bought.fill_null(False)


def _lists(table: Table, plan: Plan, options: Options, job: Job) -> Iterator[Part]:
    # The core trims the cells of files.
    split = Splitter(options.item_separator, trim=table.name is None)
    for frame, _ in table.batches([*plan.keys, *plan.cells]):
        *keys, cells = frame.get_columns()
        if not isinstance(cells.dtype, pl.List | pl.Array):
            cells = split(cells.cast(pl.String)) if is_text(cells.dtype) else _singly(cells)
        table.dropped[MISSING] += cells.null_count()
        yield Part(keys, as_item_lists(cells))


def _singly(cells: pl.Series) -> pl.Series:
    return as_items(cells).to_frame().select(pl.concat_list(pl.first())).to_series()


def _rows(table: Table, plan: Plan, options: Options, job: Job) -> Iterator[Part]:
    return table.rows(plan.keys, plan.cells)


def _onehot(table: Table, plan: Plan, options: Options, job: Job) -> Iterator[Part]:
    """Items are the positions of their columns, until `_labels` names them."""
    if sparse := table.marked(plan.keys, plan.cells, job):
        yield sparse
        return
    for batch in table.batches([*plan.keys, *plan.cells]):
        columns = batch.frame.get_columns()
        keys, cells = columns[: len(plan.keys)], columns[len(plan.keys) :]
        table.last_row = (
            pick(batch.frame, plan.cells).tail(1) if batch.frame.height else table.last_row
        )
        by_type = defaultdict(list)
        for at, column in enumerate(cells):
            by_type[column.dtype].append(at)
        marks = pl.concat(
            _marks(batch, cells, alike, table, options.true_values) for alike in by_type.values()
        )
        lists = _core.encode.gather(marks.rechunk(), batch.frame.height, job)
        yield Part(keys, pl.DataFrame(lists).to_series())


def _marks(
    batch: Batch, cells: list[pl.Series], alike: list[int], table: Table, true_values: Sequence[str]
) -> pl.DataFrame:
    """The row and column of each purchase in the columns `alike`, which are read as one."""
    height = max(batch.frame.height, 1)
    found = amounts(
        pl.concat([cells[at] for at in alike], rechunk=True),
        lambda at: f"Column {cells[alike[at // height]].name!r}, {batch.place(at % height)},",
        "If the column is no item, name it in basket= or ignore=. If its values are items, pass "
        'layout="categorical".',
        true_values,
    )
    if found.dtype != pl.Boolean:
        table.dropped[NEGATIVE] += int((found < 0).sum())
        found = found > 0
    at = found.arg_true().cast(pl.UInt32)
    column = pl.Series(alike, dtype=pl.UInt32).gather(at // height)
    return pl.DataFrame({"row": at % height, "column": column})


def _categorical(table: Table, plan: Plan, options: Options, job: Job) -> Iterator[Part]:
    for frame, _ in table.batches([*plan.keys, *plan.cells]):
        items = [
            _attribute(pl.nth(at), column, table.name is not None)
            for at, column in enumerate(frame)
            if at >= len(plan.keys)
        ]
        yield Part(
            pick(frame, plan.keys).get_columns(), frame.select(pl.concat_list(items)).to_series()
        )


def _attribute(cell: pl.Expr, column: pl.Series, trim: bool) -> pl.Expr:
    dtype = column.dtype
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary, pl.Duration):
        raise InputError(f"Column {column.name!r} holds {dtype} values. Name it in ignore=.")
    text = cell.cast(pl.String)
    if dtype.is_float():
        text = cell.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    text = text.str.strip_chars() if trim else text
    name = column.name.strip() if trim else column.name
    return pl.when(text != "").then(pl.lit(f"{name}=") + text)


_PARTS = {
    "long": _long,
    "lists": _lists,
    "rows": _rows,
    "onehot": _onehot,
    "categorical": _categorical,
}
