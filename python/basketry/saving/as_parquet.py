"""Tables as Parquet, which keeps every type by itself."""

from pathlib import Path

import polars as pl

from basketry.saving.types import FORMAT, VERSION, check_version


def write(table: pl.DataFrame | pl.LazyFrame, path: Path) -> None:
    table.lazy().sink_parquet(path, metadata={FORMAT: str(VERSION)})


def read(path: Path) -> pl.DataFrame:
    with path.open("rb") as file:
        check_version(FORMAT, pl.read_parquet_metadata(file).get(FORMAT, VERSION))
    return pl.read_parquet(path, glob=False, hive_partitioning=False)
