"""Tables as one JSON object: the format, its version, the columns, and a row a line."""

import json
from pathlib import Path

import polars as pl

from basketry.errors import InputError
from basketry.saving.text_values import from_parsed, json_object, parsed_type
from basketry.saving.types import FORMAT, VERSION, check_version, named_type, type_name

_HEAD = pl.Schema(
    {
        "format": pl.String(),
        "version": pl.Int64(),
        "columns": pl.List(pl.Struct({"name": pl.String, "type": pl.String})),
    }
)


def write(table: pl.DataFrame, path: Path) -> None:
    columns = [{"name": name, "type": type_name(dtype)} for name, dtype in table.schema.items()]
    head = json.dumps({"format": FORMAT, "version": VERSION, "columns": columns})
    row = json_object({it.name: (pl.nth(at), it.dtype) for at, it in enumerate(table)})
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(f'{head[:-1]}, "rows": [')
        for at, part in enumerate(table.iter_slices(100_000)):
            file.write((",\n" if at else "\n") + part.select(row.str.join(",\n")).item())
        file.write("\n]}\n")


def read(path: Path) -> pl.DataFrame:
    head = pl.read_json(path, schema=_HEAD)
    kind, version, columns = head.row(0) if head.height else (None, None, None)
    check_version(kind, version)
    if not columns:
        raise InputError("it lists no columns.")
    row = pl.Struct({column["name"]: named_type(column["type"]) for column in columns})
    rows = pl.read_json(path, schema={"rows": pl.List(parsed_type(row))})["rows"]
    return rows.list.explode().to_frame().select(from_parsed(pl.first(), row).struct.unnest())
