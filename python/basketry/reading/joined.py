"""Text cells that each hold several items."""

import polars as pl

from basketry.reading.columns import is_text

_SEPARATORS = (",", ";", "|", "\t")
_BRACKETED = r"(?s)^\s*(\[.*\]|\{.*\})?\s*$"
QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""


def separator_of(cells: pl.Series) -> str | None:
    """The separator that most cells hold, if any holds one."""
    if not cells.str.contains_any(list(_SEPARATORS)).any():
        return None
    return max(_SEPARATORS, key=lambda it: cells.str.contains(it, literal=True).sum())


def are_bracketed(cells: pl.Series) -> bool:
    """Whether the cells are lists as Python, JSON or arules writes them."""
    return bool(cells.str.contains(r"^\s*[\[{]").any() and cells.str.contains(_BRACKETED).all())


def look_joined(cells: pl.Series, separator: str | None) -> bool:
    """Whether cells are lists of items, and not labels with a separator in them.

    In labels such as `Milk, whole`, a word keeps to its side of the comma.
    """
    if separator is None:
        return False
    rows = [[it.strip() for it in cell.split(separator)] for cell in cells.drop_nulls().unique()]
    firsts, others = {row[0] for row in rows}, {it for row in rows for it in row[1:]}
    several = sum(len(row) > 1 for row in rows)
    return 4 * several >= len(rows) and (bool(firsts & others) or are_bracketed(cells))


def unquoted(text: pl.Expr) -> pl.Expr:
    """Text without the quotes around it and the backslashes within, if it is in quotes."""
    inner = text.str.slice(1).str.head(-1).str.replace_all(r"""\\(['"\\%])""", "$1")
    return pl.when(text.str.contains(f"^(?:{QUOTED})$")).then(inner).otherwise(text)


class Splitter:
    """Splits a column batch by batch. The first batch that shows how items are joined decides."""

    def __init__(self, trim: bool) -> None:
        self._trim = trim
        self._separator: str | None = None
        self._bracketed: bool | None = None

    def __call__(self, cells: pl.Series) -> pl.Series:
        if self._bracketed is None and cells.null_count() < len(cells):
            self._bracketed = are_bracketed(cells)
        if self._bracketed:
            return _unbracket(cells)
        self._separator = self._separator or separator_of(cells)
        lists = cells.str.split(self._separator or ",")
        return lists.list.eval(pl.element().str.strip_chars()) if self._trim else lists


def _unbracket(cells: pl.Series) -> pl.Series:
    inner = cells.str.replace(r"(?s)^\s*[\[{](.*)[\]}]\s*$", "$1")
    item = pl.element().str.strip_chars()
    as_json = pl.when(item.str.contains(r'^"([^"\\]|\\["\\/nrt]|\\u[0-9a-f]{4})*"$')).then(item)
    return inner.str.extract_all(rf"{QUOTED}|[^,\s][^,]*").list.eval(
        pl.coalesce(as_json.str.json_decode(pl.String), unquoted(item))
    )


def is_joined(cells: pl.Series) -> bool:
    """Whether a column is of text that joins several items."""
    if not is_text(cells.dtype):
        return False
    text = cells.cast(pl.String)
    return look_joined(text, separator_of(text))
