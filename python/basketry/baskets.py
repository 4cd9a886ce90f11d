"""Encoded baskets: the input of every miner."""

import io
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import polars as pl

from basketry.coded import CodedBaskets
from basketry.errors import InputError
from basketry.item_lists import count_matching
from basketry.items import Items, Label
from basketry.reading.encode import NO_OPTIONS, encode, warn_of_case_twins
from basketry.reading.options import Options
from basketry.run.job import Job

# `Baskets`, or anything that `Baskets(data)` takes.
Data: TypeAlias = object

# The version of what a pickle holds.
_PICKLE = 1


class Baskets:
    """Baskets of items, encoded once for any number of searches.

    Args:
        data: Lists of items; a Polars, pandas or Arrow table or column; a NumPy or SciPy matrix.
        basket: The column, or columns, that identify a basket.
        item: The column of items.
        quantity: A column of quantities. Rows with none above 0 are dropped.
        layout: `"lists"`, `"long"`, `"rows"`, `"onehot"` or `"categorical"`. Needed only where the
            content does not decide it, and then the error shows the calls that would work.
        ignore: Columns to leave out.

    Examples:
        >>> baskets = Baskets([["tea", "jam"], ["tea"]])
        >>> len(baskets), baskets.items.rows()
        (2, [('tea', 2, 1.0), ('jam', 1, 0.5)])
    """

    def __init__(
        self,
        data: Data,
        *,
        basket: str | Sequence[str] | None = None,
        item: str | None = None,
        quantity: str | None = None,
        layout: str | None = None,
        ignore: str | Iterable[str] = (),
    ) -> None:
        options = Options.of(basket, item, quantity, layout, ignore)
        if isinstance(data, Baskets) and options != NO_OPTIONS:
            raise InputError("These are Baskets already. Options apply to the data they came from.")
        self._coded: CodedBaskets = as_coded(data, Job(), options)

    def __len__(self) -> int:
        return len(self._coded)

    def __repr__(self) -> str:
        core = self._coded.core
        read = f"{len(self):,} baskets, {core.n_items:,} items, {core.n_cells:,} occurrences"
        dropped = ", ".join(f"{reason}: {rows:,}" for reason, rows in self.dropped.rows())
        return f"<Baskets from {self._coded.source}: {read}; dropped {dropped or 'nothing'}>"

    def __reduce__(self) -> tuple[Callable[..., "Baskets"], tuple[Any, ...]]:
        # Polars' own pickles do not outlast its versions. Arrow files do.
        rows = io.BytesIO()
        self.to_frame().write_ipc(rows, compression="lz4")
        return _unpickle, (_PICKLE, rows.getvalue(), self._coded.source, self._coded.dropped)

    @property
    def items(self) -> pl.DataFrame:
        """Each `item` with its `count` and `support`, most frequent first."""
        return self._coded.by_count()

    @property
    def dropped(self) -> pl.DataFrame:
        """What was left out of the input: each `reason`, and the number of `rows` or cells."""
        dropped = [entry for entry in self._coded.dropped.items() if entry[1]]
        return pl.DataFrame(dropped, schema={"reason": pl.String, "rows": pl.Int64}, orient="row")

    def to_frame(self) -> pl.DataFrame:
        """A row per basket: its id as `basket`, and its sorted `items`."""
        return pl.DataFrame([self._coded.ids, self._coded.rows(Job())])

    def count(self, itemsets: Iterable[Iterable[Label]]) -> pl.Series:
        """Count the baskets that hold every item of each itemset.

        Args:
            itemsets: Lists of items, such as a result's `items` column. They need not be frequent.

        Returns:
            One count per itemset, in the order given.

        Examples:
            >>> Baskets([["tea", "jam"], ["tea"]]).count([["tea"], ["jam", "tea"]]).to_list()
            [2, 1]
        """
        with Job(progress=None, label="counting") as job:
            return count_matching(self._coded, itemsets, None, job)

    def containing(self, items: Items) -> pl.Series:
        """The ids of the baskets that hold all of `items`.

        Examples:
            >>> Baskets([["tea", "jam"], ["egg"], ["tea"]]).containing(["tea"]).to_list()
            [0, 2]
        """
        codes, unknown = self._coded.items.lookup(items)
        if unknown:
            return self._coded.ids.clear()
        return self._coded.ids.gather(
            pl.DataFrame(self._coded.core.holding(codes, Job())).to_series()
        )


def as_coded(data: Data, job: Job, options: Options = NO_OPTIONS) -> CodedBaskets:
    """The first argument of a public function, encoded."""
    if isinstance(data, Baskets):
        return data._coded
    if isinstance(data, CodedBaskets):
        return data
    coded = encode(data, job, options)
    warn_of_case_twins(coded)
    return coded


def _unpickle(version: int, *stored: Any) -> Baskets:
    """Stored pickles call this by its name and arguments, so both must stay."""
    if version != _PICKLE:
        raise InputError(
            f"The pickle has format version {version}, not {_PICKLE}. Upgrade basketry."
        )
    rows, source, dropped = stored
    frame = pl.read_ipc(io.BytesIO(rows))
    return Baskets(
        CodedBaskets(encode(frame["items"], Job()).core, source, frame["basket"], dropped)
    )
