"""Finds ways out of a result that is too large, by trying them on the data."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from basketry import _core
from basketry.baskets import Baskets
from basketry.errors import TooManyResults
from basketry.mining.query import ItemsetQuery, RuleQuery
from basketry.run.checks import DEFAULT_TOP, MAX_RESULTS
from basketry.run.job import Job

# Trying a rule search builds its table, so a way out has at most this many rules.
_RULES_TRIED = 200_000


def _size(baskets: Baskets, query: ItemsetQuery | RuleQuery, job: Job, **changes: Any) -> float:
    """The number of results with these changes: infinite if that is too many."""
    limit = MAX_RESULTS if query.max_results is None else query.max_results
    job.tick()
    try:
        if isinstance(query, ItemsetQuery):
            itemsets = replace(query, max_results=limit, **changes)
            return _core.mining.count_itemsets(baskets._core, itemsets, job)[0]
        rules = replace(query, max_results=min(limit, _RULES_TRIED), **changes)
        return pl.DataFrame(_core.mining.rules(baskets._core, rules, None, job)).height
    except (TooManyResults, MemoryError):
        return math.inf


def higher_threshold(size: Callable[..., float], failing: int, total: int) -> Iterator[str]:
    """About the lowest `min_count` that gives few enough results, if it gives any."""
    fitting, found = total + 1, 0.0
    with suppress(TimeoutError):
        while fitting > failing + 1 and (not found or fitting > 1.25 * failing):
            # Trials that fit are the cheap ones, so come down from above.
            middle = max(fitting // 2, (failing + fitting) // 2 if failing > fitting // 3 else 0)
            tried = size(min_count=middle)
            if tried == math.inf:
                failing = middle
            else:
                fitting, found = middle, tried
    if found:
        yield f"min_count={fitting} gives {found:,}"


def _other_options(size: Callable[..., float], query: ItemsetQuery | RuleQuery) -> Iterator[str]:
    with suppress(TimeoutError):
        for max_size in (3, 2):
            if (
                max_size < (query.max_size or math.inf)
                and 0 < (found := size(max_size=max_size)) < math.inf
            ):
                yield f"max_size={max_size} gives {found:,}"
                break
        if isinstance(query, ItemsetQuery) and query.kind == "all":
            closed = 'kind="closed"' if query.measures else "closed_itemsets"
            if 0 < (found := size(kind="closed")) < math.inf:
                yield f"{closed} gives {found:,}"


def giants_at_fault(baskets: Baskets, min_count: int) -> str:
    """A sentence on the giant baskets, if there are enough of them to reach `min_count`."""
    giants = baskets._giants()
    if giants.height < min_count:
        return ""
    named = ", ".join(f"{basket!r} ({size:,} items)" for basket, size in giants.head(3).rows())
    more = f" and {giants.height - 3:,} more" if giants.height > 3 else ""
    return (
        f" The likely cause is {giants.height:,} giant basket{'s' * (giants.height > 1)}, since "
        f"every subset of what they share counts: {named}{more}."
    )


def advice(baskets: Baskets, query: ItemsetQuery | RuleQuery, job: Job) -> str:
    """What makes the result so large, and which options give a smaller one."""
    top = min(DEFAULT_TOP, query.max_results or DEFAULT_TOP)
    ways: list[str] = []
    if query.top is None:
        size = partial(_size, baskets, query)
        ways += higher_threshold(partial(size, job.probe()), query.min_count, len(baskets))
        ways += _other_options(partial(size, job.probe()), query)
    if isinstance(query, RuleQuery) or query.kind != "maximal" or query.top or not ways:
        ways.append(f"top={top} gives the best {top}")
    return f"{giants_at_fault(baskets, query.min_count)} On this data, {'; '.join(ways)}."


@contextmanager
def explained(what: str, remedy: Callable[[], str]) -> Iterator[None]:
    """Add the `remedy` to the errors of a search for `what` that finds too much."""
    try:
        yield
    except TooManyResults as error:
        found = str(error).removeprefix("there are more than ").removesuffix(" results")
        raise TooManyResults(
            f"There are more than {int(found):,} {what}.{remedy()} "
            "To get them all, raise max_results."
        ) from None
    except MemoryError as error:
        raise MemoryError(f"The {what} do not fit in memory: {error}.{remedy()}") from None
