"""Reads a Spark DataFrame into chunks of encoded baskets, on the executors."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Self

import polars as pl
import pyarrow as pa
from pyspark import RDD, TaskContext
from pyspark.sql import Column, DataFrame, Row, functions, types
from pyspark.sql.classic.dataframe import DataFrame as ClassicDataFrame

from basketry import _core
from basketry.errors import InputError
from basketry.reading.encode import encode
from basketry.reading.options import Options
from basketry.reading.tables import Batch, Table, counted
from basketry.run.checks import choice
from basketry.run.job import Job

# A chunk is a row of this schema: its number of baskets, its `item` and `count` table, and its
# baskets as packed row numbers of that table.
_CHUNK = "baskets long, items binary, packed binary"
# Spark's batches have 10,000 rows by default.
_CHUNK_BATCHES = 100


def task_job(threads: int | None) -> Job:
    """How to call the core inside a task: by default, on the cores that Spark gave it."""
    task = TaskContext.get()
    return Job(threads or (1 if task is None else max(1, int(task.cpus()))))


def to_bytes(frame: pl.DataFrame) -> bytes:
    file = io.BytesIO()
    frame.write_ipc_stream(file, compression="lz4")
    return file.getvalue()


def from_bytes(data: bytes) -> pl.DataFrame:
    return pl.read_ipc_stream(data)


@dataclass(frozen=True)
class Source:
    """The columns of a DataFrame that hold baskets, under names of our own."""

    frame: DataFrame
    options: Options
    label_type: types.DataType

    @classmethod
    def of(
        cls,
        data: DataFrame,
        basket: str | Sequence[str] | None,
        item: str | None,
        quantity: str | None,
        layout: str | None,
    ) -> Self:
        """Check the options against the schema. This runs no job."""
        if not isinstance(data, DataFrame):
            raise InputError(
                f"basketry.spark takes a Spark DataFrame, not {type(data).__name__}. For data on "
                "this machine, call the function of the same name in basketry."
            )
        if not isinstance(data, ClassicDataFrame) or data.isStreaming:
            raise InputError(
                "basketry.spark takes neither a stream nor a DataFrame of Spark Connect. Pass a "
                "static DataFrame of a session that has a SparkContext."
            )
        items = _only_array(data) if item is None else _field(data, "item", item)
        is_array = isinstance(items.dataType, types.ArrayType)
        actual = "lists" if is_array else "long"
        if layout is not None and choice("layout", layout, ("lists", "long")) != actual:
            raise InputError(
                f"The column {items.name!r} is of type {items.dataType.simpleString()}, which "
                f'suits layout="{actual}". To make arrays of joined text, use functions.split.'
            )
        names = [basket] if isinstance(basket, str) else list(basket or ())
        if not is_array and not names:
            raise InputError(
                f"The column {items.name!r} has one item a row. Say which of {data.columns} "
                "identifies its basket: basket=..."
            )
        if quantity is not None:
            data = data.filter(_bought(_field(data, "quantity", quantity), is_array))
        label_type = _label_type(items)
        cells = _column(items).cast(types.ArrayType(label_type) if is_array else label_type)
        keys = {f"key{n}": _column(_field(data, "basket", name)) for n, name in enumerate(names)}
        columns = (column.alias(name) for name, column in (keys | {"item": cells}).items())
        return cls(data.select(*columns), Options(tuple(keys), "item", layout=actual), label_type)

    def chunks(self, threads: int | None) -> "RDD[Row]":
        """The baskets in chunks. No basket spans two."""
        frame, keys = self.frame, self.options.basket
        if keys:
            frame = frame.dropna(subset=keys).repartition(*keys)
        return frame.mapInArrow(partial(_chunks, self.options, threads), _CHUNK).rdd


def _field(data: DataFrame, option: str, name: str) -> types.StructField:
    exact = [field for field in data.schema if field.name == name]
    found = exact or [field for field in data.schema if field.name.casefold() == name.casefold()]
    if len(found) != 1:
        raise InputError(f"{option}={name!r} must name one of the columns {data.columns}.")
    return found[0]


def _column(field: types.StructField) -> Column:
    """Unquoted, a dot in the name would select from a struct."""
    return functions.col("`" + field.name.replace("`", "``") + "`")


def _only_array(data: DataFrame) -> types.StructField:
    arrays = [field for field in data.schema if isinstance(field.dataType, types.ArrayType)]
    if len(arrays) != 1:
        raise InputError(
            f"Say which of the columns {data.columns} hold the baskets: item=... for a column of "
            "arrays, or basket=..., item=... for a row per basket and item."
        )
    return arrays[0]


def _label_type(items: types.StructField) -> types.DataType:
    cell = getattr(items.dataType, "elementType", items.dataType)
    if isinstance(cell, types.IntegralType):
        return cell
    if isinstance(cell, types.StringType | types.CharType | types.VarcharType | types.NullType):
        return types.StringType()
    raise InputError(
        f"The column {items.name!r} holds items of type {cell.simpleString()}. Cast them to "
        "strings or integers."
    )


def _bought(quantity: types.StructField, is_array: bool) -> Column:
    if is_array:
        raise InputError("quantity= needs a row per basket and item, not a column of arrays.")
    if not isinstance(quantity.dataType, types.NumericType):
        raise InputError(
            f"The column {quantity.name!r} is of type {quantity.dataType.simpleString()}. Cast "
            "the quantities to numbers."
        )
    return (_column(quantity) > 0) & ~functions.isnan(_column(quantity))


class _Partition(Table):
    """Arrow batches, which are encoded as they arrive."""

    def __init__(self, first: pa.RecordBatch, rest: Iterable[pa.RecordBatch]) -> None:
        super().__init__(first.schema.names)
        self._batches = chain([first], rest)

    def _read(self, columns: Sequence[str]) -> Iterator[Batch]:
        return counted(_validated(batch).select(columns) for batch in self._batches)


def _validated(batch: pa.RecordBatch) -> pl.DataFrame:
    """Spark's strings can hold any bytes."""
    try:
        batch.validate(full=True)
    except pa.ArrowInvalid as error:
        raise InputError(f"{error}. Repair the text with functions.make_valid_utf8.") from None
    return pl.DataFrame(batch)


def _chunks(
    options: Options, threads: int | None, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    job, batches = task_job(threads), iter(batches)
    for first in batches:
        # The rows that share a key can be anywhere in the partition.
        rest = batches if options.basket else islice(batches, _CHUNK_BATCHES)
        core = encode(_Partition(first, rest), job, options).core
        items, packed = to_bytes(pl.DataFrame(core.items())), _core.shards.pack(core, job)
        yield pa.record_batch({"baskets": [len(core)], "items": [items], "packed": [packed]})
