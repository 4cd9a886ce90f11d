"""Weka's ARFF, dense or sparse. The header decides what the items are."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

import polars as pl

from basketry.errors import InputError
from basketry.reading.formats.text import Text, lines_of
from basketry.reading.infer import names
from basketry.reading.joined import QUOTED, unquoted
from basketry.reading.lists import MISSING
from basketry.reading.options import Options
from basketry.reading.tables import Batch, Table, counted

_ATTRIBUTE = re.compile(
    rf"(?im)^[ \t]*@attribute\s+({QUOTED}|[^\s{{]+)\s*(\{{(?:{QUOTED}|[^}}])*+\}}|\w*)"
)
_CELL = rf"(?:{QUOTED}|[^,])+"


class ArffTable(Table):
    """A list of items a row. An attribute with one declared value is an item under its own name,
    and any other gives `attribute=value`."""

    layout = "lists"
    settled = True

    def __init__(self, text: Text, options: Options) -> None:
        super().__init__(["items"])
        if options.given.keys() - {"layout", "ignore", "max_basket_size"} or options.layout not in (
            None,
            "categorical",
        ):
            raise InputError("an ARFF header decides how it is read. Only ignore= applies.")
        data = re.search(r"(?im)^[ \t]*@data\b.*\n?", text.first)
        declared = _ATTRIBUTE.findall(text.first[: data.start()]) if data else []
        if data is None or not declared:
            raise InputError("an ARFF file needs @attribute lines, and then a line @data.")
        self._text, self._start = text, data.end()
        attributes = pl.DataFrame(declared, ["name", "type"], orient="row").with_row_index("at")
        nominal = pl.col("type").str.extract(r"(?s)^\{(.*)\}$").str.extract_all(_CELL)
        attributes = attributes.with_columns(
            pl.col("at").cast(int),
            name=unquoted(pl.col("name")),
            values=nominal.list.eval(unquoted(pl.element().str.strip_chars())),
        )
        found = attributes["name"].to_list()
        self._ignored = [names.resolve(name, found) for name in options.ignore]
        self._attributes = attributes.with_columns(
            bare=pl.col("values").list.len().eq_missing(1),
            ignored=pl.col("name").is_in(self._ignored),
        )

    def _read(self, columns: Sequence[str]) -> Iterator[Batch]:
        pieces = self._text.pieces()
        first = next(pieces)[1]
        rest = first.count("\n", 0, self._start) + 1, first[self._start :]
        return counted(self._baskets(*piece) for piece in chain([rest], pieces))

    def _baskets(self, line: int, piece: str) -> pl.DataFrame:
        text = pl.col("text")
        if "%" in piece:
            text = text.str.extract(rf"^((?:{QUOTED}|[^%])*)")
        rows = (
            lines_of(piece, line).with_columns(text.str.strip_chars()).filter(pl.col("text") != "")
        )
        cells = self._cells(rows, quoted="'" in piece or '"' in piece)
        # Few cells differ, so each kind is worked out once.
        kinds = self._items(cells.group_by("at", "value").agg(pl.col("line").min(), pl.len()))
        items = cells.join(kinds, on=["at", "value"]).group_by("line").agg(items="item")
        self.dropped.update({f"column {name}": rows.height for name in self._ignored})
        baskets = rows.join(items, on="line", how="left", maintain_order="left")
        return baskets.select(pl.col("items").fill_null([]))

    def _cells(self, rows: pl.DataFrame, quoted: bool) -> pl.DataFrame:
        """The `line`, the attribute's position `at` and the `value` of each cell."""
        text, value, width = pl.col("text"), pl.col("value"), self._attributes.height
        inner = text.str.strip_prefix("{").str.strip_suffix("}")
        rows = rows.with_columns(
            value=inner.str.extract_all(_CELL) if quoted else inner.str.split(",")
        )
        sparse, dense = (rows.filter(text.str.starts_with("{") == it) for it in (True, False))
        if (odd := dense.filter(value.list.len() != width)).height:
            found = len(odd["value"][0])
            raise InputError(
                f"line {odd['line'][0]:,} has {found:,} values for {width:,} attributes."
            )
        dense = dense.select("line", "value").explode("value")
        dense = dense.select("line", at=pl.int_range(pl.len()) % width, value=value)
        pair = value.str.strip_chars().str.splitn(" ", 2).struct
        given = sparse.select("line", "value").explode("value").filter(value.str.contains(r"\S"))
        given = given.select("line", at=pair[0].cast(int, strict=False), value=pair[1])
        fits = pl.col("at").is_between(0, width - 1) & value.is_not_null()
        if (odd := given.filter(~fits.fill_null(False))).height:
            raise InputError(f"line {odd['line'][0]:,} has a cell that is no position and value.")
        self.dropped["cell that a sparse row omits"] += sparse.height * width - given.height
        return pl.concat([dense, given])

    def _items(self, kinds: pl.DataFrame) -> pl.DataFrame:
        """The `item` for each `at` and `value` that gives one."""
        written = pl.col("value").str.strip_chars()
        kinds = kinds.join(self._attributes, on="at").filter(~pl.col("ignored"))
        kinds = kinds.with_columns(missing=written.is_in(["?", ""]), word=unquoted(written))
        # In a basket, what is unknown was not bought.
        self.dropped[MISSING] += int(kinds.filter("missing", ~pl.col("bare"))["len"].sum())
        kinds = kinds.filter(~pl.col("missing"))
        odd = kinds.filter(~pl.col("values").list.contains(pl.col("word"))).sort("line", "at")
        if odd.height:
            line, name, word = odd.select("line", "name", "word").row(0)
            raise InputError(f"line {line:,}: {word!r:.60} is no declared value of {name!r}.")
        named = pl.format("{}={}", "name", "word")
        return kinds.select("at", "value", item=pl.when("bare").then("name").otherwise(named))
