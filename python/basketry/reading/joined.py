"""Text cells that each hold several items."""

import re
from collections.abc import Sequence

import polars as pl

from basketry.errors import Suggestion
from basketry.reading.columns import is_text

# With the commas and semicolons of Chinese, Japanese and Arabic.
SEPARATORS = ",;|\t\n\u3001\uff0c\uff1b\u060c\u061b"
NAMED = {"\\t": "\t", "tab": "\t", "space": " ", "\\n": "\n", "newline": "\n"}
QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
# A count before a label or after it: `2x tea`, `tea x 2`, `tea=2`, `tea (2)`.
COUNT = (
    r"^\d+ ?[x\u00d7*] +|^\d+[\u00d7*]"
    r"| +[x\u00d7*] ?\d+$|[\u00d7*]\d+$| ?[=:] ?\d+(?:\.\d+)?$| \(\d+\)$"
)
_BRACKETED = r"""(?s)^\s*(\[.*\]|\{.*\}|\((['"].*)?\))?\s*$"""


def _joints(cells: Sequence[str], separator: str) -> int:
    """How often a separator stands next to what elsewhere starts or ends a cell.

    Items do that. In labels such as `Milk, whole`, a word keeps to its side of the comma.
    """
    split = re.compile(f"([{re.escape(SEPARATORS + separator)}])").split
    rows = [split(cell.strip()[: 2**12]) for cell in cells]
    firsts, lasts = ({row[at].strip() for row in rows} for at in (0, -1))
    return sum(
        row[at] == separator and (row[at - 1].strip() in lasts or row[at + 1].strip() in firsts)
        for row in rows
        for at in range(1, len(row), 2)
    )


def likeliest(cells: Sequence[str], separators: Sequence[str]) -> list[str]:
    """The separators that may stand between the items of these cells, the likeliest first."""
    if len(separators) < 2:
        return list(separators)
    joints = {it: _joints(cells, it) for it in separators}
    rivals = [it for it in separators if 20 * joints[it] >= max(joints.values())]
    return sorted(rivals, key=lambda it: -joints[it])


def held(cells: pl.Series, separators: str = SEPARATORS) -> list[str]:
    """The separators that some cell holds."""
    found = cells.filter(cells.str.contains_any(list(separators)))
    return [it for it in separators if len(found) and found.str.contains(it, literal=True).any()]


def joining(cells: pl.Series, separators: str = SEPARATORS) -> list[str]:
    """The separators that make lists of a good part of the distinct cells of a column."""
    if not is_text(cells.dtype):
        return []
    text = list(set(filter(None, cells.to_list())))
    everything = "".join(text)
    common = [
        it
        for it in separators
        if it in everything and 4 * sum(it in cell for cell in text) >= len(text)
    ]
    return [it for it in common if _joints(text, it) or are_bracketed(pl.Series(text))]


def are_bracketed(cells: pl.Series) -> bool:
    """Whether the cells are lists as Python, JSON or arules writes them."""
    return bool(cells.str.contains(r"^\s*[\[{(]").any() and cells.str.contains(_BRACKETED).all())


def doubts(cells: pl.Series, may_be_labels: bool) -> list[Suggestion]:
    """The ways to split a column of text, if its first cells leave more than one."""
    text = cells.cast(pl.String).drop_nulls()
    found = [] if are_bracketed(text) else likeliest(text.to_list(), held(text))
    ways = [Suggestion({"item_separator": it}, f"{it!r} separates items") for it in found]
    if may_be_labels and found and not _joints(text.to_list(), found[0]):
        repeats = text.filter(text.str.contains(found[0], literal=True)).is_duplicated().any()
        ways[:0] = [Suggestion({"item_separator": ""}, "a cell is one item")] * repeats
    return ways if len(ways) > 1 else []


def unquoted(text: pl.Expr) -> pl.Expr:
    """Text without the quotes around it and the backslashes within, if it is in quotes."""
    escapes = {f"\\{it}": it for it in "\\'\"%"} | {"\\n": "\n", "\\t": "\t", "\\r": "\r"}
    inner = text.str.slice(1).str.head(-1).str.replace_many(escapes)
    return pl.when(text.str.contains(f"^(?:{QUOTED})$")).then(inner).otherwise(text)


class Splitter:
    """Splits a column batch by batch. Unless it is told, the first cells that show how decide."""

    def __init__(self, separator: str | None, trim: bool) -> None:
        self._trim, self._separator = trim, NAMED.get(separator or "", separator)
        self._bracketed = None if separator is None else False

    def __call__(self, cells: pl.Series) -> pl.Series:
        if self._bracketed is None and cells.null_count() < len(cells):
            self._bracketed = are_bracketed(cells)
        if self._bracketed:
            return _unbracket(cells)
        if self._separator is None:
            first = cells.drop_nulls().head(1000)
            first = (
                first
                if held(first)
                else cells.filter(cells.str.contains_any(list(SEPARATORS))).head(1000)
            )
            self._separator = next(iter(likeliest(first.to_list(), held(first))), None)
        lists = cells.str.split(self._separator or "\0")
        return lists.list.eval(pl.element().str.strip_chars()) if self._trim else lists


def _unbracket(cells: pl.Series) -> pl.Series:
    inner = cells.str.replace(r"(?s)^\s*[\[{(](.*)[\]})]\s*$", "$1")
    item = pl.element().str.strip_chars()
    as_json = pl.when(item.str.contains(r'^"([^"\\]|\\["\\/nrt]|\\u[0-9a-f]{4})*"$')).then(item)
    return inner.str.extract_all(rf"{QUOTED}|[^,\s][^,]*").list.eval(
        pl.coalesce(as_json.str.json_decode(pl.String), unquoted(item))
    )
