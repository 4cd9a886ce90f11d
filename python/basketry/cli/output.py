"""Prints and saves results."""

import argparse
import sys
from collections.abc import Sequence

import polars as pl

SHOWN = 20


def add_output(parser: argparse.ArgumentParser) -> None:
    """Add the flags that say where results go."""


def note(message: str) -> None:
    """Tell the user something that is not part of the result."""
    print(message, file=sys.stderr)


def print_table(table: pl.DataFrame) -> None:
    """Print all rows of a small table."""
    lists = pl.selectors.list().cast(pl.List(pl.String)).list.join(", ")
    with pl.Config(
        tbl_rows=-1,
        tbl_cols=-1,
        tbl_formatting="ASCII_MARKDOWN",
        tbl_hide_column_data_types=True,
        tbl_hide_dataframe_shape=True,
        fmt_str_lengths=200,
        tbl_width_chars=200,
    ):
        print(table.with_columns(lists))


def emit(
    table: pl.DataFrame, args: argparse.Namespace, what: str, best_by: Sequence[str | pl.Expr] = ()
) -> None:
    """Show the best rows of a table of `what`, by descending `best_by` or else in its own order."""
    best = table.top_k(SHOWN, by=best_by).sort(best_by, descending=True) if best_by else table
    print_table(best.head(SHOWN))
    print(f"{table.height:,} {what}")
