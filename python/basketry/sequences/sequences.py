"""Encoded sequences: the input of the sequential miners."""

import io
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Unpack

import polars as pl

from basketry.baskets import Data, as_coded
from basketry.errors import InputError
from basketry.reading.lists import REPEATED, from_lists
from basketry.reading.options import OPTIONS, Keywords
from basketry.reading.read import Source, read
from basketry.run.job import Job
from basketry.run.options import Option, checked, declared
from basketry.sequences.coded import CodedSequences, in_order
from basketry.sequences.encode import Given, encode, of_table
from basketry.sequences.times import Duration, duration

# The version of what a pickle holds.
_PICKLE = 1

_OWN = {
    "sequence": OPTIONS["customer"].meant_as(
        "The column that says whose each row is. `customer` is another name for it."
    ),
    "every": duration(
        "Merge the purchases of each period, such as `1d`, `1w` or `1mo`, into one basket. For "
        "times that are integers, a whole number."
    ),
}


class Sequences:
    """Each customer's baskets in the order of time, encoded once for any number of searches.

    Examples:
        >>> sequences = Sequences([["tea", ["jam", "egg"]], ["tea", "tea"]])
        >>> len(sequences), sequences.items.row(0)
        (2, ('tea', 2, 1.0))
    """

    @checked(
        data=Option(
            "`Baskets` that know their `customer` and `time`; a table with a row per purchase; or "
            "a list for each sequence, of items or of baskets, whose times are their positions."
        ),
        **_OWN,
        **OPTIONS,
    )
    def __init__(
        self,
        data: Data,
        *,
        sequence: str | None = None,
        every: Duration | None = None,
        **keywords: Unpack[Keywords],
    ) -> None:
        """A table needs `sequence`, `time` and `item`. Rows that agree in the first two are one
        basket, and rows that lack either are dropped. The other options are those of `Baskets`."""
        given = _given(sequence, keywords)
        if isinstance(data, Sequences | CodedSequences):
            if given or every is not None:
                raise InputError(
                    "These are Sequences already. Options apply to the data they came from."
                )
            self._coded: CodedSequences = as_sequences(data, Job())
        else:
            self._coded = encode(data, given, every, Job())

    def __len__(self) -> int:
        return len(self._coded)

    def __repr__(self) -> str:
        coded = self._coded
        read = f"{len(self):,} sequences, {coded.ordered.n_baskets:,} baskets"
        read += f", {coded.core.n_items:,} items"
        lost = [f"{reason}: {rows:,}" for reason, rows in self.dropped.rows() if reason != REPEATED]
        return f"<Sequences from {coded.source}: {read}; dropped {', '.join(lost) or 'nothing'}>"

    def __reduce__(self) -> tuple[Callable[..., "Sequences"], tuple[Any, ...]]:
        # Polars' own pickles do not outlast its versions. Arrow files do.
        self.to_frame().write_ipc(rows := io.BytesIO(), compression="lz4")
        coded = self._coded
        return _unpickle, (_PICKLE, rows.getvalue(), len(self), coded.source, coded.dropped)

    @property
    def items(self) -> pl.DataFrame:
        """Each `item` with its `count` of sequences and its `support`, most frequent first."""
        return self._coded.by_count()

    @property
    def dropped(self) -> pl.DataFrame:
        """What was left out of the input: each `reason`, and the number of `rows` or cells."""
        return self._coded.dropped_rows()

    def to_frame(self) -> pl.DataFrame:
        """A row per basket, in order: its `sequence`, its `time` and its sorted `items`."""
        return self._coded.to_frame(Job())


@checked(**_OWN, **declared(read).options)
def read_sequences(
    path: Source,
    *,
    sequence: str | None = None,
    every: Duration | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    quote: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
    sheet: str | None = None,
    member: str | None = None,
    **keywords: Unpack[Keywords],
) -> Sequences:
    """Read sequences from a table in any format that `read` takes, or from a file in SPMF's format.

    A table needs `sequence`, `time` and `item`, as for `Sequences`.

    Examples:
        >>> file = io.BytesIO(b"who,day,what\\nAda,1,tea\\nAda,3,jam\\n")
        >>> read_sequences(file, sequence="who", time="day", item="what").to_frame().rows()
        [('Ada', 1, ['tea']), ('Ada', 3, ['jam'])]
    """
    job = Job()
    of_file: dict[str, Any] = {"encoding": encoding, "separator": separator, "header": header}
    of_file |= {"skip_rows": skip_rows, "sheet": sheet, "quote": quote, "member": member}
    given = _given(sequence, keywords)
    return Sequences(
        of_table(lambda options: as_coded(read(path, **of_file, **options), job), given, every, job)
    )


def _given(sequence: str | None, keywords: Mapping[str, Any]) -> Given:
    given = {
        name: value
        for name, value in keywords.items()
        if value is not None and not (isinstance(value, tuple) and not value)
    }
    if sequence is not None and given.setdefault("customer", sequence) != sequence:
        raise ValueError("sequence= and customer= mean the same. Give one of them.")
    return given


def as_sequences(data: Data, job: Job) -> CodedSequences:
    """The first argument of a sequential miner, encoded."""
    if isinstance(data, Sequences):
        return data._coded
    return data if isinstance(data, CodedSequences) else encode(data, {}, None, job)


def _unpickle(
    version: int, rows: bytes, total: int, source: str, dropped: dict[str, int], *_later: object
) -> Sequences:
    """Stored pickles call this by its name and arguments, so both must stay."""
    if version > _PICKLE:
        raise InputError(
            f"The pickle has format version {version}, not {_PICKLE}. Upgrade basketry."
        )
    (ids, times, items), job = pl.read_ipc(rows), Job()
    baskets = replace(from_lists(items, job), source=source, dropped=dropped)
    return Sequences(in_order(baskets, ids, times, job, at_least=total))
