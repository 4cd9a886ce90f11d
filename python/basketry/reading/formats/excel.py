"""Workbooks: finds the sheet that holds the table, and reads its cells as text."""

from typing import Any

import polars as pl

from basketry.errors import InputError
from basketry.file_errors import excel_module
from basketry.reading.formats.grid import BETWEEN, Grid, Heading, is_filled, top_of
from basketry.reading.formats.text import NO_BREAK_SPACE
from basketry.reading.infer import names
from basketry.reading.infer.header import naming
from basketry.reading.infer.suggestions import Undecided

# A sheet of notes has no more rows than this.
_NOTES = 10


def table(workbook: bytes, sheet: str | None, heading: Heading) -> Grid:
    """The table in a workbook. Other sheets are reported as dropped."""
    book = excel_module("fastexcel").read_excel(workbook)
    wanted = [
        it for it in book.sheet_names if sheet is None or names.folded(it) == names.folded(sheet)
    ]
    if not wanted:
        raise InputError(f"there is no sheet {sheet!r}, only {names.listed(book.sheet_names)}.")
    sheets = {name: _records(book, name) for name in wanted}
    filled = {name: records.filter(is_filled(records["text"])) for name, records in sheets.items()}
    chosen = _choose({name: it for name, it in filled.items() if it.height}, heading)
    grid = Grid(iter([sheets[chosen]]), "row", heading)
    grid.dropped.update(
        {f"sheet {name}": it.height for name, it in filled.items() if name != chosen}
    )
    return grid


def _records(book: Any, name: str) -> pl.DataFrame:
    cells = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
    if cells.is_empty():
        cells = pl.DataFrame(schema={"cell": pl.String})
    row = pl.concat_str(pl.all().fill_null("").str.replace_all(BETWEEN, ""), separator=BETWEEN)
    records: pl.DataFrame = cells.select(
        text=row.str.normalize("NFC").str.replace_all(NO_BREAK_SPACE, " ")
    )
    return records.with_row_index("line", offset=1)


def _choose(sheets: dict[str, pl.DataFrame], heading: Heading) -> str:
    if not sheets:
        raise InputError("the workbook is empty.")
    columns = heading.options.columns
    fitting = [name for name, rows in sheets.items() if naming(top_of(rows), columns) is not None]
    fitting = fitting or [name for name, rows in sheets.items() if rows.height > _NOTES]
    if len(fitting := fitting or list(sheets)) == 1:
        return fitting[0]
    given = heading.options.by_column | ({"layout": it} if (it := heading.options.layout) else {})
    raise Undecided(
        "Several sheets hold tables.",
        [(f"{sheets[name].height:,} rows", {"sheet": name, **given}) for name in fitting],
        top_of(sheets[fitting[0]]).rows,
    )
