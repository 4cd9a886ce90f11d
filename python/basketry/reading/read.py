"""Finds a file's format, and hands it to the reader for that."""

import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias, Unpack
from zipfile import BadZipFile

import polars as pl

from basketry.baskets import Baskets
from basketry.errors import InputError
from basketry.file_errors import reading
from basketry.reading.columns import trimmed
from basketry.reading.encode import encode_or_ask, warn_of_odd_labels
from basketry.reading.files import ZIP, Unpacked, files_named, name_of, root_of
from basketry.reading.formats import arff, delimited, json_lines, parquet, spmf
from basketry.reading.formats.text import Text
from basketry.reading.infer.suggestions import Undecided
from basketry.reading.options import FILE_OPTIONS, OPTIONS, Keywords, Options
from basketry.reading.tables import HEAD_ROWS, LazyTable, Table
from basketry.run.job import Job
from basketry.run.options import Option, checked

Source: TypeAlias = str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | IO[bytes]
# Makes a file's table under some options: once the whole of it, or for a trial its first rows.
_Opener: TypeAlias = Callable[[Options, bool], Table]

_WORKBOOKS = (ZIP, b"\xd0\xcf\x11\xe0")
_BINARY_ENDINGS = (".parquet", ".xlsx", ".xlsm", ".xlsb", ".ods")
_JSON_ENDINGS = (".jsonl", ".ndjson", ".json")
_NO_TABLES = {
    r"\Z": "the file is empty.",
    "```": "it starts with a Markdown code fence. Remove the lines with ```.",
    r"<(\?xml|!doctype|!--|html|head|body|table|meta|style|div)|mime-version:": (
        "this is a web page (HTML) or XML, whatever its name says. Open it in a spreadsheet, and "
        "save it as .xlsx or .csv."
    ),
}


@checked(
    path=Option(
        "A file, or one opened in binary mode. For Parquet also a folder, a pattern such as "
        '`"sales/*.parquet"`, or a list of files.'
    ),
    **FILE_OPTIONS,
    **OPTIONS,
)
def read(
    path: Source,
    *,
    encoding: str = "utf-8",
    separator: str | None = None,
    quote: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
    sheet: str | None = None,
    member: str | None = None,
    **keywords: Unpack[Keywords],
) -> Baskets:
    """Read baskets from CSV, TSV, Parquet, Excel, JSON Lines, FIMI, SPMF or ARFF, zipped or not.

    The options from `basket` on are those of `Baskets`. Where the content does not decide how to
    read it, the error shows the first rows and the calls that work on them.

    Examples:
        >>> import io
        >>> read(io.BytesIO(b"tea,jam\\ntea\\n")).items.rows()
        [('tea', 2, 1.0), ('jam', 1, 0.5)]
    """
    options = Options(
        encoding=encoding,
        separator=separator,
        quote=quote,
        header=header,
        skip_rows=skip_rows,
        sheet=sheet,
        member=member,
    )
    return read_file(path, options | keywords)[0]


def read_file(path: Source, options: Options, count_returns: bool = False) -> tuple[Baskets, Table]:
    """The baskets in a file, and the table that held them."""
    job, name, tables = Job(), name_of(path), list[Table]()

    def table_of(options: Options, is_trial: bool) -> Table:
        table = opener(options, is_trial)
        table.name, table.counts_returns = Path(name).name, count_returns
        tables.append(table)
        return table

    try:
        with _opened(path, options) as opener:
            coded = encode_or_ask(table_of, options, job)
    except Undecided as error:
        shown = (
            json.dumps(name, ensure_ascii=False) if isinstance(path, str | os.PathLike) else "path"
        )
        error.call, error.given = (f"read({shown}, ", ")"), options.given
        raise
    warn_of_odd_labels(coded)
    return Baskets(coded), tables[0]


def read_table(
    path: Source, *, encoding: str = "utf-8", separator: str | None = None
) -> pl.DataFrame:
    """Read a file whose first row names its columns. Text is trimmed, and null if it is empty."""
    options = Options(encoding=encoding, separator=separator, header=True)
    with _opened(path, options) as opener:
        table = opener(options, False)
        frame = pl.concat(
            (batch.frame for batch in table.batches(table.columns)), how="vertical_relaxed"
        )
    return pl.DataFrame(map(trimmed, frame))


@contextmanager
def _opened(path: Any, options: Options) -> Iterator[_Opener]:
    """Errors in the block name the file."""
    name = name_of(path)
    with reading(name), ExitStack() as stack:
        if not hasattr(path, "readinto"):
            names = path if isinstance(path, list | tuple) else [path]
            files = [file for name in names for file in files_named(name)]
            if files and all(map(parquet.is_parquet, files)):
                yield _lazily(parquet.scan(files, list(map(root_of, names))))
                return
            if len(files) != 1:
                raise InputError(f"only Parquet files are read together, and {len(files)} match.")
            path = stack.enter_context(files[0].open("rb", buffering=0))
        try:
            yield _opener(Unpacked(path, name, options.member, stack), options)
        except (BadZipFile, RecursionError) as error:
            raise ValueError(error) from error


def _lazily(frame: pl.LazyFrame) -> _Opener:
    return lambda _, is_trial: LazyTable(frame.head(HEAD_ROWS) if is_trial else frame)


def _opener(file: Unpacked, options: Options) -> _Opener:
    start = file.stream.peek()[:4]
    if start == parquet.MARK:
        return _lazily(pl.scan_parquet(file.whole()))
    if start in _WORKBOOKS:
        from basketry.reading.formats.excel import Workbook

        book = Workbook(file.whole())
        return lambda options, is_trial: (book.first_rows() if is_trial else book).table(options)
    text = Text(file.stream, options.encoding or "utf-8", options.skip_rows or 0)
    for pattern, problem in _NO_TABLES.items():
        if re.match(pattern, text.sample.lstrip(), re.IGNORECASE) and not options.skip_rows:
            raise InputError(problem)
    if file.ending in _BINARY_ENDINGS:
        raise InputError(
            f"this is no {file.ending} file. If it is text, give it a name such as .csv."
        )
    return lambda options, is_trial: _of_text(
        text.first_rows() if is_trial else text, file.ending, options
    )


def _of_text(text: Text, ending: str, options: Options) -> Table:
    if ending == ".arff" or re.match(r"(?:\s|%.*\n)*+@relation\s", text.sample, re.IGNORECASE):
        return arff.ArffTable(text, options)
    may_be_json = ending not in (".csv", ".tsv") and options.separator is None
    if (
        ending in _JSON_ENDINGS
        or text.is_array
        or (may_be_json and json_lines.is_json(text.sample))
    ):
        return json_lines.JsonTable(text, options)
    return spmf.table(text, ending, options) or delimited.Delimited(text, ending, options)
