"""Tables as one JSON object: the format, its version, the columns, and a row a line."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import polars as pl

from basketry.errors import InputError
from basketry.saving.text_values import from_parsed, json_object, parsed_type
from basketry.saving.types import FORMAT, VERSION, check_version, named_type, type_name

_BEFORE_ROWS, _AFTER_ROWS = ', "rows": [', "]}"
_BATCH_BYTES = 1 << 23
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
        file.write(head[:-1] + _BEFORE_ROWS)
        for at, part in enumerate(table.iter_slices(100_000)):
            file.write((",\n" if at else "\n") + part.select(row.str.join(",\n")).item())
        file.write(f"\n{_AFTER_ROWS}\n")


def read(path: Path) -> pl.DataFrame:
    with path.open("rb") as file:
        first = file.readline().rstrip()
        if first.endswith(_BEFORE_ROWS.encode()):
            row = _row_type(first + _AFTER_ROWS.encode())
            batches = _batches(file, parsed_type(row))
        else:
            # Another program has laid it out anew, so its lines say nothing.
            row = _row_type(whole := path.read_bytes())
            rows = pl.read_json(whole, schema={"rows": pl.List(parsed_type(row))})["rows"]
            batches = iter([rows.list.explode().struct.unnest()])
        types = row.to_schema()
        cells = [
            from_parsed(pl.nth(at), dtype).alias(name)
            for at, (name, dtype) in enumerate(types.items())
        ]
        return pl.concat([pl.DataFrame(schema=types), *(rows.select(cells) for rows in batches)])


def _row_type(source: bytes) -> pl.Struct:
    head = pl.read_json(source, schema=_HEAD)
    kind, version, columns = head.row(0) if head.height else (None, None, None)
    check_version(kind, version)
    if not columns:
        raise InputError("it lists no columns.")
    return pl.Struct({column["name"]: named_type(column["type"]) for column in columns})


def _batches(file: IO[bytes], row: Any) -> Iterator[pl.DataFrame]:
    """The remaining lines as rows. Parsing takes about ten times the memory of the text."""
    ended = False
    while lines := file.readlines(_BATCH_BYTES):
        if not (text := b"".join(lines).rstrip()):
            continue
        before, _, last = text.rpartition(b"\n")
        ended = last.strip() == _AFTER_ROWS.encode()
        if rows := (before if ended else text.removesuffix(b",")).strip():
            yield pl.read_json(b"[%b]" % rows, schema=row.to_schema())
    if not ended:
        raise EOFError("its end is missing")
