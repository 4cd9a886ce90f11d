"""The non-redundant basis of rules."""

from functools import partial

import polars as pl

from basketry import _core
from basketry.item_lists import code_lists
from basketry.items import Items
from basketry.mining.query import ItemsetQuery, RuleQuery, needs_threshold
from basketry.mining.search import table_of, why_empty
from basketry.run.call import Call, Miner
from basketry.run.checks import MAX_RESULTS, Threshold, exact
from basketry.run.miner import miner


@miner(Miner("rules", stricter={"min_confidence": [0.9, 1]}, excludes=True))
def min_max_rules(
    call: Call,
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

    A support threshold is needed. The columns are those of `association_rules`.

    Examples:
        >>> data = ["abc", "abc", "ab", "b", "d"]
        >>> basis = min_max_rules(map(list, data), min_support=0.4, min_confidence=0.75)
        >>> sorted(basis.select("antecedent", "consequent").rows())
        [(['a'], ['b']), (['b'], ['a']), (['c'], ['a', 'b'])]
    """
    needs_threshold(call, "min_max_rules")
    baskets, count, confidence = call.baskets, call.min_count or 1, exact(min_confidence)
    rules = RuleQuery(min_count=count, min_confidence=confidence, excluding=call.excluding)
    call.why_empty = partial(why_empty, baskets, rules)
    query = ItemsetQuery(
        kind="closed", min_count=count, min_size=2, excluding=call.excluding, max_results=call.room
    )
    with call.step("closed itemsets"):
        closed = code_lists(table_of(baskets.labelled_by_code(), query, call.job)["items"])
    least = confidence.as_integer_ratio()
    found = _core.measures.min_max_rules(baskets.core, closed, least, call.limit, call.job)
    return pl.DataFrame(found)
