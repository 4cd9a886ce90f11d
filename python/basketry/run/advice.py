"""Finds options that work when a miner gives too much or nothing, by trying them on the data."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from basketry.coded import CodedBaskets
from basketry.errors import (
    EmptyResultWarning,
    OutOfMemory,
    Suggestion,
    TooManyResults,
    TooMuchWork,
)
from basketry.run.call import Call
from basketry.run.checks import DEFAULT_TOP

# Trying options builds their table, so a way out has at most this many rows.
_ROWS_TRIED = 500_000


def _trials(call: Call, limit: int) -> Callable[..., float]:
    """Gives the number of rows with some options changed: infinite past `limit`, and NaN if the
    search cannot tell. Once the time for trials is up, it raises `TimeoutError`."""
    job = call.job.probe()

    def rows(search: Callable[..., Any] = call.search, /, **changes: Any) -> float:
        job.tick()
        options = call.options | {"max_results": limit} | changes
        if "min_count" in changes:
            options["min_support"] = None
        trial = replace(call, search=search, options=options, job=job, quiet=True)
        try:
            return len(replace(trial, least_room=4 * _ROWS_TRIED).find())
        except (TooMuchWork, MemoryError, ValueError):
            return math.nan
        except TooManyResults:
            return math.inf

    return rows


def _higher_threshold(call: Call, limit: int) -> Iterator[Suggestion]:
    """About the lowest `min_count` that gives few enough rows, if it gives any."""
    rows = _trials(call, limit)
    failing, fitting, found = (
        min(call.for_each_group(call.min_count_among), default=call.min_count or 1),
        len(call.baskets) + 1,
        0.0,
    )
    with suppress(TimeoutError):
        while fitting > failing + 1 and (not found or fitting > 1.25 * failing):
            # Trials that fit are the cheap ones, so come down from above.
            middle = max(fitting // 2, (failing + fitting) // 2 if failing > fitting // 3 else 0)
            if (tried := rows(min_count=middle)) <= limit:
                fitting, found = middle, tried
            else:
                failing = middle
    if found:
        yield Suggestion({"min_count": fitting}, f"gives {found:,}")


def _shorter(call: Call) -> dict[str, list[int]]:
    size = call.options.get("min_size", 0)
    return {"min_size": [size // 3, size // 6]} if size >= 6 else {}


def _stricter(call: Call, limit: int, first: Mapping[str, Sequence[Any]]) -> Iterator[Suggestion]:
    rows = _trials(call, limit)
    with suppress(TimeoutError):
        for name, values in {**first, **call.miner.stricter}.items():
            for value in values:
                if value != call.options[name] and 0 < (found := rows(**{name: value})) <= limit:
                    yield Suggestion({name: value}, f"gives {found:,}")
                    break
        for other in call.miner.instead:
            if 0 < (found := rows(vars(other)["search"])) <= limit:
                yield Suggestion({}, f"gives {found:,}", other.__name__)


def best_few(call: Call, function: str | None = None) -> list[Suggestion]:
    """`top`, which always fits."""
    groups = len(call.groups) if call.groups else 1
    top = min(DEFAULT_TOP, call.limit // groups if call.limit else DEFAULT_TOP)
    outcome = f"gives the best {top}{' of each group' * bool(call.groups)}"
    return [Suggestion({"top": top}, outcome, function)] if top else []


def giants_at_fault(baskets: CodedBaskets, min_count: int) -> str:
    """A sentence on the giant baskets, if there are enough of them to reach `min_count`."""
    giants = baskets.giants()
    if giants.height < min_count:
        return ""
    named = ", ".join(f"{basket!r} ({size:,} items)" for basket, size in giants.head(3).rows())
    more = f" and {giants.height - 3:,} more" if giants.height > 3 else ""
    return (
        f"The likely cause is {giants.height:,} giant basket{'s' * (giants.height > 1)}, since "
        f"every subset of what they share counts: {named}{more}."
    )


def _ways_out(call: Call, problem: str, by_result: bool = True) -> tuple[str, list[Suggestion]]:
    """The problem with its cause, and options that give a smaller result.

    Args:
        by_result: Whether it is the result that is too large, and not a step on the way.
    """
    miner, options = call.miner, call.options
    limit = _ROWS_TRIED if call.limit is None else min(call.limit, _ROWS_TRIED)
    ways = [*_higher_threshold(call, limit)] if "min_count" in options else []
    ways += _stricter(call, limit, {} if by_result else _shorter(call))
    if miner.certain:
        ways += miner.certain(call)
    elif "top" in options and by_result:
        ways += [it for it in best_few(call) if it.options["top"] < (options["top"] or math.inf)]
    cause = miner.cause(call) if miner.cause else giants_at_fault(call.baskets, call.min_count or 1)
    untried = [name for name in ("min_count", *miner.stricter) if name in options and not ways]
    hint = f"Ask for fewer with {' or '.join(untried)}." if untried else ""
    return " ".join(filter(None, (problem, cause, hint))), ways


@contextmanager
def advising(call: Call) -> Iterator[None]:
    """Add the cause and ways out to the errors of a search that finds too much."""
    what = call.miner.what
    try:
        yield
    except TooManyResults as error:
        # The traceback would keep the rows found so far in memory.
        error.__traceback__ = None
        own = isinstance(error, TooMuchWork)
        problem = error.args[0] if own else f"There are more than {call.limit:,} {what}."
        advised = TooManyResults(
            *_ways_out(call, problem, not own), "To get them all, raise max_results."
        )
        advised.limit = call.limit
        raise advised from None
    except MemoryError as error:
        error.__traceback__ = None
        problem = f"The {what} do not fit in memory: {str(error) or 'none is left'}."
        raise OutOfMemory(*_ways_out(call, problem)) from None


def _looser(call: Call, highest: int) -> Iterator[dict[str, Any]]:
    """Changes that may give rows, the smallest first. `highest` is the top count of an item."""
    looser = {}
    for name, values in call.miner.looser.items():
        for value in values:
            if value != call.options[name]:
                looser[name] = value
                yield {name: value}
    if len(looser) > 1:
        yield looser
    counts, direction = [], call.miner.looser_support if "min_count" in call.options else None
    if direction == "higher":
        counts = [highest + 1]
    elif direction == "lower":
        count = min(call.min_count or 1, 4 * highest)
        while count > 1:
            counts.append(count := max(count // 4, 1))
    for count in counts:
        yield {"min_count": count}
        if looser:
            yield {"min_count": count} | looser


def _why_empty(call: Call) -> tuple[str, list[Suggestion]]:
    miner, counted, total = call.miner, call.miner.counted, len(call.baskets)
    if not len(call.baskets.items):
        return f"The data has {total:,} {counted} and no items. Check how it was read.", []
    reason, highest = miner.reason, int(call.baskets.items.counts.top_k(1)[0])
    if miner.looser_support == "lower" and highest < (call.min_count or 0):
        reason = f"The most frequent item is in {highest:,} of {total:,} {counted}."
    rows, changes = _trials(call, limit=0), list(_looser(call, highest))
    try:
        if call.why_empty:
            return call.why_empty(call.job.probe())
        for changed in changes:
            if rows(**changed) > 0:
                return reason, [Suggestion(changed)]
    except TimeoutError:
        names = dict.fromkeys(name for changed in changes for name in changed)
        return f"{reason} Try other values of {' or '.join(names)}." if names else reason, []
    hopeless = f" Looser thresholds give none either; it takes other or more {counted}."
    return reason + hopeless * bool(changes), []


def nothing_found(call: Call) -> EmptyResultWarning:
    """Says why a result is empty, and what would give rows."""
    reason, ways = _why_empty(call)
    return EmptyResultWarning(f"No {call.miner.what} were found. {reason}", ways)
