"""The option `where`: a table with only the rows that meet a condition."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

import polars as pl

from basketry.errors import InputError
from basketry.reading.columns import trimmed
from basketry.reading.infer import names
from basketry.reading.numbers import NumberReader
from basketry.reading.options import Options
from basketry.reading.tables import Batch, Table, pick
from basketry.reading.times import TimeReader

DROPPED = "failed where"

_Reader = Callable[[pl.Series], pl.Series]


class Condition:
    """A Polars expression, or SQL text, that is true or false of each row."""

    def __init__(self, option: str, given: str | pl.Expr) -> None:
        self._given, self._name = (
            given,
            f"{option}={given if isinstance(given, str) else str(given)!r:.200}",
        )
        try:
            expression = pl.sql_expr(given) if isinstance(given, str) else given
        except pl.exceptions.PolarsError as error:
            raise self._error(error) from None
        self.columns = list(dict.fromkeys(expression.meta.root_names()))

    def _error(self, cause: object) -> InputError:
        reason = str(cause).strip().partition("\n")[0].rstrip(".")
        return InputError(
            f"{self._name} cannot be used: {reason}. In SQL, text takes single quotes, and a "
            "column name with spaces double ones."
        )

    def resolved(self, columns: Sequence[str]) -> list[str]:
        """The table's own spelling of each of its columns."""
        try:
            return [names.resolve(name, columns) for name in self.columns]
        except InputError as error:
            raise self._error(error) from None

    def holds(self, frame: pl.DataFrame) -> pl.Series:
        """Whether each row meets it. Null counts as false."""
        try:
            if isinstance(self._given, str):
                # Unlike `sql_expr`, a query knows the types, and so compares a time with text.
                found = frame.sql(f"SELECT ({self._given}\n) AS found FROM self")
            else:
                found = frame.select(self._given)
        except pl.exceptions.PolarsError as error:
            raise self._error(error) from None
        if found.dtypes != [pl.Boolean] or found.height not in (frame.height, 1):
            raise self._error("it must be true or false of each row")
        mask = found.to_series().fill_null(False)
        return mask if len(mask) == frame.height else mask.new_from_index(0, frame.height)


class FilteredTable(Table):
    """The rows of a table that meet `where`."""

    def __init__(self, table: Table, where: str | pl.Expr, options: Options) -> None:
        super().__init__(table.columns)
        self.name, self.untyped, self.layout = table.name, table.untyped, table.layout
        self.attributes, self.numeric, self.counts_returns = (
            table.attributes,
            table.numeric,
            table.counts_returns,
        )
        self.dropped, self._table, self._options = table.dropped, table, options
        self._condition = Condition("where", where)
        self._sources = dict(
            zip(self._condition.columns, self._condition.resolved(table.columns), strict=True)
        )
        self._readers: dict[str, _Reader] | None = None

    def _head(self, columns: Sequence[str]) -> pl.DataFrame:
        return pick(self._table.head(self._with_sources(columns)), columns)

    def labels(self, columns: Sequence[str]) -> pl.Series:
        return self._table.labels(columns)

    def rename(self, labels: pl.Series) -> pl.Series:
        return self._table.rename(labels)

    def _with_sources(self, columns: Sequence[str]) -> list[str]:
        return list(dict.fromkeys([*columns, *self._sources.values()]))

    def masked(self, columns: Sequence[str]) -> Iterator[tuple[Batch, pl.Series]]:
        ids, start, kept_ids = self._table.ids, 0, []
        for frame, place in self._table.batches(self._with_sources(columns)):
            mask = self._condition.holds(self._typed(frame))
            self.dropped[DROPPED] += frame.height - int(mask.sum())
            if ids is not None:
                kept_ids.append(ids.slice(start, frame.height).filter(mask))
                self.ids, start = pl.concat(kept_ids, rechunk=False), start + frame.height
            yield Batch(pick(frame, columns), place), mask

    def _read(self, columns: Sequence[str]) -> Iterator[Batch]:
        return (_filtered(batch, mask) for batch, mask in self.masked(columns))

    def _typed(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The columns of the condition, under its names and with the types that it takes."""
        columns = [frame[source].alias(name) for name, source in self._sources.items()]
        cells = pl.DataFrame(map(trimmed, columns) if self.name else columns) if columns else frame
        if self._readers is None:
            self._readers = self._choose_readers(cells) if self.untyped else {}
        return cells.with_columns(
            read(cells[name]).alias(name) for name, read in self._readers.items()
        )

    def _choose_readers(self, cells: pl.DataFrame) -> dict[str, _Reader]:
        """Reads as many columns of text as numbers or times as the condition allows."""
        readers: dict[str, _Reader] = {}
        typed, problems = {}, list[InputError]()
        for name in self._sources:
            for read in (
                NumberReader(self._options.decimal),
                TimeReader(self._options.time_format),
            ):
                try:
                    typed[name], readers[name] = read(cells[name]).head(1).alias(name), read
                    break
                except InputError as problem:
                    if problem.ways and "excel" not in str(problem):
                        # It is a number or a time, but could be read in two ways.
                        raise
        for size in range(len(readers), -1, -1):
            for chosen in combinations(readers, size):
                try:
                    self._condition.holds(
                        cells.head(1).with_columns(typed[name] for name in chosen)
                    )
                    return {name: readers[name] for name in chosen}
                except InputError as problem:
                    problems.append(problem)
        raise problems[0]


def _filtered(batch: Batch, mask: pl.Series) -> Batch:
    return Batch(batch.frame.filter(mask), lambda at: batch.place(mask.arg_true()[at]))
