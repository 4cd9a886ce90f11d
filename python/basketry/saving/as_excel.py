"""Tables as a workbook: a sheet of results, and a sheet that gives the format and the types."""

from pathlib import Path
from typing import Any

import polars as pl

from basketry.errors import InputError
from basketry.file_errors import excel_module
from basketry.saving.text_values import from_text, to_text
from basketry.saving.types import FORMAT, VERSION, check_version, named_type, type_name

MAX_ROWS = 1_048_575
_MAX_COLUMNS = 16_384
_MAX_TEXT = 32_767
_ELSEWHERE = "Save as .parquet or .csv."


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
    columns = [_storable(column) for column in table]
    xlsxwriter = excel_module("xlsxwriter")
    book = xlsxwriter.Workbook(path, {"in_memory": True, "use_zip64": True})
    sheet, about = book.add_worksheet("results"), book.add_worksheet("format")
    bold = book.add_format({"bold": True})
    for at, column in enumerate(columns):
        sheet.write_string(0, at, column.name, bold)
        _write_cells(sheet, at, column)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, table.height, table.width - 1)
    types = [(name, type_name(dtype)) for name, dtype in table.schema.items()]
    for row, (key, value) in enumerate([(FORMAT, str(VERSION)), *types]):
        about.write_string(row, 0, key)
        about.write_string(row, 1, value)
    about.set_column(0, 1, 24)
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None


def _storable(column: pl.Series) -> pl.Series:
    """The column as truth values, as numbers that Excel keeps whole, or else as text."""
    dtype = column.dtype
    small = dtype.is_integer() and (column.cast(pl.Float64).abs() < 1e15).all()
    if small or dtype.is_float() or dtype == pl.Boolean:
        return column
    text = column.to_frame().select(to_text(pl.first(), dtype)).to_series().alias(column.name)
    if (row := (text.str.len_chars() > _MAX_TEXT).arg_true().first()) is not None:
        raise InputError(
            f"Excel holds {_MAX_TEXT:,} characters in a cell, and row {row!r} of {column.name!r} "
            f"has more. {_ELSEWHERE}"
        )
    return text


def _write_cells(sheet: Any, at: int, column: pl.Series) -> None:
    width = len(column.name) + 4
    if column.dtype == pl.String:
        width = max(width, int(column.str.len_chars().quantile(0.95) or 0))
    sheet.set_column(at, at, min(max(width, 12), 60))
    for row, cell in enumerate(column.to_list(), 1):
        if isinstance(cell, bool):
            sheet.write_boolean(row, at, cell)
        elif isinstance(cell, int | float) and cell - cell == 0:
            sheet.write_number(row, at, _Exact(cell))
        elif cell is not None:
            sheet.write_string(row, at, str(cell))


def read(path: Path) -> pl.DataFrame:
    book = excel_module("fastexcel").read_excel(path)
    about: list[Any] = [(None, None)]
    if "format" in book.sheet_names:
        about = book.load_sheet("format", header_row=None, dtypes="string").to_polars().rows()
    check_version(*about[0])
    types = {name: named_type(kind) for name, kind in about[1:]}
    # As text, a number would be rounded.
    stored = {name: "float" if dtype.is_float() else "string" for name, dtype in types.items()}
    cells: pl.DataFrame = book.load_sheet("results", dtypes=stored).to_polars()
    return cells.select(
        from_text(pl.nth(at), types.get(name, pl.String())).alias(name)
        for at, name in enumerate(cells.columns)
    )
