"""Frequent and closed sequential patterns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from basketry.items import Items
from basketry.run.call import Call
from basketry.run.checks import DEFAULT_TOP, MAX_RESULTS, Threshold
from basketry.run.miner import miner
from basketry.run.options import SHARED, whole_number
from basketry.sequences.mining import OPTIONS, SEQUENTIAL, sequences_of
from basketry.sequences.times import Duration, Limits, duration, limits

DEFAULT_LENGTH = 2

_PATTERNS = replace(
    SEQUENTIAL,
    looser={
        "min_gap": [None],
        "max_gap": [None],
        "max_span": [None],
        "max_size": [None],
        "min_length": [1],
    },
)
_OPTIONS = OPTIONS | {
    "top": SHARED["top"].meant_as(
        "Keep this many, by descending count; ties go to fewer items, then to label order."
    ),
    "min_length": whole_number("The fewest steps of a pattern.", least=0),
    "max_size": SHARED["max_size"].meant_as("The most items of all steps together."),
    "max_gap": duration("The most time from one step to the next."),
}


@dataclass(frozen=True, kw_only=True)
class PatternQuery:
    """Which patterns to find. Items are codes."""

    closed: bool
    min_count: int
    min_length: int
    max_size: int | None
    limits: Limits
    containing: Sequence[int]
    excluding: Sequence[int]
    top: int | None
    max_results: int | None


def _patterns(call: Call, closed: bool) -> pl.DataFrame:
    sequences, options = sequences_of(call), call.options
    top, min_length, max_size = options["top"], options["min_length"], options["max_size"]
    if call.min_count is None:
        top = top or DEFAULT_TOP
        if min_length is None:
            min_length = min(DEFAULT_LENGTH, max_size or DEFAULT_LENGTH)
    if max_size is not None and max_size < (min_length or 1):
        raise ValueError(f"max_size={max_size} is below min_length={min_length}.")
    required, unknown = (
        sequences.items.lookup(options["containing"]) if options["containing"] else ([], [])
    )
    if unknown:
        call.why_empty = lambda _: (sequences.items.describe_unknown(unknown[0]), [])
    elif set(required) & set(call.excluding):
        call.why_empty = lambda _: (
            "An item is in both containing and excluding. Take it out of one.",
            [],
        )
    query = PatternQuery(
        closed=closed,
        # Nothing reaches a count above the number of sequences.
        min_count=len(sequences) + 1 if unknown else call.min_count or 1,
        min_length=min_length or 1,
        max_size=max_size,
        limits=limits(
            sequences.time_type, options["min_gap"], options["max_gap"], options["max_span"]
        ),
        containing=required,
        excluding=call.excluding,
        top=top,
        max_results=call.limit,
    )
    return pl.DataFrame(sequences.ordered.patterns(query, call.job))


@miner(_PATTERNS, **_OPTIONS)
def closed_sequences(
    call: Call,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    top: int | None = None,
    min_length: int | None = None,
    max_size: int | None = None,
    min_gap: Duration | None = None,
    max_gap: Duration | None = None,
    max_span: Duration | None = None,
    containing: Items = (),
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the frequent sequential patterns that no item can join without lowering their count.

    The item may go anywhere, but with `max_gap` a new step goes only first or last. Defaults and
    columns are those of `frequent_sequences`. Sizes and `containing` select among the closed ones.

    Examples:
        >>> visits = [["tea", "jam", "egg"], ["tea", "egg"]]
        >>> closed_sequences(visits, min_count=2).rows()
        [([['tea'], ['egg']], 2, 1.0)]
    """
    return _patterns(call, closed=True)


@miner(replace(_PATTERNS, instead=[closed_sequences]), **_OPTIONS)
def frequent_sequences(
    call: Call,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    top: int | None = None,
    min_length: int | None = None,
    max_size: int | None = None,
    min_gap: Duration | None = None,
    max_gap: Duration | None = None,
    max_span: Duration | None = None,
    containing: Items = (),
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find what enough customers bought one after the other.

    A pattern is a list of steps, and each step a set of items from one basket. Other baskets may
    lie between the steps. With no support threshold, `top` defaults to 100 and `min_length` to 2.

    Returns:
        `sequence`, a list of sorted lists; its `count` of sequences; and `support`.

    Examples:
        >>> visits = [["tea", "jam", "egg"], ["tea", "egg"]]
        >>> frequent_sequences(visits, top=1).rows()
        [([['tea'], ['egg']], 2, 1.0)]
    """
    return _patterns(call, closed=False)
