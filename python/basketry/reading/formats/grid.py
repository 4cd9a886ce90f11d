"""Rows of text cells, from a text file or a sheet, as a table."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence

import polars as pl

from basketry.errors import InputError
from basketry.reading.infer import names
from basketry.reading.infer.header import Top, extent, find_header, layout_without_header
from basketry.reading.options import Options
from basketry.reading.tables import Batch, Part, Table

MAX_COLUMNS = 100_000


class Grid(Table):
    """Finds the header in the `top` rows. The data is in the lines past the first `_above`."""

    untyped = True
    _unit = "line"

    def __init__(self, top: Top, options: Options, under_header: int = 0) -> None:
        if not top.rows:
            raise InputError("the file holds no rows of data.")
        at = find_header(top, options) if options.header is None else 0 if options.header else None
        self._header = [] if at is None else top.rows[at]
        self._above = (options.skip_rows or 0) if at is None else top.ends[at] + under_header
        self._top = [
            row for row, line in zip(top.rows, top.lines, strict=True) if line > self._above
        ]
        self._position = self._name_columns()
        super().__init__(list(self._position))
        self.dropped.update(
            {"skipped row": options.skip_rows or 0, "row above the header": at or 0}
        )
        self.unheaded = top if at is None else None
        if at is None and not (options.layout or options.item):
            self.layout = "rows" if options.columns else layout_without_header(top)
        elif at is not None and self._lists_loosely():
            self.layout = "rows"

    @abstractmethod
    def _ragged(self) -> Iterator[pl.DataFrame]:
        """At least one batch of rows, each with its `line` and a list of its `cells`."""

    def _name_columns(self) -> dict[str, int]:
        """The position of each column. Those to the left of the table are none."""
        header, rows = self._header, [self._header, *self._top]
        if extent(header) > MAX_COLUMNS:
            raise InputError(f"it has {extent(header):,} columns; the limit is {MAX_COLUMNS:,}.")
        width = min(max(map(extent, rows)), len(header) or MAX_COLUMNS)
        start = next((at for at in range(width) if any(any(it[at : at + 1]) for it in rows)), 0)
        given = [*header, *[""] * width][start:width]
        if header and given and not given[0]:
            given[0] = "index"
        found = names.distinct([it or f"column_{at}" for at, it in enumerate(given, 1)])
        return {name: at for at, name in enumerate(found, start)}

    def _lists_loosely(self) -> bool:
        """Whether a header such as `id,items` stands above rows as long as their baskets."""
        *ids, last = self.columns
        longer = any(extent(row) > self._position[last] + 1 for row in self._top)
        return longer and names.says_list(last) and all(map(names.says_basket, ids))

    def _head(self, columns: Sequence[str]) -> pl.DataFrame:
        places = {name: self._position[name] for name in columns}
        cells = {
            name: [(row[at] or None) if at < len(row) else None for row in self._top]
            for name, at in places.items()
        }
        return pl.DataFrame([pl.Series(name, column, pl.String) for name, column in cells.items()])

    def _data(
        self, rows: pl.DataFrame, first: pl.Series, joined: pl.Expr, header: list[str]
    ) -> pl.DataFrame:
        """The rows but for blank ones, and the headers of files that were joined end to end.

        `joined` has NUL between a row's cells. Only its `first` cell is looked at, as a rule.
        """
        doubtful = first < "!"
        if any(header[:1]):
            doubtful |= (first == header[0]) | (first == f"{header[0]} ")
        if (at := doubtful.fill_null(True).arg_true()).is_empty():
            return rows
        text = (
            rows[at].select(joined.str.replace_all(r"\s", "").str.strip_chars_end("\0")).to_series()
        )
        blank, repeated = text == "", text == re.sub(r"\s", "", "\0".join(header)).rstrip("\0")
        self.dropped.update(
            {"blank row": int(blank.sum()), "repeated header": int((repeated & ~blank).sum())}
        )
        kept = pl.repeat(True, rows.height, eager=True)
        return rows.filter(kept.scatter(at.filter(blank | repeated), False))

    def _filled(self, rows: pl.DataFrame) -> pl.DataFrame:
        return self._data(
            rows, rows["cells"].list.first(), pl.col("cells").list.join("\0"), self._header
        )

    def _columns(self, rows: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
        taken = (pl.col("cells").list.get(self._position[it], null_on_oob=True) for it in columns)
        found = rows.select(cell.alias(str(at)) for at, cell in enumerate(taken))
        found.columns = list(columns)
        return found

    def _read(self, columns: Sequence[str]) -> Iterator[Batch]:
        return (self._squared(rows, columns) for rows in self._ragged())

    def _squared(self, rows: pl.DataFrame, columns: Sequence[str]) -> Batch:
        rows, cells = self._filled(rows), pl.col("cells").list
        start, end = min(self._position.values()), max(self._position.values()) + 1
        outside = cells.head(start).list.join("") + cells.slice(end).list.join("")
        if (
            odd := rows.filter(cells.len() > (0 if start else end)).filter(
                outside.str.contains(r"\S")
            )
        ).height:
            raise InputError(
                f"{self._unit} {odd['line'][0]:,} has cells outside the {end - start:,} columns of "
                "the table. Put "
                'quotes around a cell that holds the separator, or pass layout="rows" if each row '
                "lists a basket."
            )
        return self._placed(self._columns(rows, columns), rows["line"])

    def _placed(self, frame: pl.DataFrame, lines: pl.Series) -> Batch:
        return Batch(frame, lambda at: f"{self._unit} {lines[at]:,}")

    def rows(self, keys: Sequence[str], cells: Sequence[str]) -> Iterator[Part]:
        """Rows may be of any length: all cells count but those of the columns left out."""
        left_out = sorted(self._position[name] for name in set(self.columns).difference(cells))
        stretches = [
            pl.col("cells").list.slice(last + 1, None if end is None else end - last - 1)
            for last, end in zip([-1, *left_out], [*left_out, None], strict=True)
            if end != last + 1
        ]
        for rows in map(self._filled, self._ragged()):
            lists = (
                rows.select(pl.concat_list(stretches)).to_series() if left_out else rows["cells"]
            )
            yield Part(self.cleaned(self._columns(rows, keys)).get_columns(), lists)
