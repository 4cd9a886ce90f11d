"""CSV and TSV. Polars reads the rows under a header, and `csv` ragged or irregular ones."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from basketry import _core
from basketry.errors import InputError, Suggestion
from basketry.reading import joined
from basketry.reading.formats.grid import Grid
from basketry.reading.formats.spmf import ENDINGS
from basketry.reading.formats.text import Text, lines_of
from basketry.reading.infer.header import Top
from basketry.reading.infer.suggestions import Undecided
from basketry.reading.options import Options
from basketry.reading.tables import Batch

MAX_CELL = 2**21
_SEPARATORS = ",;|\t"
# The second line of Orange's tables gives a type or the values, and the third a role.
_ORANGE_TYPE = r"d|c|s|t|discrete|continuous|string|time|\S+( \S+)+"
_ORANGE_ROLE = r"|c|class|m|meta|i|ignore|w|weight"


class Delimited(Grid):
    def __init__(self, text: Text, ending: str, options: Options) -> None:
        if declared := re.match(r'"?sep=(.)"?\n', text.sample, re.IGNORECASE):
            options = Options(separator=declared[1], skip_rows=1) | options.given
        if ending == ".basket":
            options = Options(layout="rows", header=False) | options.given
        skipped = options.skip_rows or 0
        sample = "".join(text.sample.split("\n", skipped)[skipped:])
        self._text, self._projects = text, options.item is not None
        self._quote = '"' if options.quote is None else options.quote
        self._separator = _separator(options.separator) or _find_separator(
            sample, ending, self._quote
        )
        # Polars takes one byte, and no spaces before a quote.
        self._is_plain = (
            self._separator.isascii()
            and self._separator != " "
            and f"{self._separator} {self._quote}" not in sample
        )
        try:
            rows = self._parsed(skipped + 1, sample)
        except _OpenQuote as error:
            # The sample may end within a cell. If the file does too, reading it will tell.
            if error.line == skipped + 1:
                raise
            whole = sample.split("\n", error.line - skipped - 1)[:-1]
            rows = self._parsed(skipped + 1, "\n".join(whole))
        top = Top.of(rows, breaks_lines=True)
        roles = _orange_roles(top) if ending == ".tab" else None
        super().__init__(
            top, options if roles is None else options | {"header": True}, 2 * (roles is not None)
        )
        if unused := [
            name
            for name, role in zip(self.columns, roles or (), strict=False)
            if role[:1] in ("m", "i", "w")
        ]:
            self.implied = {"ignore": tuple(it for it in unused if it not in options.columns)}
        if ending == ".basket":
            self.layout, self.implied = "rows", {"strip_counts": True}

    def _parsed(self, line: int, piece: str) -> pl.DataFrame:
        """Each row's `line` and `cells`."""
        separator, quote = self._separator, self._quote
        if quote and quote in piece:
            # Writers of tabs seldom quote, so there a quote may be part of its label.
            is_optional = separator == "\t"
            try:
                rows = _by_csv(line, piece, separator, quote)
                if not (is_optional and _spans_rows(rows)):
                    return rows
            except InputError as error:
                if not is_optional or (
                    isinstance(error, _OpenQuote) and "\t" not in piece.rpartition(quote)[2]
                ):
                    raise
        text = pl.col("text")
        if separator == " ":
            return lines_of(piece, line).select("line", cells=text.str.extract_all(r"[^ \t]+"))
        # Padding is most of the cells of some files, but only the first rows need theirs.
        text = text.str.strip_chars_end(separator) if self.columns else text
        return lines_of(piece, line).select("line", cells=text.str.split(separator))

    def _ragged(self) -> Iterator[pl.DataFrame]:
        blocks = self._text.blocks(self._above)
        return (self._completed(line, block, blocks) for line, block, _ in blocks)

    def _completed(
        self, line: int, block: bytes, later: Iterator[tuple[int, bytes, int]]
    ) -> pl.DataFrame:
        """The rows of a block, and of the next if its last cell goes on there."""
        try:
            return self._parsed(line, self._text.decoded(line, block))
        except _OpenQuote as error:
            if (more := next(later, None)) is None and not self._text.is_cut:
                raise
            *done, rest = block.split(b"\n", error.line - line)
            before = self._parsed(line, self._text.decoded(line, b"\n".join(done)))
            if more is None:
                return before
            return pl.concat([before, self._completed(error.line, rest + more[1], later)])

    def _read(self, columns: Sequence[str]) -> Iterator[Batch]:
        blocks = self._text.blocks(self._above)
        for line, block, count in blocks:
            regular = (
                self._header and self._is_plain and self._by_polars(line, block, count, columns)
            )
            yield regular or self._squared(self._completed(line, block, blocks), columns)

    def _by_polars(
        self, line: int, block: bytes, count: int, columns: Sequence[str]
    ) -> Batch | None:
        """The rows of a block, if each is a line that fits under the header."""
        own = sorted(self._position[it] for it in (columns if self._projects else self.columns))
        # Polars refuses a row that is too long only if it reads all columns. A spare one shows it.
        width = len(self._header) + (
            len(own) < len(self.columns)
            or any(len(row) > len(self._header) for row in self._top[:9])
        )
        outside = sorted(set(range(width)).difference(self._position.values()))
        try:
            frame = (
                pl.scan_csv(
                    block,
                    has_header=False,
                    separator=self._separator,
                    quote_char=self._quote or None,
                    schema={str(at): pl.String for at in range(width)},
                    missing_columns="insert",
                    truncate_ragged_lines=False,
                )
                .select(pl.nth(own + outside))
                .collect()
            )
        except pl.exceptions.PolarsError:
            return None
        spare = frame.get_columns()[len(own) :]
        if frame.height != count or any(
            it.null_count() < count and it.str.contains(r"\S").any() for it in spare
        ):
            return None
        rows = frame[:, : len(own)].with_columns(line=pl.int_range(line, line + count))
        cells = pl.concat_str(pl.exclude("line").fill_null(""), separator="\0")
        rows = self._data(rows, rows[:, 0], cells, [self._header[at] for at in own])
        found = pl.DataFrame([rows[str(self._position[name])].alias(name) for name in columns])
        return self._placed(found, rows["line"])


