"""Tables that are read batch by batch, whatever holds them."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from basketry.errors import InputError
from basketry.reading.columns import Place, as_items, is_text, without
from basketry.reading.options import Options
from basketry.run.job import Job

if TYPE_CHECKING:
    from basketry.reading.infer.header import Top

HEAD_ROWS = 1000
HEAD_BYTES = 2**18


class Part(NamedTuple):
    """A batch's key columns, its items or lists of items, and a mask if not all its rows count."""

    keys: list[pl.Series]
    items: pl.Series
    rows: pl.Series | None = None


class Batch(NamedTuple):
    frame: pl.DataFrame
    place: Place


class Table(ABC):
    """Named columns. Their `head` can be looked at, and then they are read once."""

    # The file that holds it, if any. Cells of files are trimmed, and their accents composed.
    name: str | None = None
    # Whether its cells are text only because the file knows no other type.
    untyped = False
    # The layout that its format or its content settles, unless options say otherwise.
    layout: str | None = None
    # The options that its format settles, unless they are given.
    implied: Mapping[str, Any] = {}
    # If its items are `attribute=value` already: the attributes, and those of numbers.
    attributes: Sequence[str] = ()
    numeric: Sequence[str] = ()
    # The first rows of a file that has no header.
    unheaded: "Top | None" = None
    # Whether to look for returns in a column of quantities that no option names.
    counts_returns = False
    columns: Sequence[str] = ()
    # Ids that come with the rows, such as a pandas index.
    ids: pl.Series | None = None

    def __init__(self, columns: Sequence[str]) -> None:
        self.columns = list(columns)
        # What was left out in getting this far. Reading adds to it.
        self.dropped: Counter[str] = Counter()
        self._begun: tuple[Batch, Iterator[Batch]] | None = None
        self._null_values: Sequence[str] = ()
        # The last id so far of each column that is filled down.
        self._ids_above: dict[str, Any] = {}
        # What reading finds: the number of rows, the last of a one-hot table, the rows with
        # returns, and the option that each of the columns left over seems made for.
        self.rows_read = self.returns = 0
        self.last_row: pl.DataFrame | None = None
        self.likely: dict[str, str] = {}

    def settle(self, options: Options) -> Options:
        """The options to read it by."""
        return Options(**{**self.implied, **options.given})

    def clean(self, null_values: Sequence[str], filled_down: Sequence[str]) -> None:
        """Say which cells are null from now on, and in which columns those repeat the last."""
        self._null_values, self._ids_above = null_values, dict.fromkeys(filled_down)

    def cleaned(self, frame: pl.DataFrame) -> pl.DataFrame:
        frame = self._nulled(frame)
        for name in self._ids_above.keys() & set(frame.columns) if frame.height else ():
            ids = without(frame[name], ["", "NaN"]).fill_null(strategy="forward")
            ids = ids if self._ids_above[name] is None else ids.fill_null(self._ids_above[name])
            frame, self._ids_above[name] = frame.with_columns(ids), ids[-1]
        return frame

    def _nulled(self, frame: pl.DataFrame) -> pl.DataFrame:
        return (
            pl.DataFrame([without(it, self._null_values) for it in frame])
            if self._null_values
            else frame
        )

    def shown(self, head: pl.DataFrame) -> list[Sequence[object]]:
        """The first rows, for a message."""
        return [*self.unheaded.rows[:5]] if self.unheaded else [head.columns, *head.head(4).rows()]

    @abstractmethod
    def _read(self, columns: Sequence[str]) -> Iterator[Batch]:
        """All rows of these columns, in at least one batch."""

    def _begin(self, columns: Sequence[str]) -> tuple[Batch, Iterator[Batch]]:
        if self._begun is None or not set(columns).issubset(self._begun[0].frame.columns):
            batches = self._read(columns)
            self._begun = next(batches), batches
        return self._begun

    def head(self, columns: Sequence[str]) -> pl.DataFrame:
        """The first rows. `batches` goes on from what this reads, so a query runs only once."""
        return self._nulled(self._head(columns))

    def _head(self, columns: Sequence[str]) -> pl.DataFrame:
        return pick(self._begin(columns)[0].frame, columns).head(HEAD_ROWS)

    def batches(self, columns: Sequence[str]) -> Iterator[Batch]:
        first, rest = self._begin(columns)
        self._begun = None
        for frame, place in chain([first], rest):
            yield Batch(self.cleaned(pick(frame, columns)), place)

    def masked(self, columns: Sequence[str]) -> Iterator[tuple[Batch, pl.Series | None]]:
        """Batches that may still hold unwanted rows, each with a mask of the others if so."""
        return ((batch, None) for batch in self.batches(columns))

    def rows(self, keys: Sequence[str], cells: Sequence[str]) -> Iterator[Part]:
        """Batches of the columns `keys`, with a list of each row's `cells`."""
        for frame, _ in self.batches([*keys, *cells]):
            yield Part(pick(frame, keys).get_columns(), _listed(pick(frame, cells)))

    def marked(self, keys: Sequence[str], cells: Sequence[str], job: Job) -> Part | None:
        """If `cells` are stored sparsely: `keys`, with each row's positions of positive cells."""
        return None

    def labels(self, columns: Sequence[str]) -> pl.Series:
        """The items that one-hot columns stand for."""
        return pl.Series(columns, dtype=pl.String)

    def rename(self, labels: pl.Series) -> pl.Series:
        """The labels that the items are to have, once all batches are read."""
        return labels


