"""FIMI's and SPMF's lines of integers: baskets, baskets with values, or sequences of baskets."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice

import polars as pl

from basketry.errors import InputError
from basketry.reading.formats.text import Text, lines_of
from basketry.reading.options import Options
from basketry.reading.tables import HEAD_ROWS, Batch, Table, counted

ENDINGS = (".dat", ".fimi", ".spmf")
# How SPMF starts a line that is no basket.
_REMARKS = ("@", "#", "%")
_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?(?:E-?[0-9]+)?"
_TEXT, _WORDS = pl.col("text"), r"\S+"


def table(text: Text, ending: str, options: Options, skip_rows: int) -> Table | None:
    """The file as a table, if its first lines are of one of these kinds."""
    lines = (line.strip() for line in islice(io.StringIO(text.first), skip_rows, None))
    rows = list(islice((it for it in lines if it and not it.startswith(_REMARKS)), HEAD_ROWS))
    for kind in (_Sequences, _Utilities):
        fitting = pl.Series(rows, dtype=pl.String).str.contains(kind.line).sum()
        if 2 * fitting > len(rows) and any(re.search(kind.mark, row) for row in rows):
            return kind(text, options, skip_rows)
    return None


class _Lines(Table):
    """Lines of one form, among remarks and SPMF's names for the integers."""

    untyped = True
    # What every line matches, what only this kind holds, and an example.
    line: str
    mark: str
    example: str

    def __init__(self, text: Text, options: Options, skip_rows: int) -> None:
        super().__init__(self.columns)
        self._text, self._skip_rows = text, skip_rows
        self._names: dict[str, str] = {}

    def _read(self, columns: Sequence[str]) -> Iterator[Batch]:
        return counted(self._rows(self._data(*piece)) for piece in self._text.pieces())

    def head(self, columns: Sequence[str]) -> pl.DataFrame:
        return super().head(self.columns).select(columns)

    def _data(self, line: int, piece: str) -> pl.DataFrame:
        lines = lines_of(piece, line).with_columns(_TEXT.str.strip_chars())
        lines = lines.filter(_TEXT != "", pl.col("line") > self._skip_rows)
        if any(mark in piece for mark in _REMARKS):
            self._names.update(re.findall(r"(?m)^@ITEM=(\d+)=(.*\S)", piece))
            lines = lines.filter(~_TEXT.str.head(1).is_in(_REMARKS))
        self._refuse(lines.filter(~_TEXT.str.contains(self.line)))
        return lines

    def _refuse(self, lines: pl.DataFrame) -> None:
        if lines.height:
            raise InputError(
                f"line {lines['line'][0]:,} is {lines['text'][0]!r:.60}, and not like the others, "
                f"such as {self.example!r}. Correct it."
            )

    def _rows(self, lines: pl.DataFrame) -> pl.DataFrame:
        return lines.select(items=_TEXT.str.extract_all(_WORDS))

    def rename(self, labels: pl.Series) -> pl.Series:
        if not self._names:
            return labels
        return labels.cast(pl.String).replace(self._names).str.strip_chars()


class _Utilities(_Lines):
    """Items, their total, and the value of each."""

    columns = ["basket", "item", "value"]  # noqa: RUF012
    implied = {"basket": ("basket",), "item": "item", "value": "value", "layout": "long"}  # noqa: RUF012
    line = rf"^[0-9][0-9\s]*:\s*{_NUMBER}\s*:\s*{_NUMBER}(?:\s+{_NUMBER})*$"
    # Unlike a time, with or without a number before it.
    mark, example = r":.*:\S+\s+\S|^\d+:(.*):\1$", "3 7:12:10 2"
    _count = 0

    def _rows(self, lines: pl.DataFrame) -> pl.DataFrame:
        items, _, values = (_TEXT.str.splitn(":", 3).struct[at] for at in range(3))
        lines = lines.with_columns(
            item=items.str.extract_all(_WORDS), value=values.str.extract_all(_WORDS)
        )
        self._refuse(lines.filter(pl.col("item").list.len() != pl.col("value").list.len()))
        rows = lines.select("item", "value", basket=pl.int_range(pl.len()) + self._count)
        self._count += rows.height
        return rows.explode("item", "value")


class _Sequences(_Lines):
    """A customer a line. -1 ends a basket, which may start with its `<time>`, and -2 the line."""

    columns = ["customer", "time", "items"]  # noqa: RUF012
    implied = {"customer": "customer", "time": "time", "item": "items", "layout": "lists"}  # noqa: RUF012
    line = r"^(?:(?:<-?[0-9]{1,18}>\s*)?(?:[0-9]+\s+)*-1\s+)*(?:[0-9]+\s+)*-2$"
    mark, example = r"\s-1\s", "<0> 3 7 -1 <2> 5 -1 -2"
    _count = 0

    def _rows(self, lines: pl.DataFrame) -> pl.DataFrame:
        baskets = _TEXT.str.replace(r"(?:-1\s+)?-2$", "").str.split("-1 ")
        spaced = lines.with_columns(_TEXT.str.replace_all("\t", " ", literal=True))
        rows = spaced.select(baskets, customer=pl.int_range(pl.len()) + self._count)
        self._count += rows.height
        rows = rows.with_columns(position=pl.int_ranges(_TEXT.list.len()))
        return rows.explode("text", "position").select(
            "customer",
            time=pl.coalesce(_TEXT.str.extract("<(.*)>").cast(pl.Int64), "position"),
            items=_TEXT.str.replace("<.*>", "").str.extract_all(_WORDS),
        )
