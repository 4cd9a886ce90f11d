"""Says why a result is empty, and what would give rows."""

import math
from dataclasses import replace
from fractions import Fraction

import polars as pl

from basketry import _core
from basketry.baskets import Baskets
from basketry.errors import EmptyResultWarning, warn
from basketry.mining.query import ItemsetQuery, RuleQuery
from basketry.run.job import Job


def warn_empty(baskets: Baskets, query: ItemsetQuery | RuleQuery, job: Job) -> None:
    """Warn that the query found nothing, with the reason."""
    what = "itemsets" if isinstance(query, ItemsetQuery) else "rules"
    try:
        if not baskets._core.n_items:
            reason = f"The data has {len(baskets):,} baskets and no items. Check how it was read."
        elif query.unknown:
            reason = baskets._describe_unknown(query.unknown[0])
        elif isinstance(query, ItemsetQuery):
            reason = _no_itemsets(baskets, query, job.probe())
        else:
            reason = _no_rules(baskets, query, job.probe())
    except TimeoutError:
        reason = "Nothing passes all the options at once. Lower a threshold, or lift a limit."
    warn(f"No {what} were found. {reason}", EmptyResultWarning)


def _reached(what: str, count: int, total: int) -> str:
    return (
        f"{what} has count {count}: it is in {count} of {total} baskets ({count / total:.3g}). "
        f"Try min_count={count}."
    )


def _rounded_down(value: float) -> str:
    return f"{math.floor(value * 1000) / 1000:g}"


def _no_itemsets(baskets: Baskets, query: ItemsetQuery, job: Job) -> str:
    def best(trial: ItemsetQuery) -> pl.DataFrame:
        trial = replace(trial, top=1, max_results=None)
        return pl.DataFrame(_core.mining.itemsets(baskets._core, trial, job))

    if set(query.containing) & set(query.excluding):
        return "An item is in both containing and excluding. Take it out of one."
    if query.max_size is not None and query.max_size < max(
        query.min_size, len(set(query.containing))
    ):
        return f"max_size={query.max_size} leaves no room for the items asked for. Raise it."
    commonest = best(replace(query, kind="all", min_count=1, measures=[]))
    if commonest.is_empty():
        held = f"{query.min_size} or more of the items allowed"
        held += ", with all those in containing" if query.containing else ""
        return f"No basket holds {held}. Ask for less, or check how the data was read."
    if (count := commonest["count"][0]) < query.min_count:
        single = query.min_size == 1 and not query.containing
        what = "The most frequent item" if single else "The most frequent itemset allowed"
        return _reached(what, count, len(baskets))
    if query.measures:
        lifted = {"cosine": Fraction(0)} | {name: Fraction(0) for name, _ in query.measures}
        closest = best(replace(query, kind="all", measures=list(lifted.items()))).row(0, named=True)
        missed = [name for name, least in query.measures if closest[name] < float(least)]
        if missed:
            lowered = ", ".join(f"min_{name}={_rounded_down(closest[name])}" for name in missed)
            return f"The itemset with the highest cosine is {closest['items']}. Try {lowered}."
    return (
        f"Some are frequent, but no {query.kind} one has such a size. Widen min_size or max_size."
    )


def _no_rules(baskets: Baskets, query: RuleQuery, job: Job) -> str:
    def best(trial: RuleQuery, by: str) -> pl.DataFrame:
        trial = replace(trial, top=1, by=by, max_results=None, max_consequent_size=1)
        return pl.DataFrame(_core.mining.rules(baskets._core, trial, None, job))

    if query.max_size == 1:
        return "A rule has at least two items. Raise max_size."
    pairs = ItemsetQuery(
        kind="all",
        min_count=1,
        min_size=2,
        max_size=2,
        containing=[],
        excluding=query.excluding,
        measures=[],
        top=1,
        max_results=None,
        unknown=[],
    )
    pair = pl.DataFrame(_core.mining.itemsets(baskets._core, pairs, job))
    if pair.is_empty():
        return "No basket has two items. Check how the data was read, and what is excluded."
    if (count := pair["count"][0]) < query.min_count:
        return _reached("The best pair", count, len(baskets))
    lifted = replace(query, min_confidence=Fraction(0), min_lift=Fraction(0))
    for name, trial in (("confidence", lifted), ("lift", replace(query, min_lift=Fraction(0)))):
        found = best(trial, name)
        if found.height and found[name][0] < float(getattr(query, f"min_{name}")):
            reached = _rounded_down(found[name][0])
            return (
                f"The highest {name} of a productive rule is {reached}. Try min_{name}={reached}."
            )
    found = best(replace(query, min_count=1, max_size=2), "support")
    if found.height and found["count"][0] < query.min_count:
        return _reached("The best pair allowed", found["count"][0], len(baskets))
    return (
        "No item allowed makes another more likely than it is anyway. For rules that hold by "
        "chance too, give min_count=1 and no other threshold or top."
    )
