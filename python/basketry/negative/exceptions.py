"""Rare conditions under which strong rules fail."""

from collections.abc import Iterator
from fractions import Fraction

import polars as pl

from basketry import _core
from basketry.baskets import Data
from basketry.errors import TooManyResults
from basketry.levelwise.arrays import by_size, np, reaches
from basketry.levelwise.blocks import Block, Schema, select, table
from basketry.levelwise.counting import Study
from basketry.mining.query import rule_query
from basketry.run.checks import MAX_RESULTS, Threshold, core_fraction, whole
from basketry.run.miner import Miner, size_limit

_COLUMNS: Schema = {
    "antecedent": "set",
    "consequent": "set",
    "exception": "item",
    "rule_confidence": "float64",
    "count": "int64",
    **dict.fromkeys(("support", "confidence", "reference_confidence"), "float64"),
}


def exception_rules(
    data: Data,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    min_confidence: Threshold = 0.8,
    min_exception_count: int = 5,
    max_reference_confidence: Threshold = 1.0,
    max_size: int | None = 3,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find strong rules, each with an item in whose presence it fails.

    Args:
        min_support: The least share of the baskets that hold the rule; by default 0.01.
        min_count: The least number of them, in place of `min_support`.
        min_confidence: The least confidence of the rule, and of its failure given the exception.
        min_exception_count: The least number of baskets in which it fails with the exception.
        max_reference_confidence: The highest share of all the exception's baskets that lack the
            consequent. Lower it to drop what the exception explains alone.
        max_size: The most items of a rule, without the exception.

    Returns:
        `antecedent`, `consequent`, `exception` and `rule_confidence`; the `count`, `support` and
        `confidence` of the failure; and `reference_confidence`.

    Examples:
        >>> rows = [["fire", "alarm"]] * 45 + [["fire", "dead battery"]] * 5
        >>> exception_rules(rows).select("antecedent", "consequent", "exception").rows()
        [(['fire'], ['alarm'], 'dead battery')]
    """
    return _EXCEPTIONS.run(**locals())


def _strong_rules(study: Study, confidence: Fraction, max_size: int, failures: int) -> pl.DataFrame:
    """The rules that fail often enough to have an exception, in codes."""
    coded = study.baskets._coded()
    query = rule_query(
        coded,
        min_count=study.min_count,
        min_confidence=confidence,
        max_size=max_size,
        max_results=study.room,
    )
    try:
        rules = pl.DataFrame(_core.mining.rules(coded._core, query, None, study.job))
    except TooManyResults:
        raise study.too_much("strong rules") from None
    return rules.filter(pl.col("antecedent_count") - pl.col("count") >= failures)


def _exceptions(
    study: Study, rules: Block, failures: int, confidence: Fraction, reference: Fraction
) -> Iterator[Block]:
    among = np.flatnonzero(study.counts >= failures)
    violated = study.companions(rules["antecedent"], among, failures, absent=[rules["consequent"]])
    for rows, items, counts in violated:
        both = study.count(rules["antecedent"].take(rows, axis=0), items)
        kept = reaches(counts, both, confidence)
        found = select(rules, rows[kept])
        items, counts, both = items[kept], counts[kept], both[kept]
        own = study.counts[items]
        lacking = own - study.count(found["consequent"], items)
        found |= {
            "exception": items,
            "count": counts,
            "support": counts / study.n,
            "confidence": counts / both,
            "reference_confidence": lacking / own,
        }
        yield select(found, reaches(own - lacking, own, 1 - reference))


def _find(
    study: Study,
    *,
    min_confidence: Threshold,
    min_exception_count: int,
    max_reference_confidence: Threshold,
    max_size: int | None,
) -> pl.DataFrame:
    confidence = core_fraction("min_confidence", min_confidence)
    reference = core_fraction("max_reference_confidence", max_reference_confidence)
    failures = whole("min_exception_count", min_exception_count)
    strong = _strong_rules(study, confidence, size_limit("max_size", max_size, least=2), failures)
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
            yield from _exceptions(study, rules, failures, confidence, reference)

    return table(study, _COLUMNS, blocks())


_EXCEPTIONS = Miner(
    _find,
    "exception rules",
    "No strong rule fails often enough in the presence of another item.",
    looser={"min_confidence": 0.5, "min_exception_count": 1, "max_reference_confidence": 1},
    stricter={"min_exception_count": [20, 100], "max_size": [2]},
)
