"""Workbooks: finds the sheet that holds the table, and reads its cells as text."""

import copy
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from multiprocessing.pool import ThreadPool
from typing import Any
from xml.etree import ElementTree

import polars as pl

from basketry.errors import InputError, Suggestion
from basketry.file_errors import excel_module
from basketry.reading.formats.grid import Grid
from basketry.reading.infer import names
from basketry.reading.infer.header import Top, naming
from basketry.reading.infer.suggestions import Undecided
from basketry.reading.options import Options
from basketry.reading.tables import HEAD_ROWS, slices

MAX_CELLS = 100_000_000
MAX_UNPACKED = 2**32
# A sheet of notes has no more rows than this.
_NOTES = 10


@dataclass
class _Survey:
    """What a sheet's XML says that its reader does not, or only by running out of memory."""

    # From the first cell to the last row and column with a value.
    cells: int = 0
    # The column, first row and last row of cells that are merged downwards.
    merged: list[tuple[int, int, int]] = field(default_factory=list)
    has_long_numbers: bool = True


class Workbook:
    def __init__(self, content: bytes) -> None:
        self._surveys = _surveys(content) if zipfile.is_zipfile(io.BytesIO(content)) else {}
        self._book = _interruptibly(excel_module("fastexcel").read_excel, content)
        self._loaded: dict[str, pl.DataFrame] = {}

    def first_rows(self) -> "Workbook":
        book = copy.copy(self)
        book._loaded = {name: cells.head(HEAD_ROWS) for name, cells in self._loaded.items()}
        return book

    def table(self, options: Options) -> Grid:
        """The sheet that is named, or else the one that fits. Others are reported as dropped."""
        sheets = self._book.sheet_names
        wanted = [it for it in sheets if names.folded(options.sheet or it) == names.folded(it)]
        if not wanted:
            raise InputError(f"there is no sheet {options.sheet!r}, only {names.listed(sheets)}.")
        surveys = {name: self._surveys.get(name, _Survey()) for name in wanted}
        huge = [name for name in wanted if surveys[name].cells > MAX_CELLS]
        for name in set(wanted).difference(huge, self._loaded):
            self._loaded[name] = _interruptibly(self._load, name, surveys[name])
        filled = {
            name: _filled(self._loaded[name], options.skip_rows or 0)
            for name in wanted
            if name not in huge
        }
        tops = {
            name: Top.of(_listed(rows.head(HEAD_ROWS)))
            for name, rows in filled.items()
            if rows.height
        }
        named = {name: naming(top, options.columns) for name, top in tops.items()}
        if huge and not any(found == len(options.columns) > 0 for _, found in named.values()):
            raise InputError(
                f"the sheet {huge[0]!r} spans {surveys[huge[0]].cells:,} cells; the limit is "
                f"{MAX_CELLS:,}. "
                "Delete any stray cell far from the table, or name another with sheet=."
            )
        if not tops:
            raise InputError("the workbook is empty.")
        most = max(found for _, found in named.values())
        fitting = [it for it in tops if named[it][1] == most > 0] or [
            it for it in tops if filled[it].height > _NOTES
        ]
        chosen, *others = fitting or tops
        if others:
            ways = [
                Suggestion({"sheet": it}, f"the sheet of {filled[it].height:,} rows")
                for it in (chosen, *others)
            ]
            raise Undecided("Several sheets hold tables.", ways, tops[chosen].rows)
        grid = _Sheet(self._loaded[chosen], tops[chosen], surveys[chosen], options)
        grid.dropped.update({f"sheet {it}": filled[it].height for it in tops if it != chosen})
        return grid

    def _load(self, name: str, survey: _Survey) -> pl.DataFrame:
        """A sheet's cells as text. Columns are named by their positions on it."""
        sheet = self._book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        cells: pl.DataFrame = sheet.to_polars()
        if survey.has_long_numbers and cells.width:
            numbers = self._book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float")
            cells = pl.DataFrame(map(_unrounded, cells, numbers.to_polars()))
        cells.columns = [str(column.absolute_index) for column in sheet.selected_columns]
        return cells.select(pl.all().str.normalize("NFC").str.replace_many({"\xa0": " ", "\0": ""}))


