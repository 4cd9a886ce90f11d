"""A basket or a sequence a line: FIMI, SPMF's values and sequences, and lists in brackets."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from basketry.errors import InputError
from basketry.reading.formats.text import REMARKS, Text, lines_of
from basketry.reading.joined import are_bracketed
from basketry.reading.options import Options
from basketry.reading.tables import Batch, Part, Table, counted

ENDINGS = (".dat", ".fimi", ".spmf")
_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?(?:E-?[0-9]+)?"
_TEXT, _WORDS = pl.col("text"), r"\S+"


def table(text: Text, ending: str, options: Options) -> Table | None:
    """The file as a table, if its first lines are of one of these kinds."""
    lines = [line.strip() for line in text.sample.split("\n")[options.skip_rows :]]
    rows = pl.Series([it for it in lines if it and not it.startswith(REMARKS)], dtype=pl.String)
    if options.header or options.separator not in (None, " ", "space"):
        return None
    for kind in (_Sequences, _Utilities):
        if 2 * rows.str.contains(kind.line).sum() > len(rows) and any(
            map(re.compile(kind.mark).search, rows)
        ):
            return kind(text, options)
    if options.columns or options.layout not in (None, "rows", "lists"):
        return None
    if are_bracketed(rows) and not rows.str.contains(r"^\[[^'\"\[]*\].*\[").any():
        return _Bracketed(text, options)
    if not rows.str.contains(_Fimi.line).all():
        return None
    if ending in ENDINGS or any(line.startswith("@") for line in lines):
        return (
            _Fimi(text, options)
            if len(rows) or lines[0].startswith(("@ITEM=", "@CONVERTED"))
            else None
        )
    # Integers between spaces could also be a long or a one-hot table.
    words = rows.str.extract_all(_WORDS)
    widths, spaced = (
        set(words.list.len()),
        rows.str.contains(" ").any() and ending not in (".csv", ".tsv"),
    )
    is_fimi = spaced and (len(widths) > 1 or (max(widths) > 3 and words.explode().n_unique() > 2))
    return _Fimi(text, options) if is_fimi else None


class _Lines(Table):
    """Lines that all match `line`, among remarks and SPMF's names for the integers."""

    untyped = True
    line: str
    fields: Sequence[str] = ("items",)

    def __init__(self, text: Text, options: Options) -> None:
        super().__init__(self.fields)
        self._pieces, self._count = text.pieces(options.skip_rows or 0), 0
        self._names: dict[str, str] = {}

    def _read(self, columns: Sequence[str]) -> Iterator[Batch]:
        return counted(self._rows(self._data(*piece)) for piece in self._pieces)

    def _data(self, line: int, piece: str) -> pl.DataFrame:
        """The `line`, the `text` and the `number` of each that holds data."""
        everything = lines_of(piece.replace("\t", " "), line).with_columns(_TEXT.str.strip_chars())
        lines = everything.filter(_TEXT != "")
        self.dropped["blank row"] += everything.height - lines.height
        if any(mark in piece for mark in REMARKS):
            self._names.update(re.findall(r"(?m)^@ITEM=(\d+)=(.*\S)", piece))
            lines = lines.filter(~_TEXT.str.head(1).is_in(REMARKS))
        _refuse(lines.filter(~_TEXT.str.contains(self.line)), "is not like the lines before it")
        self._count += lines.height
        return lines.with_columns(number=pl.int_range(self._count - lines.height, self._count))

    def _rows(self, lines: pl.DataFrame) -> pl.DataFrame:
        return lines.select(items=_TEXT)

    def rename(self, labels: pl.Series) -> pl.Series:
        return (
            labels.cast(pl.String).replace(self._names).str.strip_chars() if self._names else labels
        )


def _refuse(lines: pl.DataFrame, fault: str) -> None:
    if lines.height:
        raise InputError(
            f"line {lines['line'][0]:,} {fault}: {lines['text'][0]!r:.60}. Correct it."
        )


class _Bracketed(_Lines):
    line, implied = r"^[\[{(].*[\]})]$", {"layout": "lists"}


class _Fimi(_Lines):
    line, implied = r"^[0-9\s]*$", {"layout": "rows"}

    def rows(self, keys: Sequence[str], cells: Sequence[str]) -> Iterator[Part]:
        return (Part([], frame["items"].str.split(" ")) for frame, _ in self.batches(cells))


class _Utilities(_Lines):
    """Items, their total, and the value of each: `3 7:12:10 2`."""

    fields = ("basket", "item", "value")
    implied = {"basket": ("basket",), "item": "item", "value": "value", "decimal": "."}  # noqa: RUF012
    line = rf"^[0-9][0-9\s]*:\s*{_NUMBER}\s*:\s*{_NUMBER}(?:\s+{_NUMBER})*$"
    # What no time of day holds.
    mark = r":.*:\S+\s+\S|^\d+:([1-9].*):\1$"

    def _rows(self, lines: pl.DataFrame) -> pl.DataFrame:
        items, _, values = (
            _TEXT.str.splitn(":", 3).struct[at].str.extract_all(_WORDS) for at in range(3)
        )
        lines = lines.with_columns(item=items, value=values)
        _refuse(
            lines.filter(pl.col("item").list.len() != pl.col("value").list.len()),
            "has not one value for each item",
        )
        return lines.select("item", "value", basket="number").explode("item", "value")


class _Sequences(_Lines):
    """A customer's baskets, each perhaps with its time: `<0> 3 7 -1 <2> 5 -1 -2`."""

    fields = ("customer", "time", "items")
    implied = {"customer": "customer", "time": "time", "item": "items"}  # noqa: RUF012
    line = r"^(?:(?:<-?[0-9]{1,18}>\s*)?(?:[0-9]+\s+)*-1\s+)*(?:[0-9]+\s+)*-2$"
    mark = r"\s-1\s"

    def _rows(self, lines: pl.DataFrame) -> pl.DataFrame:
        rows = lines.select(
            _TEXT.str.replace(r"(?:-1\s+)?-2$", "").str.split("-1 "), customer="number"
        )
        return (
            rows.with_columns(position=pl.int_ranges(_TEXT.list.len()))
            .explode("text", "position")
            .select(
                "customer",
                time=pl.coalesce(_TEXT.str.extract("<(.*)>").cast(pl.Int64), "position"),
                items=_TEXT.str.replace("<.*>", "").str.extract_all(_WORDS),
            )
        )
