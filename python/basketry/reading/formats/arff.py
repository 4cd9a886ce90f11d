"""Weka's ARFF, dense or sparse. The header decides what the items are."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from basketry.errors import InputError, Suggestion
from basketry.reading.columns import NO, YES
from basketry.reading.formats.text import Text, lines_of
from basketry.reading.infer import names
from basketry.reading.joined import QUOTED, unquoted
from basketry.reading.lists import MISSING
from basketry.reading.options import Options
from basketry.reading.tables import Batch, Table, counted

MAX_OMITTED = 200_000_000
_ATTRIBUTE = re.compile(
    rf"(?im)^[ \t]*@attribute\s+({QUOTED}|[^\s{{]+)\s*(\{{(?:{QUOTED}|[^}}])*+\}}|\w*)"
)
_CELL = rf"{QUOTED}|[^,\s]+"
_WEIGHT = r"[,\s]+\{\s*([^\s{}]+)\s*\}$"
_OPTIONS = (
    "layout",
    "ignore",
    "bins",
    "null_values",
    "max_basket_size",
    "skip_last",
    "audit",
    "encoding",
    "member",
)
_TEXT, _VALUE, _WORD = pl.col("text"), pl.col("value"), pl.col("word")


class ArffTable(Table):
    """A list of items a row. An attribute with one declared value is an item, as one of truth
    values or numbers is in the one-hot layout. Any other gives `attribute=value`."""

    def __init__(self, text: Text, options: Options) -> None:
        super().__init__(["items"])
        if options.given.keys() - set(_OPTIONS) or options.layout not in (
            None,
            "categorical",
            "onehot",
        ):
            raise InputError(
                "an ARFF header decides how it is read. Only ignore=, bins=, null_values= and "
                'layout="onehot" apply.'
            )
        data = re.search(r"(?im)^[ \t]*@data\b", text.sample)
        declared = _ATTRIBUTE.findall(text.sample[: data.start()]) if data else []
        if data is None or not declared:
            raise InputError("an ARFF file needs @attribute lines, and then a line @data.")
        self._pieces, self._omitted = text.pieces(text.sample.count("\n", 0, data.end()) + 1), 0
        kind, values = pl.col("type"), pl.col("values")
        found = pl.DataFrame(declared, ["name", "type"], orient="row").select(
            at=pl.int_range(pl.len()),
            name=unquoted(pl.col("name")),
            values=kind.str.extract(r"(?s)^\{(.*)\}$")
            .str.extract_all(_CELL)
            .list.eval(unquoted(pl.element())),
            numeric=kind.str.to_lowercase().is_in(["numeric", "real", "integer"]),
        )
        self._width, self._absent = found.height, ["?", "", *options.null_values]
        self._ignored = [names.resolve(name, found["name"].to_list()) for name in options.ignore]
        are_flags = values.list.eval(pl.element().str.to_lowercase().is_in([*YES, *NO])).list.all()
        self._attributes = found.filter(~pl.col("name").is_in(self._ignored)).with_columns(
            bare=values.list.len().eq_missing(1),
            flag=(pl.col("numeric") | are_flags.fill_null(False)) & (options.layout == "onehot"),
        )
        valued = self._attributes.filter(~pl.col("bare"), ~pl.col("flag"))
        self.attributes, self.numeric = (
            valued["name"].to_list(),
            valued.filter("numeric")["name"].to_list(),
        )
        # A cell that a sparse row omits has the first declared value, or is 0.
        usual = pl.when("numeric").then(pl.lit("0")).otherwise(values.list.first())
        self._usual = (
            self._attributes.with_columns(word=usual).select("at", item=_item()).drop_nulls()
        )

    def settle(self, options: Options) -> Options:
        return options | {"layout": "lists", "ignore": None}

    def _read(self, columns: Sequence[str]) -> Iterator[Batch]:
        return counted(self._baskets(rows) for piece in self._pieces for rows in self._rows(*piece))

    def _rows(self, line: int, piece: str) -> Iterator[pl.DataFrame]:
        text = _TEXT.str.extract(rf"^((?:{QUOTED}|[^%])*)") if "%" in piece else _TEXT
        rows = lines_of(piece, line).with_columns(text.str.strip_chars()).filter(_TEXT != "")
        if "{" in piece:
            weight = _TEXT.str.extract(_WEIGHT)
            if (
                odd := rows.with_columns(weight=weight).filter(
                    weight.is_not_null(), weight.cast(float, strict=False).ne_missing(1)
                )
            ).height:
                raise InputError(
                    f"line {odd['line'][0]:,} has the weight {odd['weight'][0]}, and every basket "
                    "counts once. Remove the weights, or repeat the rows."
                )
            rows = rows.with_columns(_TEXT.str.replace(_WEIGHT, ""))
            self._omitted += int(rows["text"].str.starts_with("{").sum()) * self._usual.height
            if self._omitted > MAX_OMITTED:
                raise InputError(
                    f"its sparse rows stand for more items than the limit of {MAX_OMITTED:,}.",
                    [Suggestion({"layout": "onehot"}, "makes no items of zeros")],
                )
        inner = _TEXT.str.strip_prefix("{").str.strip_suffix("}")
        is_plain = not any(it in piece for it in "'\" \t{")
        rows = rows.with_columns(
            value=inner.str.split(",") if is_plain else inner.str.extract_all(_CELL)
        )
        return (
            rows.iter_slices(2**21 // (self._usual.height + 1) + 1) if rows.height else iter([rows])
        )

    def _baskets(self, rows: pl.DataFrame) -> pl.DataFrame:
        sparse, dense = (rows.filter(_TEXT.str.starts_with("{") == it) for it in (True, False))
        if (odd := dense.filter(_VALUE.list.len() != self._width)).height:
            raise InputError(
                f"line {odd['line'][0]:,} has {len(odd['value'][0]):,} values for {self._width:,} "
                "attributes."
            )
        dense = (
            dense.select("line", "value")
            .explode("value")
            .select("line", at=pl.int_range(pl.len()) % self._width, value=_VALUE)
        )
        words = sparse.select("line", "value").explode("value")
        given = words.select(
            pl.col("line").gather_every(2), at=_VALUE.gather_every(2).cast(int, strict=False)
        )
        lines = pl.concat(
            [
                sparse.filter(_VALUE.list.len() % 2 == 1)["line"],
                given.filter(~pl.col("at").is_between(0, self._width - 1).fill_null(False))["line"],
            ]
        )
        if len(lines):
            raise InputError(f"line {lines[0]:,} has a cell that is no position and value.")
        cells = pl.concat([dense, given.with_columns(words["value"].gather_every(2, 1))])
        # Few cells differ, so each kind is worked out once.
        kinds = self._items(cells.group_by("at", "value").agg(pl.col("line").min(), pl.len()))
        omitted = (
            sparse.select("line").join(self._usual, how="cross").join(given, ["line", "at"], "anti")
        )
        found = pl.concat(
            it.select("line", "item") for it in (cells.join(kinds, ["at", "value"]), omitted)
        )
        self.dropped.update({f"column {name}": rows.height for name in self._ignored})
        baskets = rows.join(
            found.group_by("line").agg(items="item"), "line", "left", maintain_order="left"
        )
        return baskets.select(pl.col("items").fill_null([]))

    def _items(self, kinds: pl.DataFrame) -> pl.DataFrame:
        """The `item` for each `at` and `value` that gives one."""
        kinds, absent = kinds.join(self._attributes, on="at"), _VALUE.is_in(self._absent)
        # In a basket, what is unknown was not bought.
        self.dropped[MISSING] += int(kinds.filter(absent, ~pl.col("bare"))["len"].sum())
        number = (unquoted(_VALUE).cast(float, strict=False) + 0.0).cast(str).str.strip_suffix(".0")
        kinds = kinds.filter(~absent).with_columns(
            word=pl.when("numeric").then(number).otherwise(unquoted(_VALUE))
        )
        if (odd := kinds.filter(_WORD.is_null() | ~pl.col("values").list.contains(_WORD))).height:
            line, name, value = odd.sort("line", "at").select("line", "name", "value").row(0)
            raise InputError(f"line {line:,}: {value!r:.60} is no declared value of {name!r}.")
        return kinds.select("at", "value", item=_item()).drop_nulls()


def _item() -> pl.Expr:
    """The item that an attribute's `word` gives, if any."""
    is_true = _WORD.str.to_lowercase().is_in(YES) | (_WORD.cast(float, strict=False) > 0)
    named = pl.when(~pl.col("flag")).then(pl.format("{}={}", "name", "word"))
    return pl.when(pl.col("bare") | (pl.col("flag") & is_true)).then("name").otherwise(named)