def _unrounded(text: pl.Series, numbers: pl.Series) -> pl.Series:
    """As text, numbers lose all but nine decimals. Excel shows fifteen digits."""
    exact = numbers.round_sig_figs(15)
    is_rounded = (text.cast(pl.Float64, strict=False) != exact) & (numbers != numbers.floor())
    return exact.cast(pl.String).zip_with(is_rounded.fill_null(False), text)


def _interruptibly(work: Any, *args: Any) -> Any:
    """Ctrl-C cannot stop a library, but it can stop the wait for one."""
    with ThreadPool(1) as pool:
        return pool.apply(work, args)


def _filled(cells: pl.DataFrame, skipped: int) -> pl.DataFrame:
    is_filled = (
        pl.any_horizontal(pl.exclude("line").str.contains(r"\S")) if cells.width else pl.lit(False)
    )
    return cells.with_row_index("line", offset=1).slice(skipped).filter(is_filled)


def _listed(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.select("line", cells=pl.concat_list(pl.exclude("line").fill_null("")))


class _Sheet(Grid):
    _unit = "row"

    def __init__(self, cells: pl.DataFrame, top: Top, survey: _Survey, options: Options) -> None:
        super().__init__(top, options)
        # A merged cell stands for each of its rows, unless it is money that they would add up.
        money = (
            self._position[names.resolve(options.value, self.columns)] if options.value else None
        )
        for at, name in enumerate(cells.columns):
            spans = [it[1:] for it in survey.merged if it[0] == int(name) and it[1] > self._above]
            if at != money and (
                sources := {
                    row: first - 1
                    for first, last in spans
                    for row in range(first, min(last, cells.height))
                }
            ):
                rows = pl.int_range(cells.height, eager=True).replace(sources)
                cells = cells.with_columns(cells[name].gather(rows))
        self._rows = cells.with_row_index("line", offset=1).slice(self._above)

    def _ragged(self) -> Iterator[pl.DataFrame]:
        return map(_listed, slices(self._rows))


def _surveys(content: bytes) -> dict[str, _Survey]:
    archive = zipfile.ZipFile(io.BytesIO(content))
    if (size := sum(member.file_size for member in archive.infolist())) > MAX_UNPACKED:
        raise InputError(f"the workbook unpacks to {size:,} bytes; the limit is {MAX_UNPACKED:,}.")
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    try:
        book, links = (
            ElementTree.fromstring(archive.read(f"xl/{it}"))
            for it in ("workbook.xml", "_rels/workbook.xml.rels")
        )
        paths = {
            link.get("Id"): "xl/" + re.sub("^/?(xl/)?", "", link.get("Target", ""))
            for link in links
        }
        ids = {
            it.attrib["name"]: value
            for it in book.iterfind("*/{*}sheet")
            for key, value in it.items()
            if key.endswith("}id")
        }
        return {name: _survey(archive.open(paths[link])) for name, link in ids.items()}
    except (KeyError, ElementTree.ParseError) as error:
        raise ValueError(f"a part is missing or unreadable: {error}") from error


def _survey(sheet: Any) -> _Survey:
    survey, rest, rows, columns = _Survey(has_long_numbers=False), b"", 0, 0
    while block := sheet.read(2**23):
        block, _, rest = (rest[-999:] + block).rpartition(b">")
        xml = pl.Series([block.decode("latin-1") + ">"])
        places = xml.str.extract_all(r'[<:]c\s(?:[^>]*\s)?r="[A-Z]+\d+"(?:[^>]*[^/>])?>').explode()
        letters, digits = places.str.extract_groups(r'\sr="([A-Z]+)(\d+)').struct.unnest()
        rows = max([rows, *map(int, digits.unique())])
        columns = max([columns, *(_column(it) + 1 for it in letters.unique())])
        survey.has_long_numbers |= xml.str.contains(r"v>-?[0-9.]*(?:\.[0-9]{10}|[eE]-)").any()
        merged = xml.str.extract_all(r'mergeCell ref="[A-Z]+\d+:[A-Z]+\d+').explode()
        for left, first, last in (
            merged.str.extract_groups(r'"([A-Z]+)(\d+):[A-Z]+(\d+)').struct.unnest().iter_rows()
        ):
            survey.merged.append((_column(left), int(first), int(last)))
    survey.cells = rows * columns
    return survey


def _column(letters: str) -> int:
    """The position of a column: 0 for A."""
    return sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(letters))) - 1
