"""Turns the pages of codes that the executors hold into a DataFrame of labels."""

from collections.abc import Iterable, Iterator
from functools import partial

import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame, types
from pyspark.sql.pandas.types import to_arrow_type

from basketry.spark.run import Found
from basketry.spark.source import Source


def as_frame(found: Found, labels: pl.Series, source: Source) -> DataFrame:
    """The result, with the label of each code in the type that the source has."""
    schema = types.StructType()
    for name in found.columns:
        schema.add(name, _type_of(name, source.label_type))
    rows = found.pages().map(lambda page: (page,))
    pages = source.frame.sparkSession.createDataFrame(rows, "page binary")
    known = labels.to_arrow().cast(to_arrow_type(source.label_type))
    return pages.mapInArrow(partial(_labelled, known), schema)


def _type_of(column: str, label_type: types.DataType) -> types.DataType:
    if column in ("items", "antecedent", "consequent"):
        return types.ArrayType(label_type)
    return types.LongType() if column.endswith(("count", "total")) else types.DoubleType()


def _labelled(labels: pa.Array, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    def label(column: pa.Array) -> pa.Array:
        if not pa.types.is_large_list(column.type):
            return column
        return pa.ListArray.from_arrays(column.offsets.cast(pa.int32()), labels.take(column.values))

    for page in (page for batch in batches for page in batch["page"]):
        for codes in pa.ipc.open_stream(page.as_buffer()):
            yield pa.record_batch([label(column) for column in codes.columns], codes.schema.names)
