"""Runs a query, and says why it found nothing."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial, singledispatch
from typing import TypeAlias

import polars as pl

from basketry import _core
from basketry.coded import CodedBaskets
from basketry.errors import Suggestion, TooManyResults, TooMuchWork
from basketry.mining.query import ItemsetQuery, RuleQuery
from basketry.run.call import Call
from basketry.run.groups import Groups
from basketry.run.job import Job

_Advice: TypeAlias = tuple[str, list[Suggestion]]


def table_of(baskets: CodedBaskets, query: ItemsetQuery | RuleQuery, job: Job) -> pl.DataFrame:
    """The itemsets or rules that match."""
    if isinstance(query, ItemsetQuery):
        return pl.DataFrame(_core.mining.itemsets(baskets.core, query, job))
    return pl.DataFrame(_core.mining.rules(baskets.core, query, None, job))


@singledispatch
def search(baskets: CodedBaskets, query: ItemsetQuery | RuleQuery, call: Call) -> pl.DataFrame:
    """A miner's result. Spark registers its own way, for baskets that are on a cluster."""
    if call.groups is None or query.unknown:
        call.why_empty = partial(why_empty, baskets, query)
    try:
        if call.groups is None:
            return table_of(baskets, query, call.job)
        return _by_group(baskets, query, call.groups, call.job)
    except TooManyResults:
        rows = (query.top or math.inf) * (len(call.groups) if call.groups else 1)
        if isinstance(query, RuleQuery) or rows > (query.max_results or 0):
            raise
        # The best few fit, so the core stopped for the shorter itemsets that it had to pass.
        raise TooMuchWork(
            f"Too many shorter itemsets hide the best ones of min_size={query.min_size}. Lower "
            "min_size, or give min_count."
        ) from None


def _by_group(
    baskets: CodedBaskets, query: ItemsetQuery | RuleQuery, groups: Groups, job: Job
) -> pl.DataFrame:
    arguments = groups.members.to_frame(), query.group_counts, job
    if isinstance(query, ItemsetQuery):
        table, numbers = _core.mining.itemsets_by_group(baskets.core, query, *arguments)
    else:
        table, numbers = _core.mining.rules_by_group(baskets.core, query, *arguments)
    return groups.label(pl.DataFrame(table), pl.DataFrame(numbers).to_series())


def why_empty(baskets: CodedBaskets, query: ItemsetQuery | RuleQuery, job: Job) -> _Advice:
    """Which option leaves no rows, and the value that would give some."""
    if query.unknown:
        return baskets.items.describe_unknown(query.unknown[0]), []
    if isinstance(query, ItemsetQuery):
        return _no_itemsets(baskets, query, job)
    return _no_rules(baskets, query, job)


def _reached(what: str, count: int, total: int) -> _Advice:
    reason = f"{what} has count {count}: it is in {count} of {total} baskets ({count / total:.3g})."
    return reason, [Suggestion({"min_count": count})]


def _rounded_down(value: float) -> float:
    return math.floor(value * 1000) / 1000


def _no_itemsets(baskets: CodedBaskets, query: ItemsetQuery, job: Job) -> _Advice:
    def best(trial: ItemsetQuery) -> pl.DataFrame:
        return table_of(baskets, replace(trial, top=1, max_results=None), job)

    if set(query.containing) & set(query.excluding):
        return "An item is in both containing and excluding. Take it out of one.", []
    if query.max_size is not None and query.max_size < max(
        query.min_size, len(set(query.containing))
    ):
        return f"max_size={query.max_size} leaves no room for the items asked for. Raise it.", []
    commonest = best(replace(query, kind="all", min_count=1, measures=[]))
    if commonest.is_empty():
        held = f"{query.min_size} or more of the items allowed"
        held += ", with all those in containing" if query.containing else ""
        return f"No basket holds {held}. Ask for less, or check how the data was read.", []
    if (count := commonest["count"][0]) < query.min_count:
        single = query.min_size == 1 and not query.containing
        what = "The most frequent item" if single else "The most frequent itemset allowed"
        return _reached(what, count, len(baskets))
    if query.measures:
        lifted = {"cosine": Fraction(0)} | {name: Fraction(0) for name, _ in query.measures}
        closest = best(replace(query, kind="all", measures=list(lifted.items()))).row(0, named=True)
        missed = [name for name, least in query.measures if closest[name] < float(least)]
        if missed:
            lowered = {f"min_{name}": _rounded_down(closest[name]) for name in missed}
            reason = f"The itemset with the highest cosine is {closest['items']}."
            return reason, [Suggestion(lowered)]
    reason = f"Some are frequent, but no {query.kind} one has such a size."
    return f"{reason} Widen min_size or max_size.", []


def _no_rules(baskets: CodedBaskets, query: RuleQuery, job: Job) -> _Advice:
    def best(trial: RuleQuery, by: str) -> pl.DataFrame:
        return table_of(
            baskets, replace(trial, top=1, by=by, max_results=None, max_consequent_size=1), job
        )

    if query.max_size == 1:
        return "A rule has at least two items. Raise max_size.", []
    pairs = ItemsetQuery(min_count=1, min_size=2, max_size=2, excluding=query.excluding, top=1)
    pair = table_of(baskets, pairs, job)
    if pair.is_empty():
        return "No basket has two items. Check how the data was read, and what is excluded.", []
    if (count := pair["count"][0]) < query.min_count:
        return _reached("The best pair", count, len(baskets))
    lifted = replace(query, min_confidence=Fraction(0), min_lift=Fraction(0))
    for name, trial in (("confidence", lifted), ("lift", replace(query, min_lift=Fraction(0)))):
        found = best(trial, name)
        if found.height and found[name][0] < float(getattr(query, f"min_{name}")):
            reached = _rounded_down(found[name][0])
            reason = f"The highest {name} of a productive rule is {reached:g}."
            return reason, [Suggestion({f"min_{name}": reached})]
    found = best(replace(query, min_count=1, max_size=2), "support")
    if found.height and found["count"][0] < query.min_count:
        return _reached("The best pair allowed", found["count"][0], len(baskets))
    return (
        "No item allowed makes another more likely than it is anyway. For rules that hold by "
        "chance too, give min_count=1 and no other threshold or top."
    ), []
