"""Tables as Parquet, which keeps every type by itself."""

import io
from pathlib import Path
from typing import Any

import polars as pl

from basketry.saving.types import FORMAT, VERSION, check_version


class _Output(io.BufferedWriter):
    """A file that remembers why writing failed, which Polars reports only as text."""

    error: OSError | None = None

    def write(self, content: Any, /) -> int:
        try:
            written = super().write(content)
            self.flush()
        except OSError as error:
            self.error = error
            raise
        return written


def write(table: pl.DataFrame | pl.LazyFrame, path: Path) -> None:
    with _Output(io.FileIO(path, "w")) as file:
        try:
            table.lazy().sink_parquet(file, metadata={FORMAT: str(VERSION)})
        except (OSError, pl.exceptions.PolarsError):
            if file.error is None:
                raise
    if file.error is not None:
        raise file.error


def read(path: Path) -> pl.DataFrame:
    with path.open("rb") as file:
        check_version(FORMAT, pl.read_parquet_metadata(file).get(FORMAT, VERSION))
        file.seek(0)
        return pl.read_parquet(file)
