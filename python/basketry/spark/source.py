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
_TEXT = types.StringType | types.CharType | types.VarcharType


def task_job(threads: int | None) -> Job:
    """How to call the core inside a task: by default, on the cores that Spark gave it."""
    task = TaskContext.get()
    return Job(threads or (1 if task is None else max(1, int(task.cpus()))))


def to_bytes(frame: pl.DataFrame) -> bytes:
    file = io.BytesIO()
    frame.write_ipc_stream(file, compression="lz4")
    return file.getvalue()


def from_bytes(data: bytes | bytearray) -> pl.DataFrame:
    # Spark gives binary cells as bytearrays before 4.1, and later on request.
    return pl.read_ipc_stream(bytes(data))


@dataclass(frozen=True)
class Source:
    """A DataFrame with a row per basket, and their arrays in its one column."""

    frame: DataFrame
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
        _check_frame(data)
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
        if names:
            keys = [_field(data, "basket", name) for name in names]
            return cls(_by_basket(data, keys, cells, is_array), label_type)
        return cls(data.select(cells.alias("items")), label_type)

    @property
    def cores(self) -> int:
        return self.frame.sparkSession.sparkContext.defaultParallelism

    def chunks(self, threads: int | None) -> "RDD[Row]":
        """The baskets in chunks."""
        return self.frame.mapInArrow(partial(as_chunks, threads), _CHUNK).rdd


def _check_frame(data: object) -> None:
    # The module of Spark Connect cannot be imported without gRPC.
    is_remote = type(data).__module__.startswith("pyspark.sql.connect")
    if is_remote or (isinstance(data, DataFrame) and data.isStreaming):
        raise InputError(
            "basketry.spark takes neither a stream nor a DataFrame of Spark Connect. Pass a "
            "static DataFrame of a session that has a SparkContext."
        )
    if not isinstance(data, DataFrame):
        raise InputError(
            f"basketry.spark takes a Spark DataFrame, not {type(data).__name__}. For data on "
            "this machine, call the function of the same name in basketry."
        )


def _by_basket(
    data: DataFrame, keys: list[types.StructField], cells: Column, is_array: bool
) -> DataFrame:
    """The items of each basket. Spark groups them, so that ids of any type, collation or time zone
    are equal when they are to Spark."""
    names = [f"key{at}" for at in range(len(keys))]
    columns = [_column(key).alias(name) for key, name in zip(keys, names, strict=True)]
    rows = data.select(*columns, cells.alias("items"))
    needed = names if is_array else [*names, "items"]
    # As on one machine, a row is dropped if one of these is null, NaN or empty.
    rows = rows.dropna(subset=needed)
    for name in needed:
        if isinstance(rows.schema[name].dataType, _TEXT):
            rows = rows.filter(functions.length(name) > 0)
    items = functions.collect_list("items")
    items = functions.flatten(items) if is_array else items
    return rows.groupBy(*names).agg(items.alias("items")).select("items")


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
    if (collation := getattr(cell, "collation", None)) not in (None, "UTF8_BINARY"):
        raise InputError(
            f"The column {items.name!r} has the collation {collation}, under which an item has "
            "several spellings. Bring them to one, as with functions.lower, and cast the items to "
            "string."
        )
    if isinstance(cell, _TEXT | types.NullType):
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
        raise InputError(f"{error}. Repair the text, as with make_valid_utf8 in Spark 4.") from None
    return pl.DataFrame(batch)


def as_chunks(threads: int | None, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Encode the batches of a partition."""
    job, batches = task_job(threads), iter(batches)
    for first in batches:
        rest = islice(batches, _CHUNK_BATCHES)
        core = encode(_Partition(first, rest), job, Options(layout="lists")).core
        items, packed = to_bytes(pl.DataFrame(core.items())), _core.shards.pack(core, job)
        yield pa.record_batch({"baskets": [len(core)], "items": [items], "packed": [packed]})
