"""Finds the header among the first rows of a file, or that there is none."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from basketry.reading.infer import names, shapes
from basketry.reading.infer import suggestions as advice
from basketry.reading.options import Options

# How many rows a title may take.
_ABOVE = 30
_NUMERIC = re.compile(r"[-+]?[\d.,][\d.,:/\s+e-]*", re.IGNORECASE)


@dataclass(frozen=True)
class Top:
    """The first rows that are not blank, with their trimmed cells and their line numbers."""

    rows: list[list[str]]
    lines: list[int]

    def follows_gap(self, at: int) -> bool:
        return 0 < at < len(self.rows) and self.lines[at] > self.lines[at - 1] + 1


def filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell]


def extent(row: Sequence[str]) -> int:
    """The length of a row without the empty cells at its end."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)


def naming(top: Top, columns: Sequence[str]) -> int | None:
    """The row that holds the names of the columns, or most of them."""
    wanted = set(map(names.folded, columns))
    found = [len(wanted.intersection(map(names.folded, row))) for row in top.rows[:_ABOVE]]
    if not wanted or not any(found):
        return None
    at = found.index(max(found))
    # A single name could as well be an item of a basket.
    return at if found[at] > 1 or (_is_titled(top, at) and _is_new(top, at)) else None


def find_header(top: Top, options: Options) -> int | None:
    """The position of the row that names the columns, if any."""
    if (at := naming(top, options.columns)) is not None:
        return at
    candidates = [at for at in range(min(len(top.rows), _ABOVE)) if _is_titled(top, at)]
    for evidence in (_names_parts, _heads_values, _names_lists):
        for at in candidates:
            if evidence(top.rows[at], top.rows[at + 1 :]) and _is_new(top, at):
                return at
    if options.layout in ("onehot", "categorical"):
        return _assumed(top, candidates, options.layout)
    if not options.columns:
        _refuse_odd_start(top, options)
    return None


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
    has_series = len(series) >= max(2, len(cells) - 3) and counts
    has_roles = all(roles) or (any(roles) and _is_rectangle(row, body))
    return _spans(row, body) and (has_series or has_roles)


def _names_lists(row: list[str], _: list[list[str]]) -> bool:
    """Whether the row is such as `id,items`, which may stand above longer ones."""
    *ids, last = filled(row)
    return names.says_item(last) and all(map(names.says_basket, ids))


def _is_flags(rows: list[list[str]]) -> bool:
    return shapes.are_flag_words({cell.lower() for cell in set(chain.from_iterable(rows))})


def _heads_values(row: list[str], body: list[list[str]]) -> bool:
    """Whether truth values, numbers or dates stand below a row of something else."""
    if len(row) < 2 or not _is_rectangle(row, body) or len(filled(row)) < extent(row) / 2:
        return False
    inner = slice(1, -1) if len(row) > 3 else slice(1, None)
    if _is_flags([it[inner] for it in body]) and any(any(it[inner]) for it in body):
        return not _is_flags([row[inner]])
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
    raise advice.Undecided(
        "Its first row may be a header, or data.",
        [
            ("a header", {"layout": layout, "header": True}),
            ("data", {"layout": layout, "header": False}),
        ],
        top.rows,
    )


def _refuse_odd_start(top: Top, options: Options) -> None:
    """Refuse to take for baskets what is likelier a title or a header."""
    gap = next((at for at in range(1, _ABOVE) if top.follows_gap(at)), 0)
    is_title = gap and not any(map(top.follows_gap, range(gap + 1, gap + 10)))
    if remarks := next((at for at, row in enumerate(top.rows) if not row[0].startswith("# ")), 0):
        gap, is_title = remarks, True
    start, body = top.rows[: gap if is_title else 1], top.rows[gap if is_title else 1 :]
    if not (is_title or (len(start[0]) > 1 and _is_rectangle(start[0], body))):
        return
    cells, seen = filled([*chain(*start)]), Counter(filled([*chain(*body)]))
    # The share of cells that occur once estimates the chance that a basket's item is new.
    chance = (1 + sum(count == 1 for count in seen.values())) / (1 + seen.total())
    # A lone blank line below it, or the mark of a remark, is evidence too.
    doubt = 0.2 if is_title else 0.02
    if any(cell in seen for cell in cells) or chance ** len(cells) > doubt or len(body) < 10:
        return
    given = {"layout": options.layout or "rows"}
    choices: list[advice.Choice] = [
        ("baskets, after that start", {**given, "skip_rows": top.lines[len(start)] - 1}),
        ("baskets from the first row on", {**given, "header": False}),
    ]
    if not is_title and not options.layout:
        choices.insert(0, (advice.CATEGORICAL, {"layout": "categorical"}))
    raise advice.Undecided("It starts with what may be a title or a header.", choices, top.rows)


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
    key = {"basket": "column_1"}
    choices: list[advice.Choice] = [
        (advice.ROWS, {"layout": "rows", "header": False}),
        ("the same, after an id", {"layout": "rows", **key}),
    ]
    if is_table:
        choices.append((advice.LONG, {**key, "item": "column_2"}))
        if _is_flags(rows):
            choices.append((advice.ONEHOT, {"layout": "onehot"}))
        else:
            choices.append(
                (advice.CATEGORICAL, {"layout": "categorical", "header": _is_new(top, 0)})
            )
    raise advice.Undecided("It has no header, and may hold more than items.", choices, top.rows)
