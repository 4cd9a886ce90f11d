"""Finds a file's format, and hands it to the reader for that."""

import glob
import gzip
import io
import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias, Unpack

import polars as pl

from basketry.baskets import Baskets, as_coded
from basketry.errors import InputError
from basketry.file_errors import reading
from basketry.reading.columns import trimmed
from basketry.reading.formats import arff, delimited, excel, json_lines, spmf
from basketry.reading.formats.grid import Heading
from basketry.reading.formats.text import Text
from basketry.reading.infer.suggestions import Undecided, as_call
from basketry.reading.options import OPTIONS, Keywords, Options
from basketry.reading.tables import LazyTable, Table
from basketry.run.job import Job
from basketry.run.options import Option, checked, switch, text, whole_number

Source: TypeAlias = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | IO[bytes]

_PARQUET = b"PAR1"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_BINARY_ENDINGS = (".parquet", ".xlsx", ".xlsm", ".xlsb", ".ods")
_JSON_ENDINGS = (".jsonl", ".ndjson", ".json")


@checked(
    path=Option(
        "A file, or one opened in binary mode. For Parquet also a folder, a pattern such as "
        '`"sales/*.parquet"`, or a list of files.'
    ),
    encoding=text("The encoding of a text file.", "NAME"),
    separator=text(
        "The character between cells, or `tab` or `space`. By default it is found.", "CHARACTER"
    ),
    header=switch("Whether the first row names the columns. By default that is found."),
    skip_rows=whole_number("Lines to pass over first. A title above a header needs none.", least=0),
    sheet=text("The sheet of a workbook, if several hold tables.", "NAME"),
    **OPTIONS,
)
def read(
    path: Source,
    *,
    encoding: str = "utf-8",
    separator: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
    sheet: str | None = None,
    **keywords: Unpack[Keywords],
) -> Baskets:
    """Read baskets from CSV, TSV, Parquet, Excel, JSON Lines, FIMI, SPMF or ARFF, gzipped or not.

    The options from `basket` on are those of `Baskets`. Where the content does not decide how to
    read it, the error shows the first rows and the calls that would work.

    Examples:
        >>> read(io.BytesIO(b"tea,jam\\ntea\\n")).items.rows()
        [('tea', 2, 1.0), ('jam', 1, 0.5)]
    """
    job, options = Job(), Options.of(keywords)
    heading = Heading(header, skip_rows, options)
    given = {
        "separator": separator,
        "header": header,
        "skip_rows": skip_rows or None,
        "sheet": sheet,
    }
    given["encoding"] = None if encoding == "utf-8" else encoding
    given = {option: value for option, value in given.items() if value is not None}
    try:
        with _opened_table(path, encoding, separator, sheet, heading) as table:
            return Baskets(
                as_coded(
                    table,
                    job,
                    Options(max_basket_size=options.max_basket_size) if table.settled else options,
                )
            )
    except Undecided as error:
        error.choices = [(meaning, given | chosen) for meaning, chosen in error.choices]
        shown = (
            json.dumps(_name(path), ensure_ascii=False)
            if isinstance(path, str | os.PathLike)
            else "path"
        )
        error.call_with(lambda chosen: as_call(f"read({shown}", chosen))
        raise


def read_table(
    path: Source, *, encoding: str = "utf-8", separator: str | None = None
) -> pl.DataFrame:
    """Read a file whose first row names its columns. Text is trimmed, and null if it is empty."""
    with _opened_table(path, encoding, separator, None, Heading(True, 0, Options())) as table:
        frame = pl.concat(batch.frame for batch in table.batches(table.columns))
    return pl.DataFrame(map(trimmed, frame))


