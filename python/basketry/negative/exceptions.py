"""Rare conditions under which strong rules fail."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np
import polars as pl

from basketry.items import Items
from basketry.levelwise.arrays import by_size, reaches
from basketry.levelwise.blocks import Block, Schema, select, table
from basketry.levelwise.counting import DEFAULT_SUPPORT, FREQUENT, PAIR_OR_MORE, Counter
from basketry.mining.query import RuleQuery
from basketry.mining.search import table_of
from basketry.run.call import Call, Miner
from basketry.run.checks import ANY_SIZE, MAX_RESULTS, Threshold, exact
from basketry.run.miner import miner
from basketry.run.options import number, whole_number

_COLUMNS: Schema = {
    "antecedent": "set",
    "consequent": "set",
    "exception": "item",
    "rule_confidence": "float64",
    "count": "int64",
    **dict.fromkeys(("support", "confidence", "reference_confidence"), "float64"),
}


_EXCEPTIONS = Miner(
    "exception rules",
    "No strong rule fails often enough in the presence of another item.",
    looser={"min_confidence": [0.5], "min_exception_count": [1], "max_reference_confidence": [1]},
    stricter={"min_exception_count": [20, 100], "max_size": [2]},
    default_support=DEFAULT_SUPPORT,
)


@miner(
    _EXCEPTIONS,
    min_support=FREQUENT,
    min_confidence=number(
        "The least confidence of the rule, and of its failure given the exception."
    ),
    min_exception_count=whole_number(
        "The least number of baskets in which it fails with the exception."
    ),
    max_reference_confidence=number(
        "The highest share of all the exception's baskets that lack the consequent. Lower it to "
        "drop what the exception explains alone."
    ),
    max_size=PAIR_OR_MORE.meant_as("The most items of a rule, without the exception."),
)
def exception_rules(
    call: Call,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    min_confidence: Threshold = 0.8,
    min_exception_count: int = 5,
    max_reference_confidence: Threshold = 1.0,
    max_size: int | None = 3,
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find strong rules, each with an item in whose presence it fails.

    Returns:
        `antecedent`, `consequent`, `exception` and `rule_confidence`; the `count`, `support` and
        `confidence` of the failure; and `reference_confidence`.

    Examples:
        >>> rows = [["fire", "alarm"]] * 45 + [["fire", "dead battery"]] * 5
        >>> exception_rules(rows).select("antecedent", "consequent", "exception").rows()
        [(['fire'], ['alarm'], 'dead battery')]
    """
    counter = Counter(call)
    confidence = exact(min_confidence)
    reference = exact(max_reference_confidence)
    failures = min_exception_count
    strong = _strong_rules(counter, confidence, max_size or ANY_SIZE, failures)
    consequents = strong["consequent"].explode().to_numpy().astype(np.int64)

    def blocks() -> Iterator[Block]:
        for rows, antecedents in by_size(strong["antecedent"]):
            rules = {
                "antecedent": antecedents,
                "consequent": consequents[rows, None],
                "rule_confidence": strong["confidence"].to_numpy()[rows],
            }
            # The rules of one consequent share a pass for their reference confidences.
            rules = select(rules, np.argsort(consequents[rows], kind="stable"))
            yield from _exceptions(counter, rules, failures, confidence, reference)

    return table(counter, _COLUMNS, blocks())


def _strong_rules(
    counter: Counter, confidence: Fraction, max_size: int, failures: int
) -> pl.DataFrame:
    """The rules that fail often enough to have an exception, in codes."""
    call = counter.call
    query = RuleQuery(
        min_count=counter.min_count,
        min_confidence=confidence,
        max_size=max_size,
        max_results=call.room,
    )
    with call.step("strong rules"):
        rules = table_of(call.baskets.labelled_by_code(), query, call.job)
    return rules.filter(pl.col("antecedent_count") - pl.col("count") >= failures)


def _exceptions(
    counter: Counter, rules: Block, failures: int, confidence: Fraction, reference: Fraction
) -> Iterator[Block]:
    among = np.flatnonzero(counter.counts >= failures)
    violated = counter.companions(
        rules["antecedent"], among, failures, absent=[rules["consequent"]]
    )
    for rows, items, counts in violated:
        both = counter.count(rules["antecedent"].take(rows, axis=0), items)
        kept = reaches(counts, both, confidence)
        found = select(rules, rows[kept])
        items, counts, both = items[kept], counts[kept], both[kept]
        own = counter.counts[items]
        lacking = own - counter.count(found["consequent"], items)
        found |= {
            "exception": items,
            "count": counts,
            "support": counts / counter.n,
            "confidence": counts / both,
            "reference_confidence": lacking / own,
        }
        yield select(found, reaches(own - lacking, own, 1 - reference))
