"""Finds the header among the first rows of a file, or that there is none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import polars as pl

from basketry.errors import Suggestion
from basketry.reading.infer import names, shapes
from basketry.reading.infer.candidates import MEANINGS, as_layout
from basketry.reading.infer.suggestions import Undecided
from basketry.reading.options import Options

# How many rows a title may take.
_ABOVE = 30
_NUMERIC = re.compile(r"[-+]?[\d.,][\d.,:/\s+e-]*", re.IGNORECASE)


@dataclass(frozen=True)
class Top:
    """The first rows that are not blank: their trimmed cells, and their first and last lines."""

    rows: list[list[str]]
    lines: list[int]
    ends: list[int]

    @classmethod
    def of(cls, rows: pl.DataFrame, breaks_lines: bool = False) -> "Top":
        """From each row's `line` and `cells`."""
        top = cls([], [], [])
        for line, cells in rows.iter_rows():
            if any(row := list(map(str.strip, cells))):
                top.rows.append(row)
                top.lines.append(line)
                top.ends.append(line + breaks_lines * "".join(cells).count("\n"))
        return top

    def follows_gap(self, at: int) -> bool:
        return 0 < at < len(self.rows) and self.lines[at] > self.ends[at - 1] + 1

    def title_rows(self) -> int:
        """How many rows are set off as a title is: as remarks, or by a lone blank line."""
        gap = next((at for at in range(1, _ABOVE) if self.follows_gap(at)), 0)
        remarks = next((at for at, row in enumerate(self.rows) if not row[0].startswith("# ")), 0)
        return remarks or (0 if any(map(self.follows_gap, range(gap + 1, gap + 10))) else gap)


def filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell]


def extent(row: Sequence[str]) -> int:
    """The length of a row without the empty cells at its end."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)


def naming(top: Top, columns: Sequence[str]) -> tuple[int | None, int]:
    """The row that holds the names of the columns, or most of them, and how many it holds."""
    wanted = set(map(names.folded, columns))
    found = [
        len(wanted.intersection(map(names.folded, row))) for row in top.rows[:_ABOVE] if wanted
    ]
    at = found.index(max(found)) if any(found) else None
    # A single name could as well be an item of a basket.
    is_sure = at is not None and (found[at] > 1 or (_is_titled(top, at) and _is_new(top, at)))
    return (at, max(found)) if is_sure else (None, 0)


def find_header(top: Top, options: Options) -> int | None:
    """The position of the row that names the columns, if any."""
    if (at := naming(top, options.columns)[0]) is not None:
        return at
    candidates = [at for at in range(min(len(top.rows), _ABOVE)) if _is_titled(top, at)]
    for evidence in (_names_parts, _heads_values, _names_lists):
        for at in candidates:
            if evidence(top.rows[at], top.rows[at + 1 :]) and _is_new(top, at):
                return at
    first, *body = top.rows
    if (
        len(body) > 3
        and any(not all(row[: extent(row)]) for row in body)
        and all(
            extent(row) <= len(first)
            and all(cell in ("", name) for cell, name in zip(row, first, strict=False))
            for row in body
        )
    ):
        ways = [
            as_layout("rows", header=True),
            Suggestion({"layout": "rows", "header": False}, "the first row is a basket too"),
        ]
        raise Undecided("Each column holds only the word in its first row.", ways, top.rows)
    return (
        _assumed(top, candidates, options.layout)
        if options.layout in ("onehot", "categorical")
        else None
    )


def _is_titled(top: Top, at: int) -> bool:
    """Whether all rows above this one could be a title."""
    cells = len(filled(top.rows[at]))
    return top.follows_gap(at) or all(len(filled(row)) < cells for row in top.rows[:at])


def _is_new(top: Top, at: int) -> bool:
    """Whether the row's words are found nowhere below, as those of a basket would be."""
    row = top.rows[at]
    words = {cell for cell in row if cell and not _NUMERIC.fullmatch(cell)}
    below = [it for it in top.rows[at + 1 :] if it != row]
    return words.isdisjoint(chain.from_iterable(below)) and (bool(below) or at == len(top.rows) - 1)


def _spans(row: list[str], body: list[list[str]]) -> bool:
    return 10 * sum(extent(it) > extent(row) for it in body) <= len(body)


def _is_rectangle(row: list[str], body: list[list[str]]) -> bool:
    return bool(body) and _spans(row, body) and len({len(it) for it in body[:-1] or body}) == 1