@contextmanager
def _opened_table(
    path: Source, encoding: str, separator: str | None, sheet: str | None, heading: Heading
) -> Iterator[Table]:
    """The table in a file. Errors in the block name that file."""
    name = _name(path)
    with reading(name), _opened(path) as source:
        if isinstance(source, list):
            table: Table = LazyTable(pl.scan_parquet(source, glob=False, hive_partitioning=True))
        else:
            table = _table(source, name, encoding, separator, sheet, heading)
        table.name = Path(name).name
        yield table


def _name(path: Any) -> str:
    if isinstance(path, str | os.PathLike):
        return os.fsdecode(path)
    if isinstance(path, list | tuple):
        return _name(path[0]) if len(path) == 1 else f"{len(path):,} files"
    if not hasattr(path, "readinto"):
        raise TypeError(
            f"read takes a path or a file opened in binary mode, not {type(path).__name__}. "
            "For data in memory, call Baskets(data)."
        )
    return str(getattr(path, "name", "<stream>"))


def files_named(path: str | os.PathLike[str]) -> list[Path]:
    """The files that a name stands for. One that exists is never taken for a pattern."""
    file = Path(path).expanduser()
    if file.is_dir():
        return sorted(it for it in file.rglob("*.parquet") if it.is_file()) or [file]
    matches = [] if file.exists() else glob.glob(str(file), recursive=True)
    return sorted(Path(match) for match in matches if Path(match).is_file()) or [file]


def _is_parquet(file: Path) -> bool:
    if file.exists() and not file.is_file():
        return False
    with file.open("rb") as opened:
        return opened.read(4) == _PARQUET


@contextmanager
def _opened(path: Any) -> Iterator[list[Path] | io.BufferedReader]:
    """Parquet files, or else the bytes of one file, unzipped."""
    with ExitStack() as stack:
        if not hasattr(path, "readinto"):
            names = path if isinstance(path, list | tuple) else [path]
            files = [file for name in names for file in files_named(name)]
            if files and all(map(_is_parquet, files)):
                yield files
                return
            if len(files) != 1:
                raise InputError(f"only Parquet files are read together, and {len(files)} match.")
            path = stack.enter_context(files[0].open("rb"))
        stream = _buffered(path, stack)
        if stream.peek(2).startswith(b"\x1f\x8b"):
            stream = _buffered(stack.enter_context(gzip.open(stream)), stack)
        yield stream


def _buffered(file: Any, stack: ExitStack) -> io.BufferedReader:
    """A stream that can be peeked at, and that leaves `file` open."""
    stream = io.BufferedReader(file)
    stack.callback(stream.detach)
    return stream


def _table(
    stream: io.BufferedReader,
    name: str,
    encoding: str,
    separator: str | None,
    sheet: str | None,
    heading: Heading,
) -> Table:
    start, ending = stream.peek(4)[:4], Path(name.lower().removesuffix(".gz")).suffix
    if start == _PARQUET:
        return LazyTable(pl.scan_parquet(io.BytesIO(stream.read())))
    if start in _WORKBOOKS:
        return excel.table(stream.read(), sheet, heading)
    if start and ending in _BINARY_ENDINGS:
        raise InputError(f"this is no {ending} file. If it is text, give it a name such as .csv.")
    decoded = Text(stream, encoding)
    if not decoded.first.strip():
        raise InputError("the file is empty.")
    if decoded.first.lstrip().startswith("```"):
        raise InputError("it starts with a Markdown code fence. Remove the lines with ```.")
    if ending == ".arff" or re.match(r"(?:\s|%.*\n)*+@relation\s", decoded.first, re.IGNORECASE):
        return arff.ArffTable(decoded, heading.options)
    is_json = ending not in (".csv", ".tsv") and re.match(
        r'\s*(\{\s*"|\[\s*[\["{\d\]])', decoded.first
    )
    if ending in _JSON_ENDINGS or (is_json and separator is None):
        return json_lines.table(decoded)
    if found := spmf.table(decoded, ending, heading.options, heading.skip_rows):
        return found
    return delimited.table(decoded, ending, separator, heading)
