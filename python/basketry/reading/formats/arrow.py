"""Arrow streams. Polars fails on some types, so it is given only the columns that are needed."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl
import pyarrow as pa

from basketry.errors import InputError
from basketry.reading.infer import names
from basketry.reading.tables import Batch, Table, counted, slices


class ArrowTable(Table):
    def __init__(self, data: Any) -> None:
        whole = pa.chunked_array(data)
        is_table = pa.types.is_struct(whole.type)
        super().__init__(names.distinct([it.name for it in whole.type]) if is_table else ["items"])
        self._cells = dict(zip(self.columns, whole.flatten() if is_table else [whole], strict=True))

    def _read(self, columns: Sequence[str]) -> Iterator[Batch]:
        for name in columns:
            if any(
                it in str(self._cells[name].type)
                for it in ("interval", "decimal256", "union<", "run_end", "list_view")
            ):
                raise InputError(
                    f"Column {name!r} holds {self._cells[name].type} values. Cast it, or name it "
                    "in ignore=."
                )
        return counted(
            slices(pl.DataFrame([pl.Series(self._cells[it]).alias(it) for it in columns]))
        )
