"""CSV, TSV, FIMI and SPMF: text with a separator between its cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain

import polars as pl

from basketry.errors import InputError
from basketry.reading.formats.grid import BETWEEN, Grid, Heading
from basketry.reading.formats.text import MAX_LINE, Text, lines_of
from basketry.reading.infer.suggestions import Undecided
from basketry.reading.joined import look_joined
from basketry.reading.tables import HEAD_ROWS

_FIMI_ENDINGS = (".dat", ".fimi", ".spmf")
# How SPMF starts a line that is no basket.
_REMARKS = ("@", "#", "%")
_SAMPLE = 2**18
# A cell of a record whose quotes, if it has any, protect nothing.
_PLAIN_CELL = r'(?: *"[^"\x00]*" *|[^"\x00]*)'


def table(text: Text, ending: str, separator: str | None, heading: Heading) -> Grid:
    """A text file as a table."""
    lines = text.first[:_SAMPLE].split("\n")[heading.skip_rows :][:HEAD_ROWS]
    if declared := re.match(r'"?sep=(.)"?\n', text.first, re.IGNORECASE):
        separator = separator or declared[1]
        heading = replace(heading, skip_rows=max(heading.skip_rows, 1))
    separator = {"\\t": "\t", "tab": "\t", "space": " "}.get(separator or "", separator)
    if separator is not None and (len(separator) != 1 or separator in '"\n\r\0'):
        raise InputError(f"separator must be one character, such as ';', not {separator!r}.")
    if separator in (None, " ") and _is_fimi(lines, ending) and not heading.header:
        return _Fimi(text, heading)
    separator = separator or _find_separator([line for line in lines if line.strip()], ending)
    return Grid(_records(text, separator), "line", heading)


def _is_fimi(lines: list[str], ending: str) -> bool:
    """Whether the lines are integers between spaces, and could be no other table of them."""
    rows = [line.split() for line in lines if line.strip() and not line.startswith(_REMARKS)]
    values = set(chain.from_iterable(rows))
    if not all(value.isdecimal() for value in values):
        return False
    if ending in _FIMI_ENDINGS or any(line.startswith("@") for line in lines):
        return bool(rows) or lines[0].startswith(("@ITEM=", "@CONVERTED"))
    widths = set(map(len, rows))
    spaced = any(" " in line.strip() for line in lines) and ending not in (".csv", ".tsv")
    return spaced and bool(rows) and (len(widths) > 1 or (max(widths) > 3 and len(values) > 2))


class _Fimi(Grid):
    """A basket of integers a line. SPMF adds remarks, and names for the integers."""

    def __init__(self, text: Text, heading: Heading) -> None:
        self._names: dict[str, str] = {}
        options = heading.options
        options = options if options.layout or options.item else replace(options, layout="rows")
        super().__init__(self._baskets(text), "line", Heading(False, heading.skip_rows, options))
        self.layout = "rows"

    def _baskets(self, text: Text) -> Iterator[pl.DataFrame]:
        for line, piece in text.pieces():
            records = _split(piece, line, " ")
            if any(mark in piece for mark in _REMARKS):
                self._names.update(re.findall(r"(?m)^@ITEM=(\d+)=(.*\S)", piece))
                records = records.filter(~pl.col("text").str.head(1).is_in(_REMARKS))
            yield records

    def rename(self, labels: pl.Series) -> pl.Series:
        if not self._names:
            return labels
        return labels.cast(pl.String).replace(self._names).str.strip_chars()


def _find_separator(lines: list[str], ending: str) -> str:
    widths = {
        separator: Counter(_width(line, separator) for line in lines) for separator in "\t;|,"
    }
    split = {separator: len(lines) - found[1] for separator, found in widths.items()}
    if ending == ".tsv" and (split["\t"] or not any(split.values())):
        return "\t"
    if not any(split.values()):
        return _spaces_or_none(lines, ending)

    def fitness(separator: str) -> tuple[bool, int]:
        # A title aside, the rows of a table are equally long. Labels often hold commas, and
        # seldom any of the others.
        width, rows = widths[separator].most_common(1)[0]
        even = width > 1 and rows >= min(len(lines), max(0.9 * len(lines), 2))
        return even, split[separator] * (1 if separator == "," else 2)

    return max(widths, key=fitness)


def _width(line: str, separator: str) -> int:
    return re.sub(r'"[^"]*"', "", line).strip(" ").count(separator) + 1


def _spaces_or_none(lines: list[str], ending: str) -> str:
    if ending in _FIMI_ENDINGS or all(re.fullmatch(r"[\d ]+", line) for line in lines):
        return " "
    cells = pl.Series([line.strip() for line in lines if '"' not in line], dtype=pl.String)
    if look_joined(cells, " "):
        raise Undecided(
            "Spaces may stand between its cells, or within its labels.",
            [("spaces separate cells", {"separator": " "}), ("they do not", {"separator": ","})],
            ([line] for line in lines),
        )
    return ","


def _split(piece: str, line: int, separator: str) -> pl.DataFrame:
    """Records, for lines without quotes."""
    if separator == " " and any(it in piece for it in ("  ", "\t", "\n ")) | piece.startswith(" "):
        spaced = pl.col("text").str.strip_chars().str.replace_all(r"[ \t]+", BETWEEN)
        return lines_of(piece, line).with_columns(spaced)
    return lines_of(piece.replace(separator, BETWEEN), line)


def _records(text: Text, separator: str) -> Iterator[pl.DataFrame]:
    """Each record with its first line. Only quotes that matter need the slower `csv` module."""
    mark = f"\\x{{{ord(separator):x}}}"
    cell = f'(?: *"(?:[^"]|"")*" *|[^"{mark}]*)'
    for line, piece in text.pieces():
        records = _split(piece, line, separator)
        if '"' not in piece:
            yield records
            continue
        plain = records["text"].str.contains(rf"^{_PLAIN_CELL}(?:\x00{_PLAIN_CELL})*$")
        records = records.filter(plain).with_columns(
            pl.col("text").str.replace_all('"', "", literal=True)
        )
        if not plain.all():
            lines = lines_of(piece, line)
            others = lines.filter(~plain)
            if others["text"].str.contains(f"^{cell}(?:{mark}{cell})*$").all():
                records = pl.concat([records, _parse(others, separator, None)]).sort("line")
            else:
                # A cell may go on in the next line, and past the end of the piece.
                records = _parse(lines, separator, text.more_lines())
        yield records


def _parse(lines: pl.DataFrame, separator: str, more: Iterator[str] | None) -> pl.DataFrame:
    """Records, from lines that are each one unless `more` is given to complete the last."""
    source = (lines["text"] if more is None else lines["text"] + "\n").to_list()
    reader = csv.reader(
        chain(source, more or ()), delimiter=separator, skipinitialspace=True, strict=bool(more)
    )
    starts, records = [0], []
    with _long_cells():
        if more is None:
            return lines.with_columns(text=pl.Series(list(map(BETWEEN.join, reader))))
        try:
            while starts[-1] < len(source):
                records.append(BETWEEN.join(next(reader)))
                starts.append(reader.line_num)
        except csv.Error as error:
            raise InputError(
                f"line {lines['line'][starts[-1]]:,} has a quote that is not closed where its cell "
                f"ends ({error}). Close it, and double any quote within a quoted cell."
            ) from error
    return pl.DataFrame({"line": lines["line"].gather(starts[:-1]), "text": records})


@contextmanager
def _long_cells() -> Iterator[None]:
    usual = csv.field_size_limit(MAX_LINE)
    try:
        yield
    finally:
        csv.field_size_limit(usual)
