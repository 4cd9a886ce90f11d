"""The flags that say how to read a file."""

import argparse
import os
import shlex
import stat
import sys
from pathlib import Path
from typing import Any, TextIO

import polars as pl

from basketry.baskets import Baskets
from basketry.cli.flags import as_words
from basketry.errors import InputError
from basketry.reading.infer.suggestions import Undecided
from basketry.reading.options import LAYOUTS
from basketry.reading.read import files_named, read, read_table

_COLUMNS: dict[str, Any] = {"metavar": "COLUMN", "nargs": "+", "action": "extend"}
_FLAGS: dict[str, dict[str, Any]] = {
    "basket": {**_COLUMNS, "help": "the column, or columns, that identify a basket"},
    "item": {"metavar": "COLUMN", "help": "the column of items"},
    "quantity": {"metavar": "COLUMN", "help": "drop the rows in which this is not above 0"},
    "layout": {"choices": LAYOUTS, "help": "default: found from the content"},
    "ignore": {**_COLUMNS, "help": "columns to leave out"},
    "encoding": {"metavar": "NAME", "help": "default: utf-8"},
    "separator": {"metavar": "CHARACTER", "help": "between cells; also 'tab' or 'space'"},
    "header": {"action": argparse.BooleanOptionalAction, "help": "the first row names the columns"},
    "skip_rows": {"type": int, "metavar": "N", "help": "lines to pass over first"},
    "sheet": {"metavar": "NAME", "help": "the sheet of a workbook"},
}


def add_source(parser: argparse.ArgumentParser, *names: str) -> None:
    """Add a file argument for each name, or one called `file`, and the flags for reading them."""
    for name in names or ("file",):
        parser.add_argument(name, metavar=name.upper(), help="the baskets; - is standard input")
    group = parser.add_argument_group("reading")
    for name, flag in _FLAGS.items():
        group.add_argument(f"--{name.replace('_', '-')}", **flag)


def _identity(file: Path | TextIO | None) -> tuple[int, int] | None:
    """What all names of a regular file have in common, or `None` for anything else."""
    try:
        status = os.stat(file if isinstance(file, Path) else file.fileno() if file else -1)
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def protect_inputs(args: argparse.Namespace, output: str | None) -> None:
    """Refuse an output that is one of the files read, however either is named."""
    written = _identity(sys.stdout if output in (None, "-") else Path(str(output)).expanduser())
    inputs = [("data", getattr(args, name, None)) for name in ("file", "first", "second")]
    inputs += [("taxonomy", path) for path in getattr(args, "taxonomy", None) or ()]
    for what, path in inputs:
        files = [sys.stdin] if path == "-" else files_named(path) if path else []
        if written and written in map(_identity, files):
            place = "standard output" if output in (None, "-") else output
            raise InputError(f"Saving to {place} would replace the {what}. Choose another name.")


def load(args: argparse.Namespace, name: str = "file") -> Baskets:
    """Read the file given as the argument `name`."""
    path = getattr(args, name)
    options = {it: getattr(args, it) for it in _FLAGS if getattr(args, it) is not None}
    try:
        return read(sys.stdin.buffer if path == "-" else path, **options)
    except Undecided as error:
        files = [path] if name == "file" else ["..."]
        error.call_with(
            lambda keywords: f"{args.parser.prog} {shlex.join(files + as_words(keywords))}"
        )
        raise


def add_taxonomy(parser: argparse.ArgumentParser) -> None:
    """Add the flag, whose value is a list of paths or `None`."""
    parser.add_argument(
        "--taxonomy",
        action="append",
        metavar="FILE",
        help="A table with a header, of items and then ever coarser categories, to mine with.",
    )


def load_taxonomies(args: argparse.Namespace) -> list[pl.DataFrame]:
    """Read the files given with `--taxonomy`, in the encoding of the baskets' file."""
    return [
        read_table(path, encoding=getattr(args, "encoding", None) or "utf-8")
        for path in args.taxonomy
    ]
