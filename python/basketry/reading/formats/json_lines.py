"""JSON Lines, where a line is a list of items or a row of a table, and JSON arrays of the same."""

import io
import re

import polars as pl

from basketry.reading.formats.text import Text, lines_of
from basketry.reading.tables import FrameTable, Table


def table(text: Text) -> Table:
    """The values as a table. Those that are lists make up its one column, `items`."""
    pieces = (piece for _, piece in text.pieces())
    if re.match(r"\s*\[\s*[\[{]", text.first):
        document = io.BytesIO(f'{{"items":{"".join(pieces)}}}'.encode())
        values = pl.read_json(document, infer_schema_length=None)["items"].explode()
    else:
        lines = pl.concat(lines_of(piece, 0)["text"] for piece in pieces)
        lines = lines.filter(lines.str.contains(r"\S"))
        values = lines.str.json_decode(infer_schema_length=None).alias("items")
    return FrameTable(values.struct.unnest() if values.dtype == pl.Struct else values.to_frame())
