"""Reads baskets from files."""

import os
from pathlib import Path

import polars as pl

from basketry.baskets import Baskets

__all__ = ["read"]


def read(
    path: str | os.PathLike[str],
    *,
    basket: str | None = None,
    item: str | None = None,
    quantity: str | None = None,
) -> Baskets:
    """Read baskets from Parquet, or from text with a basket of integers a line."""
    if Path(path).suffix == ".parquet":
        return Baskets(pl.read_parquet(Path(path)), basket=basket, item=item, quantity=quantity)
    lines = pl.read_csv(Path(path), has_header=False, infer_schema=False).to_series()
    return Baskets(lines.str.extract_all(r"\S+").cast(pl.List(pl.Int64)))
