"""Saves result tables, and reads them back as they were."""

import os
from pathlib import Path
from types import ModuleType

import polars as pl

from basketry.errors import InputError
from basketry.file_errors import reading
from basketry.run.fork import refuse_broken_fork
from basketry.saving import as_csv, as_excel, as_json, as_parquet
from basketry.saving.replace import replacing

_FORMATS = {".parquet": as_parquet, ".csv": as_csv, ".xlsx": as_excel, ".json": as_json}


def format_of(path: str | os.PathLike[str]) -> ModuleType:
    """The module that writes and reads files with this ending."""
    if (found := _FORMATS.get(Path(path).suffix.lower())) is None:
        raise InputError(f"{path}: the name must end in one of {', '.join(_FORMATS)}.")
    return found


def write(table: pl.DataFrame | pl.LazyFrame, path: str | os.PathLike[str]) -> None:
    """Save a result table. If that fails, a file already at `path` stays as it was.

    Args:
        table: Any result. A lazy one is streamed to Parquet, and collected for the other formats.
        path: A name that ends in `.parquet`, `.csv`, `.xlsx` or `.json`.
    """
    if not isinstance(table, pl.DataFrame | pl.LazyFrame):
        raise TypeError(
            f"write takes a Polars frame and then a path, not {type(table).__name__}. "
            "To save baskets, pass baskets.to_frame()."
        )
    refuse_broken_fork()
    kind = format_of(path)
    if not table.collect_schema():
        raise InputError("The table has no columns, so there is nothing to save.")
    with replacing(path) as draft:
        if isinstance(table, pl.LazyFrame) and kind is not as_parquet:
            table = table.collect()
        kind.write(table, draft)


def read_results(path: str | os.PathLike[str]) -> pl.DataFrame:
    """Read a table that `write` saved, with the same values and types."""
    refuse_broken_fork()
    kind, file = format_of(path), Path(path).expanduser().absolute()
    file.open("rb").close()
    with reading(os.fspath(path)):
        table: pl.DataFrame = kind.read(file)
    return table
