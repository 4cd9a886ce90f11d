"""Rules that say nothing beyond what others do."""

import math
from collections.abc import Callable
from functools import partial

import polars as pl

from basketry import _core
from basketry.baskets import Baskets, Data, Items, as_baskets
from basketry.errors import EmptyResultWarning, InputError, TooManyResults, warn
from basketry.measures.contingency import COUNTS
from basketry.measures.recount import (
    Recoded,
    counts_in,
    encode_sides,
    holds_any,
    recode,
    unknown_items,
)
from basketry.mining.query import itemset_query, rule_query
from basketry.mining.why_empty import warn_empty
from basketry.run.advice import explained, giants_at_fault, higher_threshold
from basketry.run.checks import MAX_RESULTS, Threshold, core_fraction, least_count, whole_or_none
from basketry.run.job import Job
from basketry.schemas import SIDES, check_rules


def _counted(
    rules: pl.DataFrame, baskets: Baskets, job: Job, caller: str
) -> tuple[Recoded, pl.DataFrame]:
    """The sides of the rules, and each one's count and its antecedent's, as the core takes them."""
    counts = counts_in(rules, baskets, job, caller).select(COUNTS[:2]).rechunk()
    sides = encode_sides(rules, job)
    recoded = recode(sides, baskets, job)
    if any(None in codes for _, codes in recoded):
        unknown = unknown_items(sides, baskets)
        if rules.select(holds_any(unknown) & (counts["count"] > 0)).to_series().any():
            raise InputError(
                f"{caller} counts parts of the rules in the data, which lacks items of theirs. "
                f"{baskets._describe_unknown(unknown[0])} Pass the baskets that the rules were "
                "mined from."
            )
    return recoded, counts


def best_sub_rules(rules: pl.DataFrame, baskets: Baskets, job: Job) -> pl.DataFrame:
    """The columns that `BestSubRule` reads."""
    sides, counts = _counted(rules, baskets, job, "add_measures")
    best = _core.measures.best_sub_rules(baskets._core, sides, counts, job)
    return counts.hstack(pl.DataFrame(best))


def productive_rules(
    rules: pl.DataFrame,
    data: Data,
    *,
    min_improvement: Threshold = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Keep the rules that are more confident than any with part of their antecedent, or none.

    Those shorter rules are counted in the data, whether or not the table lists them.

    Args:
        rules: A table of rules. An antecedent has at most 1,000 items.
        data: The baskets to judge them in: usually those they were mined from.
        min_improvement: The least gain in confidence over the best shorter rule.
        threads: How many threads to use. The default is one per core.
        progress: Whether to show a bar. The default shows one on terminals and in notebooks.

    Returns:
        The rows that pass, unchanged and in their order.

    Examples:
        >>> from basketry import association_rules
        >>> data = [["tea", "jam", "egg"], ["tea", "jam"], ["egg"]]
        >>> rules = association_rules(data, min_count=1, consequent=["tea"])
        >>> len(rules), productive_rules(rules, data)["antecedent"].to_list()
        (3, [['jam']])
    """
    margin = core_fraction("min_improvement", min_improvement).as_integer_ratio()
    rules = check_rules(rules, SIDES, "productive_rules")
    with Job(threads, progress, label="pruning") as job:
        baskets = as_baskets(data, job)
        if rules.is_empty():
            warn("No rules are productive, as none were given.", EmptyResultWarning)
            return rules
        sides, counts = _counted(rules, baskets, job, "productive_rules")
        kept = pl.DataFrame(_core.measures.productive(baskets._core, sides, counts, margin, job))
    if kept.is_empty():
        remedy = "Lower min_improvement" if min_improvement else "Mine with lower thresholds"
        warn(
            "No rules are productive: none gains enough confidence over the rules with part of its "
            f"antecedent. {remedy}.",
            EmptyResultWarning,
        )
    return rules[kept.to_series()]


def min_max_rules(
    data: Data,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    min_confidence: Threshold | None = None,
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the non-redundant basis: rules with least antecedents and greatest consequents.

    Each leads from a generator, an itemset with no part that is as frequent, to the rest of a
    frequent closed itemset. Every other rule that passes the thresholds has the counts of one of
    these that assumes no more and concludes no less.

    A support threshold is needed. The options and columns are those of `association_rules`.

    Examples:
        >>> data = ["abc", "abc", "ab", "b", "d"]
        >>> basis = min_max_rules(map(list, data), min_support=0.4, min_confidence=0.75)
        >>> sorted(basis.select("antecedent", "consequent").rows())
        [(['a'], ['b']), (['b'], ['a']), (['c'], ['a', 'b'])]
    """
    confidence = core_fraction("min_confidence", min_confidence).as_integer_ratio()
    limit = whole_or_none("max_results", max_results, least=0)
    with Job(threads, progress) as job:
        baskets = as_baskets(data, job)
        count = least_count(min_support, min_count, len(baskets))
        if count is None:
            raise ValueError("min_max_rules needs a threshold: give min_support or min_count.")
        query = rule_query(
            baskets, min_count=count, min_confidence=min_confidence, excluding=excluding
        )
        search = partial(_basis, baskets, query.excluding, confidence)
        found = search(count, limit, job, partial(_advice, search, baskets, count, limit, job))
    if found.is_empty():
        warn_empty(baskets, query, job)
    return found


def _basis(
    baskets: Baskets,
    excluding: list[int],
    confidence: tuple[int, int],
    min_count: int,
    limit: int | None,
    job: Job,
    remedy: Callable[[], str] = str,
) -> pl.DataFrame:
    coded, most = baskets._coded(), None if limit is None else max(limit, MAX_RESULTS)
    query = itemset_query(
        coded, kind="closed", min_count=min_count, min_size=2, excluding=excluding, max_results=most
    )
    with explained("closed itemsets to make rules of", remedy):
        closed = pl.DataFrame(_core.mining.itemsets(coded._core, query, job)).select("items")
    with explained("rules", remedy):
        found = _core.measures.min_max_rules(baskets._core, closed, confidence, limit, job)
    return pl.DataFrame(found)


def _advice(
    search: Callable[[int, int, Job], pl.DataFrame],
    baskets: Baskets,
    failing: int,
    limit: int | None,
    job: Job,
) -> str:
    probe = job.probe()

    def size(min_count: int) -> float:
        probe.tick()
        try:
            return search(min_count, MAX_RESULTS if limit is None else limit, probe).height
        except (TooManyResults, MemoryError):
            return math.inf

    way = next(higher_threshold(size, failing, len(baskets)), None)
    remedy = f"On this data, {way}." if way else "Raise min_count or min_confidence."
    return f"{giants_at_fault(baskets, failing)} {remedy}"
