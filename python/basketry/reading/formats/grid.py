"""Rows of text cells, from a text file or a sheet, as a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import polars as pl

from basketry.errors import InputError
from basketry.reading.columns import Place
from basketry.reading.infer import names
from basketry.reading.infer.header import Top, extent, find_header, layout_without_header
from basketry.reading.options import Options
from basketry.reading.tables import HEAD_ROWS, Batch, Part, Table

# A record is a row's cells with this between them, which no text holds.
BETWEEN = "\0"
MAX_COLUMNS = 100_000
_TOP_BYTES = 2**18


@dataclass(frozen=True)
class Heading:
    """The options that bear on where a table starts."""

    header: bool | None
    skip_rows: int
    options: Options


def is_filled(records: pl.Series) -> pl.Series:
    return records.str.contains(r"[^\s\x00]")


def top_of(records: pl.DataFrame) -> Top:
    """The first of these records, none of which is blank: enough to tell how they are laid out."""
    first = records.head(HEAD_ROWS)
    first = first.head(max(20, int((first["text"].str.len_bytes().cum_sum() < _TOP_BYTES).sum())))
    rows = [list(map(str.strip, text.split(BETWEEN))) for text in first["text"]]
    return Top(rows, first["line"].to_list())


class Grid(Table):
    """Batches of records, each with its `line` number and its `text`."""

    untyped = True

    def __init__(self, records: Iterator[pl.DataFrame], unit: str, heading: Heading) -> None:
        super().__init__([])
        self._unit = unit
        self._records = self._data(records, heading.skip_rows)
        first = next((batch for batch in self._records if batch.height), None)
        if first is None:
            raise InputError("the file holds no rows of data.")
        top, options = top_of(first), heading.options
        at = (
            {True: 0, False: None}[heading.header]
            if heading.header is not None
            else find_header(top, options)
        )
        self._header = None if at is None else first["text"][at]
        self._first = first if at is None else first[at + 1 :]
        self._top = top.rows if at is None else top.rows[at + 1 :]
        self.dropped["row above the header"] += at or 0
        self._position = self._name_columns([] if at is None else top.rows[at])
        self.columns = list(self._position)
        if at is None and not (options.layout or options.item):
            self.layout = "rows" if options.columns else layout_without_header(top)
        elif at is not None and self._lists_loosely():
            self.layout = "rows"

    def _data(self, records: Iterator[pl.DataFrame], skip_rows: int) -> Iterator[pl.DataFrame]:
        for batch in records:
            wanted = batch.filter(pl.col("line") > skip_rows) if skip_rows else batch
            kept = wanted.filter(is_filled(wanted["text"]))
            self.dropped["skipped row"] += batch.height - wanted.height
            self.dropped["blank row"] += wanted.height - kept.height
            yield kept

    def _name_columns(self, header: list[str]) -> dict[str, int]:
        """The position of each column. Those to the left of the table are none."""
        if extent(header) > MAX_COLUMNS:
            raise InputError(f"it has {extent(header):,} columns; the limit is {MAX_COLUMNS:,}.")
        rows = [header, *self._top]
        width = min(max(map(extent, rows)), len(header) or MAX_COLUMNS)
        start = next(
            at for at in range(width + 1) if at == width or any(any(it[at : at + 1]) for it in rows)
        )
        given = [*header, *[""] * width][start:width]
        if header and given and not given[0]:
            given[0] = "index"
        found = names.distinct([it or f"column_{at}" for at, it in enumerate(given, 1)])
        return {name: at for at, name in enumerate(found, start)}

    def _lists_loosely(self) -> bool:
        """Whether a header such as `id,items` stands above rows as long as their baskets."""
        *ids, last = self.columns
        longer = sum(extent(row) > self._position[last] + 1 for row in self._top)
        is_plural = names.says_item(last) and last.lower().endswith("s")
        return is_plural and longer > 0 and all(map(names.says_basket, ids))

    def head(self, columns: Sequence[str]) -> pl.DataFrame:
        return self._columns(self._split(self._first.head(len(self._top))), columns)

    def _batches(self) -> Iterator[pl.DataFrame]:
        for records in chain([self._first], self._records):
            if self._header is not None:
                # Files that were joined end to end repeat their header.
                data = records.filter(records["text"] != self._header)
                self.dropped["repeated header"] += records.height - data.height
                records = data
            yield records

    def _split(self, records: pl.DataFrame) -> pl.DataFrame:
        return records.lazy().select(pl.col("text").str.split(BETWEEN)).collect()

    def _columns(self, cells: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
        taken = (pl.first().list.get(self._position[it], null_on_oob=True) for it in columns)
        found = cells.select(cell.alias(str(at)) for at, cell in enumerate(taken))
        found.columns = list(columns)
        return found

    def _read(self, columns: Sequence[str]) -> Iterator[Batch]:
        for records in self._batches():
            cells = self._split(records)

            def place(at: int, lines: pl.Series = records["line"]) -> str:
                return f"{self._unit} {lines[at]:,}"

            self._check_width(cells.to_series(), place)
            yield Batch(self._columns(cells, columns), place)

    def _check_width(self, cells: pl.Series, place: Place) -> None:
        start, end = min(self._position.values()), max(self._position.values()) + 1
        outside = [cells.list.head(start)] if start else []
        if (cells.list.len() > end).any():
            outside.append(cells.list.slice(end))
        for part in outside:
            if (at := is_filled(part.list.join("")).index_of(True)) is not None:
                raise InputError(
                    f"{place(at)} has cells outside the {end - start:,} columns of the table. Put "
                    'quotes around a cell that holds the separator, or pass layout="rows" if each '
                    "row lists a basket."
                )

    def rows(self, keys: Sequence[str], cells: Sequence[str]) -> Iterator[Part]:
        """Rows may be of any length: all cells count but those of the columns left out."""
        left_out = sorted(self._position[name] for name in set(self.columns).difference(cells))
        between = zip([-1, *left_out], [*left_out, None], strict=True)
        stretches = [
            pl.first().list.slice(last + 1, None if end is None else end - last - 1)
            for last, end in between
            if end != last + 1
        ]
        for records in self._batches():
            split = self._split(records)
            lists = split.select(pl.concat_list(stretches)) if left_out else split
            yield self._columns(split, keys).get_columns(), lists.to_series()
