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
from basketry.cli.flags import add_options, as_words, keywords
from basketry.errors import InputError
from basketry.reading.infer.suggestions import Undecided
from basketry.reading.read import files_named, read, read_table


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
    path = getattr(args, name)
    options = keywords(args, read)
    try:
        return read(sys.stdin.buffer if path == "-" else path, **options)
    except Undecided as error:
        files = [path] if name == "file" else ["..."]
        error.call_with(lambda chosen: f"{args.parser.prog} {shlex.join(files + as_words(chosen))}")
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
