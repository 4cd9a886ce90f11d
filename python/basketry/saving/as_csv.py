"""Tables as CSV. A header gives a column's type only where its cells would suggest another."""

from pathlib import Path
from typing import IO

import polars as pl

from basketry.saving.text_values import from_text, to_text
from basketry.saving.types import named_type, type_name

_MARK = "::"
# So many values of a column suggest its type.
_DECIDING = 1000
# What a spreadsheet would take for a formula, and what would be lost or mistaken for the guard.
_GUARDED = r"^(\s*[=+\-@]|[\t\r\n']|$)"
_SHAPES: list[tuple[str, pl.DataType]] = [
    (r"-?(0|[1-9][0-9]*)", pl.Int64()),
    (r"-?((0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?|inf)|NaN", pl.Float64()),
    (r"(?i)true|false", pl.Boolean()),
    (r'\[(".*")?\]', pl.List(pl.String)),
    (r"\[[-0-9, ]*\]", pl.List(pl.Int64)),
]


def write(table: pl.DataFrame, path: Path) -> None:
    with path.open("wb") as file:
        stream(table, file)


def stream(table: pl.DataFrame, file: IO[bytes]) -> None:
    cells = [_cells(at, dtype).alias(str(at)) for at, dtype in enumerate(table.dtypes)]
    header = pl.Series([_heading(column) for column in table]).str.replace(_GUARDED, "'$1")
    _write_all(file, pl.DataFrame(schema=header.to_list()).write_csv())
    # Python writes the text, so that a closed pipe or a full disk raises its usual error.
    for part in table.iter_slices(100_000):
        _write_all(file, part.select(cells).write_csv(include_header=False))


def _write_all(file: IO[bytes], text: str) -> None:
    """An unbuffered file, as standard output is under `python -u`, may take only a part."""
    rest = memoryview(text.encode())
    while rest:
        rest = rest[file.write(rest) :]


def _heading(column: pl.Series) -> str:
    name, dtype = column.name, column.dtype
    # Only a JSON string within a type's name can hold the mark.
    marked = name + _MARK + type_name(dtype).replace(_MARK, r":\u003a")
    first = column.drop_nulls().head(_DECIDING).to_frame().select(_cells(0, dtype)).to_series()
    return name if _MARK not in name and _suggested(name, first) == dtype else marked


def read(path: Path) -> pl.DataFrame:
    columns = []
    with path.open("rb") as file:
        # Polars would leave the quotes in a header doubled.
        texts = pl.read_csv(file, has_header=False, infer_schema=False)
    for headed in texts:
        heading, cells = headed[0] or "", headed[1:]
        name, marked, kind = heading.removeprefix("'").rpartition(_MARK)
        name, dtype = (name, named_type(kind)) if marked else (kind, _suggested(kind, cells))
        column = pl.DataFrame({"cell": cells.str.strip_prefix("'")})
        columns.append(column.select(from_text(pl.col("cell"), dtype)).to_series().alias(name))
    return pl.DataFrame(columns)


def _cells(at: int, dtype: pl.DataType) -> pl.Expr:
    text = to_text(pl.nth(at), dtype)
    is_text = dtype in (pl.String, pl.Categorical, pl.Enum)
    return text.str.replace(_GUARDED, "'$1") if is_text else text


def _suggested(name: str, cells: pl.Series) -> pl.DataType:
    """The type of a column whose header gives none."""
    cells = cells.drop_nulls().head(_DECIDING)
    if not cells.is_empty():
        fits = (dtype for shape, dtype in _SHAPES if cells.str.contains(f"^(?:{shape})$").all())
        return next(fits, pl.String())
    if name in ("items", "antecedent", "consequent"):
        return pl.List(pl.String)
    return pl.Int64() if name.endswith(("count", "total")) else pl.Float64()
