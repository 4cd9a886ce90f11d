"""Association rules over shards.

A shard finds the rules whose antecedent starts with one of its items. Two things depend on other
baskets: the count of a consequent of several items, and whether a rule is productive. For those,
a second shuffle sends each rule to the shard that owns the first item of its consequent.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

import numpy as np
import polars as pl

from basketry import _core
from basketry.coded import CodedBaskets
from basketry.errors import TooManyResults, TooMuchWork
from basketry.item_lists import count_matching
from basketry.mining.query import RuleQuery
from basketry.run.checks import MAX_RESULTS
from basketry.run.job import Job
from basketry.spark.catalogue import Catalogue
from basketry.spark.plan import Part, Plan, Shard
from basketry.spark.run import Found, Output, Run, grouped, paged, reporting_errors
from basketry.spark.source import from_bytes, task_job, to_bytes

_COUNTS = ["count", "antecedent_count", "consequent_count", "total"]
_COLUMNS = ["antecedent", "consequent", *_COUNTS, "support", "confidence", "lift"]
# Each round of a search for the best rules divides its threshold by this, at most.
_DESCENT = 4


@dataclass(frozen=True)
class _Rules:
    """Rules on their way to a shard, in the same shuffle as its baskets."""

    page: bytes


def sharded_rules(run: Run, catalogue: Catalogue, query: RuleQuery) -> Found:
    if query.top is not None and query.by in ("leverage", "support"):
        found = _descend(run, catalogue, query, query.top)
    else:
        found = _at_threshold(run, catalogue, query)
    return found.within(query.max_results)


def _descend(run: Run, catalogue: Catalogue, query: RuleQuery, top: int) -> Found:
    """Lower the threshold until no rule below it could be among the best.

    Neither the leverage nor the support of a rule exceeds its share of the baskets.
    """
    counts = np.sort(np.delete(catalogue.counts, query.excluding))[::-1]
    # So many items make a few times `top` pairs.
    threshold = int(counts[: 2 * math.isqrt(top) + 1].min(initial=len(catalogue))) // 2
    while True:
        threshold = max(threshold, query.min_count)
        found = _at_threshold(run, catalogue, replace(query, min_count=threshold))
        needed = _count_to_beat(found, query.by) if found.rows == top else 1
        if max(needed, query.min_count) >= threshold:
            return found
        threshold = max(needed, threshold // _DESCENT)


def _count_to_beat(found: Found, by: str) -> int:
    """The least count of a rule that is as good as the last of those found."""
    last = found.pages().map(lambda page: from_bytes(page).select(_COUNTS).row(-1)).collect()[-1]
    count, antecedent, consequent, total = last
    return int(count - (antecedent * consequent // total if by == "leverage" else 0))


def _at_threshold(run: Run, catalogue: Catalogue, query: RuleQuery) -> Found:
    unused = query.excluding
    if query.antecedent is not None and query.consequent is not None:
        unused = [
            *unused,
            *set(range(len(catalogue.counts))) - {*query.antecedent, *query.consequent},
        ]
    plan = Plan.of(run, catalogue, query.min_count, unused, whole=True)
    recount = query.max_consequent_size != 1
    if query.top is None and not (recount and query.min_lift):
        found = plan.search(run, partial(_mine, query), _COLUMNS).within(query.max_results)
    else:
        found = _candidates(run, plan, query)
    if query.top is None and not recount:
        return found

    sent = found.pages().flatMap(partial(_by_consequent, plan))
    if recount:
        sent = sent.union(plan.routed(run))
    task = partial(reporting_errors, partial(_judge, plan, query))
    found = run.compute(grouped(sent, plan.tasks).values().flatMap(task), _COLUMNS)
    return found if query.top is None else run.merge(found, partial(_best, plan, query))


def _candidates(run: Run, plan: Plan, query: RuleQuery) -> Found:
    """All rules that may turn out to pass. `max_results` is not about these."""
    limit = None if query.max_results is None else max(query.max_results, MAX_RESULTS)
    # A shard can only undercount a consequent, so it overrates the lift and loses no rule.
    min_lift = query.min_lift if query.top is None else max(query.min_lift, Fraction(1))
    wider = replace(query, top=None, min_lift=min_lift, max_results=limit)
    try:
        return plan.search(run, partial(_mine, wider), _COLUMNS)
    except TooManyResults:
        raise TooMuchWork(
            f"On Spark these options need every rule at min_count={query.min_count} as a "
            f"candidate, and one shard has more than {limit:,}. Raise min_count, min_confidence, "
            "shards or max_results, or lower max_size or max_consequent_size."
        ) from None


def _mine(query: RuleQuery, shard: Shard) -> pl.DataFrame:
    antecedent, consequent = (
        None if side is None else shard.local(side) for side in (query.antecedent, query.consequent)
    )
    query = replace(query, antecedent=antecedent, consequent=consequent, excluding=[])
    return pl.DataFrame(_core.mining.rules(shard.baskets, query, None, shard.job))


def _by_consequent(plan: Plan, page: bytes) -> Iterator[tuple[int, _Rules | Part]]:
    """Split a page by shard."""
    rules = from_bytes(page)
    sizes = rules["consequent"].list.len().to_numpy().astype(np.int64)
    ranks = plan.ranks[rules["consequent"].explode().to_numpy()]
    rules = rules.with_columns(to=plan.owners[np.maximum.reduceat(ranks, sizes.cumsum() - sizes)])
    for (shard,), part in rules.partition_by("to", as_dict=True, include_key=False).items():
        yield shard, _Rules(to_bytes(part))


def _judge(plan: Plan, query: RuleQuery, parts: list[_Rules | Part]) -> Output:
    if not (pages := sorted(part.page for part in parts if isinstance(part, _Rules))):
        return
    rules = pl.concat(map(from_bytes, pages))
    if packed := [part for part in parts if not isinstance(part, _Rules)]:
        job = task_job(plan.threads)
        rules = _recounted(rules, plan.gather(packed, job), query.min_lift, job)
    if query.top is not None:
        rules = rules[_best(plan, query, rules.rechunk())]
    yield from paged(rules)


def _recounted(
    rules: pl.DataFrame, baskets: _core.Encoded, min_lift: Fraction, job: Job
) -> pl.DataFrame:
    """The rules that reach `min_lift`, with their consequents counted in `baskets`."""
    distinct = rules["consequent"].unique()
    counts = count_matching(CodedBaskets(baskets, "a shard"), distinct, None, job)
    counted = pl.DataFrame({"consequent": distinct, "consequent_count": counts})
    rules = rules.drop("consequent_count").join(counted, "consequent", maintain_order="left")
    both, antecedent, consequent, total = (pl.col(name).cast(pl.UInt128) for name in _COUNTS)
    least, out_of = (pl.lit(term, pl.UInt128) for term in min_lift.as_integer_ratio())
    passed = rules.filter(both * total * out_of >= antecedent * consequent * least)
    both, antecedent, consequent, total = (pl.col(name).cast(pl.Float64) for name in _COUNTS)
    return passed.with_columns(lift=both * total / (antecedent * consequent)).select(_COLUMNS)


def _best(plan: Plan, query: RuleQuery, rules: pl.DataFrame) -> list[int]:
    return _core.shards.best_rules(rules, query, len(plan.counts), plan.total, task_job(1))
