"""Association rules."""

from functools import partial

import polars as pl

from basketry import _core
from basketry.baskets import Baskets, Data, Items, as_baskets
from basketry.errors import EmptyResultWarning, warn
from basketry.mining.query import RuleQuery, rule_query
from basketry.mining.why_empty import warn_empty
from basketry.run.advice import advice, explained
from basketry.run.checks import MAX_RESULTS, Threshold
from basketry.run.job import Job


def search(baskets: Baskets, query: RuleQuery, job: Job, itemsets: Data = None) -> pl.DataFrame:
    """Run a query, with advice if it finds too much and no warning if it finds nothing."""
    given = None if itemsets is None else baskets._recode(itemsets, job)
    fewer = " Give fewer itemsets, a higher min_confidence, or max_consequent_size=1."
    remedy = partial(advice, baskets, query, job) if given is None else lambda: fewer
    with explained("rules", remedy):
        return pl.DataFrame(_core.mining.rules(baskets._core, query, given, job))


def association_rules(
    data: Data,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    min_confidence: Threshold | None = None,
    min_lift: Threshold | None = None,
    top: int | None = None,
    by: str = "leverage",
    max_size: int | None = None,
    max_consequent_size: int | None = 1,
    antecedent: Items | None = None,
    consequent: Items | None = None,
    excluding: Items = (),
    itemsets: Data = None,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find rules of the form "baskets with these items also hold those".

    With no support threshold and no `itemsets`, `top` defaults to 100 and `max_size` to 4.

    Args:
        data: `Baskets`, or anything that `Baskets(data)` takes.
        min_support: The least share of the baskets that hold both sides.
        min_count: The least number of them, in place of `min_support`.
        min_confidence: The least share of the antecedent's baskets that hold the consequent.
        min_lift: The least confidence over the consequent's support.
        top: Keep this many of the productive rules: those more confident than any rule with part
            of their antecedent, or none. Ties go to fewer items, then to label order.
        by: What `top` ranks by: `"leverage"`, `"support"`, `"confidence"` or `"lift"`. The last
            two need a support threshold or `itemsets`.
        max_size: The most items of both sides together.
        max_consequent_size: The most items of a consequent. `None` allows any number.
        antecedent: The items allowed in an antecedent.
        consequent: The items allowed in a consequent.
        excluding: Items to remove from the data. The number of baskets stays.
        itemsets: Split only these into rules: a table of itemsets, or lists of items. All counts
            come from `data`.
        max_results: Raise `TooManyResults` past this many rows. `None` lifts the limit.
        threads: How many threads to use. The default is one per core.
        progress: Whether to show a bar. The default shows one on terminals and in notebooks,
            after two seconds.

    Returns:
        `antecedent`, `consequent`, `count`, `antecedent_count`, `consequent_count`, `total`,
        `support`, `confidence` and `lift`.

    Examples:
        >>> rules = association_rules([["tea", "jam"], ["tea", "jam"], ["tea"], ["egg"]])
        >>> rules.select("antecedent", "consequent", "confidence").rows()
        [(['jam'], ['tea'], 1.0), (['tea'], ['jam'], 0.66...)]
    """
    with Job(threads, progress) as job:
        baskets = as_baskets(data, job)
        query = rule_query(
            baskets,
            min_support=min_support,
            min_count=min_count,
            min_confidence=min_confidence,
            min_lift=min_lift,
            top=top,
            by=by,
            max_size=max_size,
            max_consequent_size=max_consequent_size,
            antecedent=antecedent,
            consequent=consequent,
            excluding=excluding,
            max_results=max_results,
            itemsets_given=itemsets is not None,
        )
        found = search(baskets, query, job, itemsets)
    if found.is_empty() and itemsets is None:
        warn_empty(baskets, query, job)
    elif found.is_empty():
        warn(
            "No rules were found. No split of the itemsets given passes the options. Give "
            "itemsets of two or more items that occur in the data, or lower a threshold.",
            EmptyResultWarning,
        )
    return found
