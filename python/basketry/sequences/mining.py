"""What the sequential miners have in common."""

from typing import cast

import polars as pl

from basketry.run.call import Call, Miner
from basketry.run.options import SHARED, Option
from basketry.sequences.coded import CodedSequences
from basketry.sequences.sequences import as_sequences
from basketry.sequences.times import duration

OPTIONS = {
    "data": Option("`Sequences`, or anything that `Sequences(data)` takes."),
    "min_support": SHARED["min_support"].meant_as(
        "The least share of the sequences, above 0 and at most 1."
    ),
    "min_count": SHARED["min_count"].meant_as(
        "The least number of sequences, in place of `min_support`."
    ),
    "excluding": SHARED["excluding"].meant_as(
        "Items to remove from the data. The number of sequences and the times stay."
    ),
    "min_gap": duration(
        "The least time from one step to the next: a `timedelta` or text such as `7d`, or a whole "
        "number if times are integers."
    ),
    "max_span": duration("The most time from the first purchase to the last."),
}


def sequences_of(call: Call) -> CodedSequences:
    return cast(CodedSequences, call.baskets)


def _long_sequences(call: Call) -> str:
    """A sentence on the giant sequences, if there are enough of them to reach the threshold."""
    size = pl.col("size")
    giants = sequences_of(call).sequence_sizes().filter(size >= 20, size >= 10 * size.median())
    if giants.height < (call.min_count or 1):
        return ""
    longest = giants.sort(size, descending=True, maintain_order=True).head(3)
    named = ", ".join(f"{sequence!r} ({size:,} items)" for sequence, size in longest.rows())
    more = f" and {giants.height - 3:,} more" if giants.height > 3 else ""
    return f"The likely cause is all that the longest sequences share: {named}{more}."


SEQUENTIAL = Miner(
    "sequential patterns",
    stricter={"max_size": [3, 2]},
    cause=_long_sequences,
    excludes=True,
    encode=as_sequences,
    counted="sequences",
)
