"""Reads baskets from files, and saves results."""

import csv
import gzip
import os
from pathlib import Path

import polars as pl

from basketry.baskets import Baskets
from basketry.files.results import read_results, write

__all__ = ["read", "read_results", "write"]


def read(
    path: str | os.PathLike[str],
    *,
    basket: str | None = None,
    item: str | None = None,
    quantity: str | None = None,
) -> Baskets:
    """Read baskets from Parquet, from long CSV, or from text with a basket a line."""
    path = Path(path)
    if path.suffix == ".parquet":
        return Baskets(pl.read_parquet(path), basket=basket, item=item, quantity=quantity)
    if basket:
        return Baskets(pl.read_csv(path), basket=basket, item=item, quantity=quantity)
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
        if ".dat" in path.suffixes:
            return Baskets(list(map(int, line.split())) for line in lines)
        return Baskets(map(str.strip, row) for row in csv.reader(lines) if row)
