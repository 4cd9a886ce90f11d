"""The flags that say how to read a file."""

import argparse
import os
import shlex
import stat
import sys
from pathlib import Path
from typing import TextIO

import polars as pl

from basketry.baskets import Baskets
from basketry.cli.flags import add_options, keywords
from basketry.errors import BasketryWarning, InputError, Suggestion, warn
from basketry.reading.files import files_named
from basketry.reading.infer.suggestions import Undecided
from basketry.reading.lists import KEYLESS
from basketry.reading.options import Options
from basketry.reading.read import read, read_file, read_table


def add_source(parser: argparse.ArgumentParser, *names: str) -> None:
    """Add a file argument for each name, or one called `file`, and the flags for reading them."""
    for name in names or ("file",):
        parser.add_argument(name, metavar=name.upper(), help="the baskets; - is standard input")
    add_options(parser.add_argument_group("reading"), [read])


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
    return load_with_hints(args, name)[0]


def load_with_hints(args: argparse.Namespace, name: str = "file") -> tuple[Baskets, dict[str, str]]:
    """The same, with the options that its unused columns seem made for."""
    path, options = getattr(args, name), keywords(args, read)
    try:
        source = sys.stdin.buffer if path == "-" else path
        baskets, table = read_file(source, Options() | options, count_returns=True)
    except Undecided as error:
        files = [getattr(args, it) for it in ("file", "first", "second") if hasattr(args, it)]
        error.call = (f"{args.parser.prog} {shlex.join(files)} ", "")
        error.given = {option: getattr(args, option) for option in options}
        raise
    if keyless := table.dropped[KEYLESS]:
        warn(f"{path}: rows without a basket id were dropped: {keyless:,}.")
    if table.returns:
        problem = f"{path}: {table.returns:,} rows look like returns, and count as purchases."
        warn(
            BasketryWarning(
                problem, [Suggestion({"quantity": table.likely["quantity"]}, "leaves them out")]
            )
        )
    return baskets, table.likely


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
