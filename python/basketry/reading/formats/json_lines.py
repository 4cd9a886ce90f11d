"""JSON Lines, where a line is a list of items or a row of a table, and JSON arrays of the same."""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

import polars as pl

from basketry import _core
from basketry.errors import InputError
from basketry.reading.formats.text import MAX_LINE, Text
from basketry.reading.infer import names
from basketry.reading.options import Options
from basketry.reading.tables import HEAD_ROWS, Batch, Table, counted

_BETWEEN = re.compile(r"[\s,]*")


def is_json(sample: str) -> bool:
    """Whether the lines are objects, or lists that only JSON can have written."""
    return bool(re.match(r'\s*(\{\s*"[^\n]*":|\{\s*\n|\[\s*["\d\]])', sample)) and not re.search(
        r"(?m)^\['|(?<=[\"\d]), ?'", sample
    )


class JsonTable(Table):
    """The first values decide the columns and their types. Lists make one column, `items`."""

    implied = {"decimal": "."}  # noqa: RUF012

    def __init__(self, text: Text, options: Options) -> None:
        blocks = (
            _lines_of_array(text) if text.is_array else (block for _, block, _ in text.blocks())
        )
        first = next(blocks, b"")
        self._blocks = chain([first], blocks)
        values = [
            json.loads(line)
            for line in islice(
                filter(bytes.strip, first.split(b"\n", 2 * HEAD_ROWS)[: 2 * HEAD_ROWS]), HEAD_ROWS
            )
        ]
        self._bare = not any(isinstance(value, dict) for value in values)
        self._cells: dict[str, list[Any]] = {"items": values} if self._bare else {}
        for key, cell in chain.from_iterable(it.items() for it in values if isinstance(it, dict)):
            self._cells.setdefault(key, []).append(cell)
        cells = [*chain(*self._cells.values())]
        # Objects such as {"tea": 2} name only the items that they hold.
        self._sparse = len(cells) < len(self._cells) * len(values) and all(
            isinstance(it, int | float) for it in cells
        )
        self._sparse &= not (
            options.columns
            or options.layout == "categorical"
            or any(map(names.says_role, self._cells))
        )
        self._checks_keys = options.item is None and len(self._cells) > 2
        super().__init__(["items"] if self._sparse else list(self._cells))

    def settle(self, options: Options) -> Options:
        return super().settle(options) | ({"layout": "lists"} if self._sparse else {})

    def _read(self, columns: Sequence[str]) -> Iterator[Batch]:
        return counted(map(_bought if self._sparse else self._frame, self._blocks))

    def _frame(self, block: bytes) -> pl.DataFrame:
        if self._bare:
            block = b"".join(
                b'{"items":%b}\n' % line for line in block.split(b"\n") if line.strip()
            )
        elif self._checks_keys:
            keys = (
                pl.Series([block.decode()])
                .str.extract_all(r'"(?:[^"\\]|\\.)*"\s*:?')
                .explode()
                .unique()
            )
            new = {json.loads(key[:-1]) for key in keys if key.endswith(":")}.difference(
                self._cells
            )
            if new and not any(
                isinstance(it, dict) for cells in self._cells.values() for it in cells
            ):
                raise InputError(
                    f"the key {min(new)!r} is in none of the first {HEAD_ROWS:,} rows. Add it to "
                    "the first, as null."
                )
        # Numbers are read as text, since a float would merge integers past 2^53.
        schema = {name: _text_type(cells) for name, cells in self._cells.items()}
        frame = (
            pl.read_ndjson(block, schema=schema) if block.strip() else pl.DataFrame(schema=schema)
        )
        return pl.DataFrame([_typed(column, self._cells[column.name]) for column in frame])


def _text_type(cells: list[Any]) -> Any:
    return pl.List(pl.String) if any(isinstance(it, list) for it in cells) else pl.String


def _typed(text: pl.Series, cells: list[Any]) -> pl.Series:
    """A column with the type of its first `cells`, if all of it fits that."""
    kinds = {type(it) for cell in cells for it in (cell if isinstance(cell, list) else [cell])} - {
        type(None)
    }
    if text.dtype != pl.String:
        if kinds & {list, dict}:
            raise InputError(
                f"the lists of {text.name!r} hold lists or objects, and items are strings or "
                "integers."
            )
        return text.cast(pl.List(pl.Int64)) if kinds and kinds <= {int, float} else text
    if kinds == {bool} and text.is_in(["true", "false"]).all():
        return text == "true"
    for dtype in (pl.Int64, pl.Float64) if kinds and kinds <= {int, float} else ():
        numbers = text.cast(dtype, strict=False)
        if numbers.null_count() == text.null_count() and (
            dtype == pl.Int64 or not (numbers.abs() >= 2**53).any()
        ):
            return numbers
    return text


def _bought(block: bytes) -> pl.DataFrame:
    rows = (json.loads(line).items() for line in block.split(b"\n") if line.strip())
    try:
        return pl.DataFrame(
            _core.encode.to_list_column([key for key, n in row if n and n > 0] for row in rows)[0]
        )
    except (AttributeError, TypeError):
        raise InputError(
            "the first rows give a number for each item, and a later one does not."
        ) from None


def _lines_of_array(text: Text) -> Iterator[bytes]:
    """The values of one array, a line each."""
    decode, rest, opened = json.JSONDecoder().raw_decode, "", False
    for piece in codecs.iterdecode((block for _, block, _ in text.blocks()), "utf-8"):
        rest, at, lines = rest + piece, 0, []
        if not opened:
            at, opened = rest.index("[") + 1, True
        try:
            while True:
                start = _BETWEEN.match(rest, at).end()  # type: ignore[union-attr]
                at = decode(rest, start)[1]
                lines.append(rest[start:at].replace("\n", ""))
        except json.JSONDecodeError:
            rest = rest[at:]
        if len(rest) > MAX_LINE:
            raise InputError(f"a value is damaged, or past the limit of {MAX_LINE:,} characters.")
        yield "\n".join(lines).encode()
    if rest.strip() != "]" and not text.is_cut:
        raise InputError(f"the array is damaged from {rest.strip()!r:.60} on.")
