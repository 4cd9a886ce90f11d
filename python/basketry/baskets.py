"""Encoded baskets: the input of every miner."""

import difflib
import io
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, Self, TypeAlias

import polars as pl

from basketry._core import Encoded
from basketry.errors import InputError
from basketry.reading.encode import NO_OPTIONS, Contents, Options, encode, warn_of_case_twins
from basketry.run.job import Job

Label: TypeAlias = str | int
# One item, or several.
Items: TypeAlias = Label | Iterable[Label]
# `Baskets`, or anything that `Baskets(data)` takes.
Data: TypeAlias = object

# The version of what a pickle holds.
_PICKLE = 1
_AS_LISTS = Options(layout="lists")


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
        self._contents: Contents = as_baskets(data, Job(), options)._contents

    @classmethod
    def _of(cls, contents: Contents) -> Self:
        baskets = cls.__new__(cls)
        baskets._contents = contents
        return baskets

    def __len__(self) -> int:
        return len(self._core)

    def __repr__(self) -> str:
        core = self._core
        read = f"{len(self):,} baskets, {core.n_items:,} items, {core.n_cells:,} occurrences"
        dropped = ", ".join(f"{reason}: {rows:,}" for reason, rows in self.dropped.rows())
        return f"<Baskets from {self._contents.source}: {read}; dropped {dropped or 'nothing'}>"

    def __reduce__(self) -> tuple[Callable[..., "Baskets"], tuple[Any, ...]]:
        # Polars' own pickles do not outlast its versions. Arrow files do.
        rows = io.BytesIO()
        self.to_frame().write_ipc(rows, compression="lz4")
        return _unpickle, (_PICKLE, rows.getvalue(), self._contents.source, self._contents.dropped)

    @property
    def items(self) -> pl.DataFrame:
        """Each `item` with its `count` and `support`, most frequent first."""
        items = self._items.sort("count", descending=True, maintain_order=True)
        return items.with_columns(support=pl.col("count") / pl.repeat(len(self), pl.len()))

    @property
    def dropped(self) -> pl.DataFrame:
        """What was left out of the input: each `reason`, and the number of `rows` or cells."""
        dropped = [entry for entry in self._contents.dropped.items() if entry[1]]
        return pl.DataFrame(dropped, schema={"reason": pl.String, "rows": pl.Int64}, orient="row")

    def to_frame(self) -> pl.DataFrame:
        """A row per basket: its id as `basket`, and its sorted `items`."""
        return pl.DataFrame(self._core.rows(Job())).insert_column(0, self._ids)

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
            return self._count(itemsets, None, job)

    def containing(self, items: Items) -> pl.Series:
        """The ids of the baskets that hold all of `items`.

        Examples:
            >>> Baskets([["tea", "jam"], ["egg"], ["tea"]]).containing(["tea"]).to_list()
            [0, 2]
        """
        codes, unknown = self._lookup(items)
        if unknown:
            return self._ids.clear()
        return self._ids.gather(pl.DataFrame(self._core.holding(codes, Job())).to_series())

    @property
    def _core(self) -> Encoded:
        return self._contents.core

    @property
    def _ids(self) -> pl.Series:
        ids = self._contents.ids
        return (pl.int_range(len(self), eager=True) if ids is None else ids).alias("basket")

    @cached_property
    def _items(self) -> pl.DataFrame:
        """`item` and `count`. An item's row number is its code."""
        return pl.DataFrame(self._core.items())

    @cached_property
    def _codes(self) -> dict[Label, int]:
        return {label: code for code, label in enumerate(self._items["item"].to_list())}

    def _coded(self) -> "Baskets":
        """The same baskets, uncopied, whose labels are the `UInt32` codes of these."""
        return Baskets._of(Contents(self._core.coded(), self._contents.source, self._contents.ids))

    def _sizes(self) -> pl.Series:
        return pl.DataFrame(self._core.sizes()).to_series()

    def _giants(self) -> pl.DataFrame:
        """The `basket` and `size` of those far larger than is usual here, largest first."""
        sizes = pl.DataFrame([self._ids, self._sizes()])
        giants = sizes.filter(pl.col("size") >= 20, pl.col("size") >= 10 * pl.col("size").median())
        return giants.sort("size", descending=True, maintain_order=True)

    def _lookup(self, items: Items) -> tuple[list[int], list[Label]]:
        """The codes of the items that occur, and the labels of those that do not."""
        labels = (
            list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]
        )
        unknown = [label for label in labels if label not in self._codes]
        return [self._codes[label] for label in labels if label in self._codes], unknown

    def _describe_unknown(self, label: Label) -> str:
        """A sentence on a label that does not occur, with the nearest that does."""
        spellings = {str(known).casefold(): known for known in self._codes}
        same_start = [text for text in spellings if text[:1] == str(label).casefold()[:1]]
        near = difflib.get_close_matches(str(label).casefold(), same_start[:20_000], n=1)
        hint = f" Did you mean {spellings[near[0]]!r}?" if near else ""
        return f"No basket holds {label!r}.{hint}"

    def _recode(self, itemsets: Data, job: Job) -> tuple[Encoded, list[int | None]]:
        """Itemsets as the core takes them: encoded, with the code here of each of their labels."""
        if isinstance(itemsets, pl.DataFrame) and "items" in itemsets.columns:
            itemsets = itemsets["items"]
        if isinstance(itemsets, pl.Series) and itemsets.has_nulls():
            raise InputError(
                f"Itemset {itemsets.is_null().arg_max()} is null, not a list of items."
            )
        own = itemsets if isinstance(itemsets, Baskets) else _itemsets(itemsets, job)
        labels, known = own._items["item"], self._items["item"]
        if len(labels) and len(known) and labels.dtype.is_integer() != known.dtype.is_integer():
            raise InputError(
                f"The itemsets hold items like {labels[0]!r}, but the baskets like {known[0]!r}. "
                "Convert them to one type."
            )
        return own._core, [self._codes.get(label) for label in labels.to_list()]

    def _count(self, present: Data, absent: Data | None, job: Job) -> pl.Series:
        """Count the baskets with all of each `present` itemset and none of its `absent` one."""
        lacking = None if absent is None else self._recode(absent, job)
        return pl.DataFrame(self._core.count(self._recode(present, job), lacking, job)).to_series()


def as_baskets(data: Data, job: Job, options: Options = NO_OPTIONS) -> Baskets:
    """The first argument of a miner as `Baskets`."""
    if isinstance(data, Baskets):
        return data
    contents = encode(data, job, options)
    warn_of_case_twins(contents)
    return Baskets._of(contents)


def _itemsets(lists: Data, job: Job) -> Baskets:
    """A basket per list, in order."""
    if isinstance(lists, pl.Series) and lists.dtype == pl.String and len(lists):
        raise InputError(f"Itemset 0 is {lists[0]!r}, not a list of items. Wrap each in a list.")
    return Baskets._of(encode(lists, job, _AS_LISTS))


def _unpickle(version: int, *stored: Any) -> Baskets:
    """Stored pickles call this by its name and arguments, so both must stay."""
    if version != _PICKLE:
        raise InputError(
            f"The pickle has format version {version}, not {_PICKLE}. Upgrade basketry."
        )
    rows, source, dropped = stored
    frame = pl.read_ipc(io.BytesIO(rows))
    return Baskets._of(
        Contents(encode(frame["items"], Job()).core, source, frame["basket"], dropped)
    )