def pick(frame: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    """Columns by their exact names. `select` would take `*` or `^a$` for a pattern."""
    return frame if frame.columns == columns else pl.DataFrame([frame[name] for name in columns])


def with_last(keys: Iterable[pl.Series], last: pl.Series) -> pl.DataFrame:
    """A frame of these columns, under names that cannot clash."""
    return pl.DataFrame({str(at): column for at, column in enumerate([*keys, last])})


def _listed(frame: pl.DataFrame) -> pl.Series:
    text = [column.name for column in frame if is_text(column.dtype)]
    columns = [as_items(column) for column in frame]
    for column in columns if text else ():
        if column.dtype != pl.String and column.null_count() < len(column):
            raise InputError(
                f"Column {column.name!r} holds numbers, and {text[0]!r} strings. If it holds no "
                "items, name it in basket= or ignore=. Otherwise convert it to strings."
            )
    types = {column.dtype for column in columns}
    dtype = pl.String if text else types.pop() if len(types) == 1 else pl.Int64
    cells = with_last(columns[:-1], columns[-1]).cast(dtype)
    return cells.select(pl.concat_list(pl.all())).to_series()


def counted(frames: Iterable[pl.DataFrame]) -> Iterator[Batch]:
    """Batches whose rows are numbered from 0 on."""
    start = 0
    for frame in frames:
        yield Batch(frame, lambda at, start=start: f"row {start + at:,}")  # type: ignore[misc]
        start += frame.height


def batch_rows(width: int) -> int:
    """Enough rows to outweigh the cost per column, and few enough to answer Ctrl-C."""
    return min(max(2**21 // width, 2**14), 2**31 // width)


def slices(frame: pl.DataFrame) -> Iterator[pl.DataFrame]:
    rows = batch_rows(frame.width)
    return frame.iter_slices(rows) if frame.height > rows else iter([frame])


class FrameTable(Table):
    def __init__(self, frame: pl.DataFrame) -> None:
        super().__init__(frame.columns)
        self._frame = frame

    def _read(self, columns: Sequence[str]) -> Iterator[Batch]:
        return counted(slices(pick(self._frame, columns)))


class LazyTable(Table):
    def __init__(self, frame: pl.LazyFrame) -> None:
        self._schema = frame.collect_schema()
        super().__init__(self._schema.names())
        self._frame = frame

    def _read(self, columns: Sequence[str]) -> Iterator[Batch]:
        position = {name: at for at, name in enumerate(self.columns)}
        needed = self._frame.select(pl.nth([position[name] for name in columns]))
        frames = needed.collect_batches(chunk_size=batch_rows(len(columns)))
        first = next(frames, pl.DataFrame(schema={name: self._schema[name] for name in columns}))
        return counted(chain([first], frames))
