"""Tables as a workbook: a sheet of results, and a sheet that gives the format and the types."""

import datetime as dt
import io
import math
from pathlib import Path
from typing import Any

import polars as pl

from basketry.errors import InputError
from basketry.file_errors import excel_module
from basketry.saving.excel_cells import LOADED_AS, Stored, protected, restored, stored, unprotected
from basketry.saving.excel_looks import look_of
from basketry.saving.types import FORMAT, check_version, named_type, type_name

# Version 1 had lists as JSON, and dates, durations and decimals as text.
VERSION = 2
MAX_ROWS = 1_048_575
_MAX_COLUMNS = 16_384
# In UTF-16 units, of which a character takes one or two.
_MAX_TEXT = 32_767
# The name of a type, which lists an enum's labels, takes a cell for every so many characters.
_TYPE_PIECE = 10_000
_ELSEWHERE = "Save as .parquet or .csv."
_HEADING = {"bold": True, "bg_color": "#E8EDF2", "bottom": 1}


class _Exact(float):
    """XlsxWriter formats numbers with 16 digits, and some need 17."""

    def __format__(self, _: str) -> str:
        return repr(self)


def write(table: pl.DataFrame, path: Path) -> None:
    if table.height > MAX_ROWS or table.width > _MAX_COLUMNS:
        raise InputError(
            f"Excel holds {MAX_ROWS:,} rows of {_MAX_COLUMNS:,} columns, and the table has "
            f"{table.height:,} of {table.width:,}. {_ELSEWHERE}"
        )
    about = _about(table, columns := [stored(column) for column in table])
    # XlsxWriter leaves its archive open when the disk is full, so it gets no file.
    content = io.BytesIO()
    book = excel_module("xlsxwriter").Workbook(content, {"in_memory": True, "use_zip64": True})
    sheet = book.add_worksheet("results")
    for at, (column, dtype) in enumerate(zip(columns, table.dtypes, strict=True)):
        _write_column(book, sheet, at, column, dtype)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, table.height, table.width - 1)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)

    sheet = book.add_worksheet("format")
    sheet.set_column(0, 2, 24)
    for row, texts in enumerate(about):
        for at, text in enumerate(texts):
            sheet.write_string(row, at, protected(text))
    book.close()
    path.write_bytes(content.getbuffer())


def _about(table: pl.DataFrame, columns: list[Stored]) -> list[list[str]]:
    """The rows of the sheet `format`."""
    # A sheet ends with its last filled cell.
    filled = table.select(pl.any_horizontal(pl.all().is_not_null())).to_series().arg_true()
    empty_rows = table.height - (filled[-1] + 1 if len(filled) else 0)
    rows = [[FORMAT, str(VERSION), *([str(empty_rows)] if empty_rows else [])]]
    for column, kind in zip(columns, map(type_name, table.dtypes), strict=True):
        pieces = (kind[start : start + _TYPE_PIECE] for start in range(0, len(kind), _TYPE_PIECE))
        rows.append([column.cells.name, column.form, *pieces])
    return rows


def _write_column(book: Any, sheet: Any, at: int, column: Stored, dtype: pl.DataType) -> None:
    name, look = column.cells.name, look_of(column, dtype)
    placed = {"align": look.align, "valign": "top"}
    style = book.add_format(placed | {"num_format": look.number_format, "text_wrap": look.wraps})
    sheet.set_column(at, at, look.width)
    # The filter's button would hide the end of a heading at the right.
    heading = book.add_format(_HEADING | placed | {"indent": 2 * (look.align == "right")})
    sheet.write_string(0, at, _cell_text(name, "the heading", name[:40]), heading)
    for row, cell in enumerate(column.cells.to_list(), 1):
        if isinstance(cell, bool):
            sheet.write_boolean(row, at, cell, style)
        elif isinstance(cell, int | float) and math.isfinite(cell):
            sheet.write_number(row, at, _Exact(cell), style)
        elif isinstance(cell, dt.date):
            sheet.write_datetime(row, at, cell, style)
        elif cell is not None:
            sheet.write_string(row, at, _cell_text(str(cell), f"row {row - 1}", name), style)


def _cell_text(text: str, place: str, column: str) -> str:
    text = protected(text)
    if len(text) > _MAX_TEXT // 2 and len(text.encode("utf-16-le")) // 2 > _MAX_TEXT:
        raise InputError(
            f"Excel holds {_MAX_TEXT:,} characters in a cell, with an emoji counting as two, and "
            f"{place} of {column!r} has more. {_ELSEWHERE}"
        )
    return text


def read(path: Path) -> pl.DataFrame:
    book = excel_module("fastexcel").read_excel(path.read_bytes())
    about = pl.DataFrame()
    if "format" in book.sheet_names:
        about = book.load_sheet("format", header_row=None, dtypes="string").to_polars()
    kind, version, empty_rows, *_ = [*(cells[0] for cells in about), None, None, None]
    check_version(kind, version, VERSION)
    is_first = version == "1"
    about = about if is_first else pl.DataFrame(list(map(unprotected, about)))
    columns = dict(_described(row, is_first) for row in about[1:].iter_rows())

    # The headings are loaded as cells, since fastexcel would change some.
    headings = book.load_sheet("results", header_row=None, n_rows=1, dtypes="string").to_polars()
    names = [(heading if is_first else unprotected(heading))[0] or "" for heading in headings]
    # A column that was added in Excel is text.
    described = [columns.get(name, ("text", pl.String())) for name in names]
    loaded_as = {at: LOADED_AS[form] for at, (form, _) in enumerate(described)}
    sheet = book.load_sheet("results", dtypes=loaded_as).to_polars()
    table = pl.DataFrame(
        {
            name: restored(Stored(cells if is_first else unprotected(cells), form), dtype)
            for cells, name, (form, dtype) in zip(sheet, names, described, strict=True)
        }
    )
    return pl.concat([table, table.clear(int(empty_rows))]) if empty_rows else table


def _described(row: tuple[Any, ...], is_first: bool) -> tuple[str, tuple[str, pl.DataType]]:
    """A column's name, with the form of its cells and its type, from its row of `format`."""
    if is_first:
        dtype = named_type(row[1])
        return row[0], ("number" if dtype.is_float() else "text", dtype)
    name, form, *pieces = row
    if form not in LOADED_AS:
        raise InputError(f"the form {form!r} of the column {name!r} is unknown.")
    return name, (form, named_type("".join(filter(None, pieces))))
