"""Encoded baskets: the input of every miner."""

import io
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, TypeAlias, Unpack

import polars as pl

from basketry import _core
from basketry.coded import CodedBaskets
from basketry.errors import InputError
from basketry.item_lists import count_matching
from basketry.items import Items, Label
from basketry.itemset_values import utility_of
from basketry.reading.encode import NO_OPTIONS, encode, warn_of_odd_labels
from basketry.reading.lists import REPEATED
from basketry.reading.options import OPTIONS, Keywords, Options, condition
from basketry.reading.where import Condition
from basketry.run.fork import refuse_broken_fork
from basketry.run.job import Job
from basketry.run.options import Option, checked

# `Baskets`, or anything that `Baskets(data)` takes.
Data: TypeAlias = object

# The version of what a pickle holds.
_PICKLE = 2


class Baskets:
    """Baskets of items, encoded once for any number of searches.

    Examples:
        >>> baskets = Baskets([["tea", "jam"], ["tea"]])
        >>> len(baskets), baskets.items.rows()
        (2, [('tea', 2, 1.0), ('jam', 1, 0.5)])
    """

    @checked(
        data=Option(
            "Lists of items; a Polars, pandas or Arrow table or column; a NumPy or SciPy matrix."
        ),
        **OPTIONS,
    )
    def __init__(self, data: Data, **keywords: Unpack[Keywords]) -> None:
        """Where the content does not decide the layout, the error shows the calls that work."""
        options = Options.of(keywords)
        if isinstance(data, Baskets) and options.given:
            raise InputError(
                "These are Baskets already. Options apply to the data they came from; to keep some "
                "of the baskets, call their filter."
            )
        self._coded: CodedBaskets = as_coded(data, Job(), options)

    def __len__(self) -> int:
        return len(self._coded)

    def __repr__(self) -> str:
        core = self._coded.core
        read = f"{len(self):,} baskets, {core.n_items:,} items, {core.n_cells:,} occurrences"
        dropped = dict(self.dropped.rows())
        repeats = dropped.pop(REPEATED, 0)
        lost = ", ".join(f"{reason}: {rows:,}" for reason, rows in dropped.items())
        known = [*self._coded.context.columns, *["values"] * core.has_values]
        parts = [read, *[f"with {', '.join(known)}"] * bool(known), f"dropped {lost or 'nothing'}"]
        parts += [f"{REPEATED}s counted once: {repeats:,}"] * bool(repeats)
        return f"<Baskets from {self._coded.source}: {'; '.join(parts)}>"

    def __reduce__(self) -> tuple[Callable[..., "Baskets"], tuple[Any, ...]]:
        coded, job = self._coded, Job()
        rows = pl.DataFrame([coded.ids, coded.rows(job), *pl.DataFrame(coded.core.values(job))])
        more = (_stored(coded.context), _stored(coded.categories), coded.decimals, coded.attributes)
        return _unpickle, (_PICKLE, _stored(rows), coded.source, coded.dropped, *more)

    @property
    def items(self) -> pl.DataFrame:
        """Each `item` with its `count` and `support`, most frequent first.

        Where they are known, its `category` and its summed `value` follow.
        """
        refuse_broken_fork()
        coded = self._coded
        values = map(coded.as_money, pl.DataFrame(coded.core.item_values()))
        categories = coded.category_by_code()
        return coded.by_count(*([] if categories is None else [categories]), *values)

    @property
    def dropped(self) -> pl.DataFrame:
        """What was left out of the input: each `reason`, and the number of `rows` or cells.

        A `repeated item` is no loss: it counts once, and its values add up.
        """
        return self._coded.dropped_rows()

    def to_frame(self) -> pl.DataFrame:
        """A row per basket: its id as `basket`, and its sorted `items`.

        Where they are known, the items' `values`, `customer`, `time` and the kept columns follow.
        """
        coded, job = self._coded, Job()
        values = map(coded.as_money, pl.DataFrame(coded.core.values(job)))
        return pl.DataFrame([coded.ids, coded.rows(job), *values, *coded.context])

    def filter(self, expression: pl.Expr | str) -> "Baskets":
        """The baskets that meet a condition on the columns of `to_frame`, or on their `size`.

        Args:
            expression: A Polars expression, or SQL text.

        Examples:
            >>> len(Baskets([["tea", "jam"], ["tea"]]).filter(pl.col("size") > 1))
            1
        """
        refuse_broken_fork()
        condition("expression", expression)
        coded, test = self._coded, Condition("filter", expression)
        frame = pl.DataFrame([coded.ids, coded.sizes(), *coded.context])
        if not test.columns or not set(test.columns) <= set(frame.columns):
            frame = self.to_frame().with_columns(coded.sizes())
        sources = zip(test.columns, test.resolved(frame.columns), strict=True)
        frame = frame.with_columns(frame[source].alias(name) for name, source in sources)
        return Baskets(coded.take(test.holds(frame).arg_true(), Job()))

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

    def utility(self, itemsets: Iterable[Iterable[Label]]) -> pl.Series:
        """Add up the values of each itemset's items, over the baskets that hold them all.

        Args:
            itemsets: Lists of items, such as a result's `items` column.

        Returns:
            One utility per itemset, in the order given. The baskets need `value=` or `price=`.
        """
        with Job(progress=None, label="adding") as job:
            return utility_of(self._coded, itemsets, job)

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
    warn_of_odd_labels(coded)
    return coded


def _stored(table: pl.DataFrame | None) -> bytes | None:
    """Polars' own pickles do not outlast its versions. Arrow files do."""
    if table is None or not table.width:
        return None
    table.write_ipc(file := io.BytesIO(), compression="lz4")
    return file.getvalue()


def _unpickle(
    version: int,
    rows: bytes,
    source: str,
    dropped: dict[str, int],
    context: bytes | None = None,
    categories: bytes | None = None,
    decimals: int | None = None,
    attributes: tuple[str, ...] = (),
    *_later: object,
) -> Baskets:
    """Stored pickles call this by its name and arguments. Those of version 1 end at `dropped`."""
    if version > _PICKLE:
        raise InputError(
            f"The pickle has format version {version}, not {_PICKLE}. Upgrade basketry."
        )
    refuse_broken_fork()
    ids, *lists = pl.read_ipc(rows)
    core, *_ = _core.encode.from_lists(pl.DataFrame(lists).rechunk(), Job())
    coded = CodedBaskets(core, source, ids, dropped, decimals=decimals, attributes=attributes)
    if context:
        coded = replace(coded, context=pl.read_ipc(context))
    return Baskets(replace(coded, categories=pl.read_ipc(categories)) if categories else coded)
