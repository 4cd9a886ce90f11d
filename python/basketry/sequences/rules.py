"""Sequential rules."""

from dataclasses import replace

import polars as pl

from basketry.items import Items
from basketry.mining.query import DEFAULT_RULE_SIZE, RANKINGS, RuleQuery
from basketry.run.call import Call
from basketry.run.checks import DEFAULT_TOP, MAX_RESULTS, Threshold, exact
from basketry.run.miner import miner
from basketry.run.options import SHARED, items, one_of, whole_number
from basketry.sequences.mining import OPTIONS, SEQUENTIAL, sequences_of
from basketry.sequences.times import Duration, limits

_RULES = replace(
    SEQUENTIAL,
    what="sequential rules",
    reason="Nothing passes all the options at once, or nothing makes a later purchase more likely.",
    stricter={"max_size": [3, 2], "max_after_size": [1]},
    looser={name: [None] for name in ("min_confidence", "min_gap", "max_span", "max_size", "top")}
    | {"min_count": [1]},
)
_NAMES = {
    "antecedent": "before",
    "consequent": "after",
    "antecedent_count": "before_count",
    "consequent_count": "after_count",
}


@miner(
    _RULES,
    **OPTIONS,
    min_confidence=SHARED["min_confidence"].meant_as(
        "The least share of the sequences with `before` that go on to `after`."
    ),
    top=SHARED["top"].meant_as(
        "Keep this many of the productive rules: those more confident than any rule with part of "
        "their `before`. Their lift must be above 1, unless support or confidence ranks them under "
        "a `max_span`. Ties go to fewer items, then to label order."
    ),
    by=one_of("What `top` ranks by. Confidence and lift need a support threshold.", RANKINGS),
    max_size=SHARED["max_size"].meant_as("The most items of both sides together."),
    max_after_size=whole_number("The most items of `after`."),
    before=items("The items allowed in `before`."),
    after=items("The items allowed in `after`."),
)
def sequential_rules(
    call: Call,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    min_confidence: Threshold | None = None,
    top: int | None = None,
    by: str = "leverage",
    max_size: int | None = None,
    max_after_size: int | None = 1,
    before: Items | None = None,
    after: Items | None = None,
    min_gap: Duration | None = None,
    max_span: Duration | None = None,
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find rules of the form "customers who bought these items later bought those".

    The items of a side may come in any order, and no item is on both. `max_span` also applies to
    the count of each side. With no support threshold, `top` defaults to 100 and `max_size` to 4.

    Returns:
        `before`, `after`, `count`, `before_count`, `after_count`, `total`, `support`, `confidence`
        and `lift`.

    Examples:
        >>> visits = [["tea", "jam"], ["tea", "egg", "jam"], ["egg"]]
        >>> sequential_rules(visits).select("before", "after", "confidence").rows()
        [(['tea'], ['jam'], 1.0)]
    """
    sequences = sequences_of(call)
    if call.min_count is None:
        if by in ("confidence", "lift"):
            raise ValueError(
                f"Ranking by {by} needs min_support or min_count: without one, the best rules "
                "are accidents of a single sequence."
            )
        top, max_size = top or DEFAULT_TOP, max_size or DEFAULT_RULE_SIZE
    query = RuleQuery(
        min_count=call.min_count or 1,
        min_confidence=exact(min_confidence),
        max_size=max_size,
        max_consequent_size=max_after_size,
        antecedent=None if before is None else call.codes("before", before),
        consequent=None if after is None else call.codes("after", after),
        excluding=call.excluding,
        top=top,
        by=by,
        max_results=call.limit,
    )
    within = limits(sequences.time_type, min_gap, None, max_span)
    return pl.DataFrame(sequences.ordered.rules(query, within, call.job)).rename(_NAMES)
