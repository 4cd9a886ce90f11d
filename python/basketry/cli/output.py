"""Prints and saves results."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from pathlib import Path

import polars as pl
from tabulate import tabulate

from basketry.cli.negation import with_nots
from basketry.errors import InputError
from basketry.saving import as_csv, as_parquet
from basketry.saving.results import format_of, write

SHOWN = 20
_WIDEST = 200
_ROW = "__row__"


def _destination(text: str) -> str:
    """Checked when the flags are parsed, so that no search is run in vain."""
    if text != "-":
        try:
            format_of(text)
        except InputError as error:
            raise argparse.ArgumentTypeError(str(error)) from None
        if not Path(text).expanduser().parent.is_dir():
            raise argparse.ArgumentTypeError(f"there is no folder {Path(text).parent}")
    return text


def add_output(parser: argparse.ArgumentParser) -> None:
    """Add the flags that say where results go."""
    parser.add_argument(
        "-o",
        "--output",
        type=_destination,
        metavar="FILE",
        help="save all rows as .parquet, .csv, .xlsx or .json; - writes CSV to standard output",
    )


def note(message: str) -> None:
    """Tell the user something that is not part of the result."""
    print(message, file=sys.stderr)


def aside(args: argparse.Namespace) -> AbstractContextManager[object]:
    """A block whose printing goes to standard error when standard output is kept for CSV."""
    return redirect_stdout(sys.stderr) if args.output == "-" else nullcontext()


def _shown(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:#.4g}"
        case list():
            return ", ".join(
                f"{{{_shown(it)}}}" if isinstance(it, list) else _shown(it) for it in value
            )
        case dict():
            return f"({_shown(list(value.values()))})"
    # A label must not break the table's lines, or send commands to the terminal.
    return "".join(it if it.isprintable() else repr(it)[1:-1] for it in str(value))


def _cell(value: object) -> str:
    text = _shown(value)
    return text if len(text) <= _WIDEST else f"{text[: _WIDEST - 3]}..."


def print_table(table: pl.DataFrame) -> None:
    """Print all rows of a small table."""
    rows = [list(map(_cell, row)) for row in table.iter_rows()]
    sides = ["right" if dtype.is_numeric() else "left" for dtype in table.dtypes]
    names = list(map(_cell, table.columns))
    print(tabulate(rows, names, "github", disable_numparse=True, colalign=sides if rows else None))


def _best(table: pl.LazyFrame, best_by: Sequence[str | pl.Expr], groups: int) -> pl.DataFrame:
    """The rows to show, shared out among the groups of the first columns. Ties keep their order."""
    columns = table.collect_schema()
    keys = [by for by in best_by if not isinstance(by, str) or by in columns]
    if not (keys or groups):
        return table.head(SHOWN).collect()
    table, keys = table.with_row_index(_ROW), [*keys, -pl.col(_ROW).cast(pl.Int64)]
    if not groups:
        best = table.top_k(SHOWN, by=keys)
        return best.sort(keys, descending=True, nulls_last=True).drop(_ROW).collect()
    group = columns.names()[:groups]
    ranked = table.sort(keys, descending=True, nulls_last=True)
    ranked = ranked.with_columns(pl.int_range(pl.len()).over(group).alias(_ROW))
    return ranked.sort(_ROW, *group).head(SHOWN).sort(*group, _ROW).drop(_ROW).collect()


def save(table: pl.DataFrame, args: argparse.Namespace) -> None:
    """Write a table to where `-o` says, if anywhere."""
    if args.output == "-":
        sys.stdout.flush()
        as_csv.stream(table, sys.stdout.buffer)
    elif args.output:
        write(table, args.output)


def emit(
    table: pl.DataFrame | pl.LazyFrame,
    args: argparse.Namespace,
    what: str,
    best_by: Sequence[str | pl.Expr] = (),
) -> None:
    """Save a table of `what` as `-o` says, and show its best rows.

    They are the first by descending `best_by`, or else in its own order. A lazy table that is
    saved as Parquet is never held in memory.
    """
    output = args.output
    if isinstance(table, pl.LazyFrame) and output not in (None, "-") and _is_parquet(output):
        write(table, output)
        with Path(output).expanduser().open("rb") as file:
            saved = pl.scan_parquet(file)
            rows, best = saved.select(pl.len()).collect().item(), _best(saved, best_by, 0)
    else:
        table = table.collect() if isinstance(table, pl.LazyFrame) else table
        save(table, args)
        if output == "-":
            return
        rows, best = table.height, _best(table.lazy(), best_by, len(getattr(args, "group_by", ())))
    print_table(with_nots(best, getattr(args, "negation", "not_all")))
    cut = f"; the {'best' if best_by else 'first'} {SHOWN} are shown" if rows > SHOWN else ""
    kept = f"; saved to {output}" if output else cut and " (-o FILE saves all)"
    print(f"{rows:,} {what}{cut}{kept}")


def _is_parquet(path: str) -> bool:
    return format_of(path) is as_parquet