class _OpenQuote(InputError):
    """The text ends within a cell, in the row that starts at `line`."""

    line = 0


def _quoted_cell(separators: str, quote: str) -> str:
    """A pattern for a cell in quotes, which are its group, and the spaces around it."""
    within = f"[^{re.escape(separators)}\n]"
    return f"(?<!{within}) *({quote}(?:[^{quote}]++|{quote * 2})*+{quote}) *(?!{within})"


def _by_csv(line: int, piece: str, separator: str, quote: str) -> pl.DataFrame:
    if f"{quote} " in piece and separator != " ":
        # `csv` allows spaces before a quoted cell, but not after it.
        piece = re.sub(_quoted_cell(separator, quote), r"\1", piece)
    reader = csv.reader(
        io.StringIO(piece),
        delimiter=separator,
        quotechar=quote,
        skipinitialspace=True,
        strict=True,
    )
    starts = [line]

    def rows() -> Iterator[list[str]]:
        for row in reader:
            starts.append(line + reader.line_num)
            yield row

    try:
        with _long_cells():
            cells = pl.DataFrame(
                _core.encode.to_list_column(rows(), keep_empty=True)[0]
            ).to_series()
    except csv.Error as cause:
        error = (_OpenQuote if "end of data" in str(cause) else InputError)(
            f"line {starts[-1]:,} has a quote that is not closed where its cell ends ({cause}). "
            "Close it, and "
            "double any quote within a quoted cell.",
            [Suggestion({"quote": ""}, "takes quotes for parts of the labels")],
        )
        vars(error)["line"] = starts[-1]
        raise error from cause
    return pl.DataFrame({"line": pl.Series(starts[:-1], dtype=pl.Int64), "cells": cells})


@contextmanager
def _long_cells() -> Iterator[None]:
    usual = csv.field_size_limit(MAX_CELL)
    try:
        yield
    finally:
        csv.field_size_limit(usual)


def _spans_rows(rows: pl.DataFrame) -> bool:
    """Whether a cell holds a line break and then a tab, as two stray quotes would make it."""
    return rows["cells"].explode().str.contains("\n.*\t").any()


def _orange_roles(top: Top) -> list[str] | None:
    """The role of each column, if there are Orange's three lines of header."""
    by_line = dict(zip(top.lines, top.rows, strict=True))
    types, roles = by_line.get(2, [""]), by_line.get(3, [])
    typed = all(re.fullmatch(_ORANGE_TYPE, it) for it in types) and any(
        " " not in it for it in types
    )
    return roles if typed and all(re.fullmatch(_ORANGE_ROLE, it) for it in roles) else None


def _separator(given: str | None) -> str | None:
    separator = joined.NAMED.get(given or "", given)
    if separator is not None and (len(separator) != 1 or separator in '"\n\r\0'):
        raise InputError(f"separator must be one character, such as ';', not {separator!r}.")
    return separator


def _find_separator(sample: str, ending: str, quote: str) -> str:
    """The one that makes a table of the lines, or else the one that stands between items."""
    quoted = _quoted_cell(_SEPARATORS, quote)
    bare = (
        re.sub(quoted, lambda cell: re.sub(r"\W", "", cell[0]) or "_", sample) if quote else sample
    )
    lines = [line[: 2**16] for line in bare.split("\n") if line.strip()]
    present = [it for it in _SEPARATORS if it in bare]
    if ending in (".tsv", ".tab") and ("\t" in present or not present):
        return "\t"
    if not present:
        return " " if ending in ENDINGS or all(re.fullmatch(r"[\d ]+", it) for it in lines) else ","
    even = {it: rows for it in present if (rows := _even_rows([line.count(it) for line in lines]))}
    best = [it for it in even if even[it] == max(even.values())] or present
    if len(best := ["\t"] if "\t" in best and even else joined.likeliest(lines, best)) == 1:
        return best[0]
    raise Undecided(
        "Several characters may stand between its cells.",
        [Suggestion({"separator": it}, f"{it!r} separates cells") for it in best],
        ([line] for line in sample.split("\n", 5)),
    )


def _even_rows(counts: list[int]) -> int:
    """How many lines hold a separator, if nearly all below a title hold it equally often."""
    usual, rows = Counter(counts).most_common(1)[0]
    below = counts[counts.index(usual) :]
    is_even = (
        usual and rows >= max(0.9 * len(below), 2) and 100 * sum(it > usual for it in below) <= rows
    )
    return sum(map(bool, counts)) if is_even else 0
