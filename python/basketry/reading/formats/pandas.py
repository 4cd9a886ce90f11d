"""pandas frames, converted a column at a time, so that only those needed are."""

import re
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from basketry.reading.build import NEGATIVE
from basketry.reading.columns import from_array
from basketry.reading.formats import matrices
from basketry.reading.infer import names
from basketry.reading.options import Options
from basketry.reading.tables import HEAD_ROWS, Batch, Part, Table, counted, slices
from basketry.run.job import Job


class PandasTable(Table):
    """A frame or series. An index that is not just the row numbers gives the ids."""

    def __init__(self, data: Any, options: Options) -> None:
        frame = data.to_frame(data.name or "items") if isinstance(data, pd.Series) else data
        labels = _joined_levels(frame.columns) if frame.columns.nlevels > 1 else list(frame.columns)
        index, wanted = frame.index, set(map(names.folded, options.columns))
        levels = {
            str(name or f"level_{at}"): index.get_level_values(at)
            for at, name in enumerate(index.names)
        }
        super().__init__(names.distinct([str(label) for label in labels]))
        self._labels = dict(zip(self.columns, labels, strict=True))
        self._cells = dict(zip(self.columns, (it for _, it in frame.items()), strict=True))
        for name, level in levels.items():
            if names.folded(name) in wanted and name not in self._cells:
                self.columns = [*self.columns, name]
                self._cells[name] = level
        if not options.basket and not index.equals(pd.RangeIndex(len(index))):
            ids = pl.DataFrame(_convert(name, level) for name, level in levels.items())
            self.ids = ids.to_series() if ids.width == 1 else ids.to_struct()
        self._rows = len(frame)

    def _read(self, columns: Sequence[str]) -> Iterator[Batch]:
        return counted(slices(pl.DataFrame(_convert(it, self._cells[it]) for it in columns)))

    def _head(self, columns: Sequence[str]) -> pl.DataFrame:
        if not any(_is_sparse(self._cells[name]) for name in columns):
            return super()._head(columns)
        return pl.DataFrame(_convert(it, self._cells[it].array[:HEAD_ROWS]) for it in columns)

    def marked(self, keys: Sequence[str], cells: Sequence[str], job: Job) -> Part | None:
        arrays = [self._cells[name].array for name in cells]
        if self._null_values or not all(
            _is_sparse(it) and (pd.isna(it.fill_value) or it.fill_value <= 0) for it in arrays
        ):
            return None
        rows = [it.sp_index.indices[it.sp_values > 0] for it in arrays]
        self.dropped[NEGATIVE] += sum(int(np.count_nonzero(it.sp_values < 0)) for it in arrays)
        columns = np.repeat(np.arange(len(rows)), list(map(len, rows)))
        lists = matrices.positions(np.concatenate(rows), columns, (self._rows, len(rows)), job)
        return Part([_convert(name, self._cells[name]) for name in keys], lists)

    def labels(self, columns: Sequence[str]) -> pl.Series:
        labels = [self._labels.get(name) for name in columns]
        if all(isinstance(label, Integral) for label in labels):
            return pl.Series(labels, dtype=pl.Int64)
        # Columns of one name are one item.
        return super().labels([str(self._labels.get(name, name)) for name in columns])


def _joined_levels(columns: Any) -> list[Any]:
    """A pivot table names its one quantity above the items. Other levels tell items apart."""
    levels = [columns.get_level_values(at) for at in range(columns.nlevels)]
    levels = [it for it in levels[:-1] if it.nunique() > 1] + levels[-1:]
    parts = zip(*levels, strict=True)
    return [
        it[0] if len(it) == 1 else "=".join(str(part) for part in it if part != "") for it in parts
    ]


def _is_sparse(cells: Any) -> bool:
    return isinstance(cells.dtype, pd.SparseDtype) and cells.dtype.subtype.kind in "biuf"


def _convert(name: str, cells: Any) -> pl.Series:
    dtype = cells.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        codes = pl.Series(np.asarray(pd.Categorical(cells).codes)).replace(-1, None)
        return _convert(name, dtype.categories).gather(codes)
    if isinstance(dtype, pd.SparseDtype):
        cells = pd.Series(np.asarray(cells, dtype=object if pd.isna(dtype.fill_value) else None))
    elif isinstance(dtype, pd.DatetimeTZDtype):
        times = from_array(
            name, pd.DatetimeIndex(cells).tz_convert(None).to_numpy()
        ).dt.replace_time_zone("UTC")
        # Polars knows zones by their names only, and not as offsets.
        return (
            times.dt.convert_time_zone(str(dtype.tz))
            if re.fullmatch(r"\w+/[\w/-]+|[A-Z]+", str(dtype.tz))
            else times
        )
    elif isinstance(dtype, pd.PeriodDtype | pd.IntervalDtype):
        cells = cells.astype(str).where(cells.notna())
    if isinstance(cells.dtype, np.dtype) and cells.dtype != object:
        return from_array(name, np.asarray(cells))
    if cells.dtype != object and find_spec("pyarrow"):
        return pl.from_pandas(pd.Series(cells)).alias(name)
    return from_array(name, cells.to_numpy(dtype=object, na_value=None))