def _names_parts(row: list[str], body: list[list[str]]) -> bool:
    """Whether the row holds such names as `order_id` or `Item 1`."""
    cells = filled(row)
    stem, series = names.numbered(cells)
    roles = [names.says_role(cell) for cell in cells]
    # Baskets of integers can begin with 1, 2, 3 as well.
    counts = bool(stem) or (bool(body) and not _NUMERIC.fullmatch(filled(body[0])[-1]))
    is_item = re.compile(rf"(?i){re.escape(stem)}[\W_]*\d+").fullmatch
    goes_on = stem and any(map(is_item, chain.from_iterable(body[:20])))
    has_series = len(series) >= max(2, len(cells) - 3) and counts and not goes_on
    has_roles = all(roles) or (any(roles) and _is_rectangle(row, body))
    return _spans(row, body) and (has_series or has_roles)


def _names_lists(row: list[str], _: list[list[str]]) -> bool:
    """Whether the row is such as `id,items`, which may stand above longer ones."""
    *ids, last = filled(row)
    return (names.says_item(last) or names.says_list(last)) and all(map(names.says_basket, ids))


def _is_flags(rows: list[list[str]]) -> bool:
    return shapes.are_flag_words({cell.lower() for cell in set(chain.from_iterable(rows))})


def _heads_values(row: list[str], body: list[list[str]]) -> bool:
    """Whether truth values, numbers or dates stand below a row of something else."""
    if len(row) < 2 or not _is_rectangle(row, body) or len(filled(row)) < extent(row) / 2:
        return False
    inner = slice(1, -1) if len(row) > 3 else slice(1, None)
    if _is_flags([it[inner] for it in body]) and any(any(it[inner]) for it in body):
        return not _is_flags([row[inner]])
    if (
        len(row) > 3
        and shapes.two_words(chain.from_iterable(it[inner] for it in body))
        and shapes.repeat_often([filled(it) for it in body])
    ):
        return not _is_flags([row[inner]]) and len(set(row)) == len(row)
    if any(map(_NUMERIC.fullmatch, row)):
        return False
    columns = (filled(cells) for cells in zip(*body[:50], strict=False))
    return any(len(it) > 1 and all(map(_NUMERIC.fullmatch, it)) for it in columns)


def _assumed(top: Top, candidates: list[int], layout: str) -> int | None:
    """The header for a layout that as a rule has one."""
    at = next((at for at in candidates if _spans(top.rows[at], top.rows[at + 1 :])), 0)
    row = top.rows[at]
    if layout == "onehot" and _is_flags([row]):
        return None
    if _is_new(top, at) and not all(map(_NUMERIC.fullmatch, filled(row))):
        return at
    ways = [Suggestion({"header": True}, "a header"), Suggestion({"header": False}, "data")]
    raise Undecided("Its first row may be a header, or data.", ways, top.rows)


def layout_without_header(top: Top) -> str:
    """The layout of a file without a header, unless it may be a table of another kind."""
    if all(extent(row) == 1 for row in top.rows):
        return "lists"
    rows = [filled(row) for row in top.rows]
    firsts, others = [row[0] for row in rows], [cell for row in rows for cell in row[1:]]
    digits = re.compile(r"\d").search
    is_coded = all(map(digits, firsts)) and 2 * sum(map(bool, map(digits, others))) < len(others)
    is_serial = len(set(firsts)) == len(rows) >= 10 and 2 * len(set(others)) < len(others)
    is_table = len(set(map(len, rows))) == 1 and len(set(map(tuple, rows))) > 2
    apart = shapes.first_is_apart(rows) and len(set(firsts)) > 1
    is_numeric = all(map(_NUMERIC.fullmatch, {*firsts, *others}))
    counts_up = is_numeric and firsts[:5] in (list("01234"), list("12345")) and is_serial
    if not (
        (apart and (is_coded or is_serial or is_table))
        or (is_table and (is_numeric or shapes.repeat_often(rows)))
        or counts_up
    ):
        return "rows"
    ways = [
        as_layout("rows", header=False),
        Suggestion({"layout": "rows", "basket": "column_1"}, "the same, after an id"),
    ]
    if is_table:
        ways.append(Suggestion({"basket": "column_1", "item": "column_2"}, MEANINGS["long"]))
        ways.append(
            as_layout("onehot")
            if _is_flags(rows)
            else as_layout("categorical", header=_is_new(top, 0))
        )
        if shapes.is_in_runs(pl.Series(firsts[1:])):
            ways.insert(0, ways.pop(2))
    if (
        _is_new(top, 0)
        and _spans(top.rows[0], top.rows[1:])
        and not any(map(_NUMERIC.fullmatch, rows[0]))
    ):
        ways.insert(0, Suggestion({"header": True}, "the first row is a header"))
    raise Undecided("It has no sure header, and may hold more than items.", ways, top.rows)
