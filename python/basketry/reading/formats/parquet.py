"""Parquet files, and the columns that the names of their folders give."""

import os
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from basketry.errors import InputError
from basketry.reading.columns import integers_if_plain

MARK = b"PAR1"
_PATH = "basketry: the path of the file"


def is_parquet(file: Path) -> bool:
    if file.exists() and not file.is_file():
        return False
    with file.open("rb") as opened:
        return opened.read(4) == MARK


def scan(files: list[Path], roots: list[Path]) -> pl.LazyFrame:
    """The files as one table. A folder `name=value` below the `roots` adds a column."""
    files = list(dict.fromkeys(file.absolute() for file in files))
    root = Path(os.path.commonpath([it.absolute() for it in roots]))
    for folder in {root, *(it for file in files for it in file.parents if root in it.parents)}:
        if (folder / "_delta_log").is_dir():
            raise InputError(
                "this is a Delta table, whose files also hold rows since deleted. Call "
                "Baskets(pl.scan_delta(path))."
            )
    paths = [file.as_posix() for file in files]
    frame = pl.scan_parquet(paths, glob=False, hive_partitioning=False)
    folders = [
        dict(it.split("=", 1) for it in file.relative_to(root).parts[:-1] if "=" in it)
        for file in files
    ]
    known = frame.collect_schema().names()
    columns = [
        _column(name, folders)
        for name in {it: None for own in folders for it in own}
        if name not in known
    ]
    if not columns:
        return frame
    frame = pl.scan_parquet(paths, glob=False, hive_partitioning=False, include_file_paths=_PATH)
    return frame.with_columns(
        pl.col(_PATH).replace_strict(paths, it).alias(it.name) for it in columns
    ).drop(_PATH)


def _column(name: str, folders: list[dict[str, str]]) -> pl.Series:
    text = pl.Series(name, [unquote(own.get(name, "")) for own in folders])
    text = text.replace(["", "__HIVE_DEFAULT_PARTITION__"], None)
    days = text.str.to_date("%Y-%m-%d", strict=False)
    return days if days.null_count() == text.null_count() else integers_if_plain(text)
