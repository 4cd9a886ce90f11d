"""The options of a search, checked and put in the core's terms."""

import math
from dataclasses import dataclass
from fractions import Fraction

from basketry.baskets import Baskets, Items, Label
from basketry.errors import warn
from basketry.run.checks import (
    DEFAULT_TOP,
    Threshold,
    choice,
    core_fraction,
    least_count,
    whole,
    whole_or_none,
)

KINDS = ("all", "closed", "maximal")
CORRELATIONS = ("cosine", "all_confidence", "kulczynski", "max_confidence")
RANKINGS = ("leverage", "support", "confidence", "lift")
DEFAULT_RULE_SIZE = 4


@dataclass(frozen=True, kw_only=True)
class ItemsetQuery:
    """Which itemsets to find. Items are codes."""

    kind: str
    min_count: int
    min_size: int
    max_size: int | None
    containing: list[int]
    excluding: list[int]
    # The columns to add, with their thresholds. With any, the itemsets are correlated ones.
    measures: list[tuple[str, Fraction]]
    top: int | None
    max_results: int | None
    # Required items that no basket holds.
    unknown: list[Label]
    upper_bound: bool = True


@dataclass(frozen=True, kw_only=True)
class RuleQuery:
    """Which rules to find. Items are codes."""

    min_count: int
    min_confidence: Fraction
    min_lift: Fraction
    max_size: int | None
    max_consequent_size: int | None
    antecedent: list[int] | None
    consequent: list[int] | None
    excluding: list[int]
    top: int | None
    by: str
    max_results: int | None
    # Items listed for a side, none of which any basket holds.
    unknown: list[Label]


def _listed(baskets: Baskets, items: Items) -> tuple[list[int], list[Label]]:
    # The default spares building the dictionary of labels.
    return ([], []) if isinstance(items, tuple) and not items else baskets._lookup(items)


def _excluded(baskets: Baskets, items: Items) -> list[int]:
    codes, unknown = _listed(baskets, items)
    if unknown:
        warn(f"excluding lists an unknown item. {baskets._describe_unknown(unknown[0])}")
    return codes


def itemset_query(
    baskets: Baskets,
    *,
    kind: str = "all",
    min_support: Threshold | None = None,
    min_count: int | None = None,
    min_cosine: Threshold | None = None,
    min_all_confidence: Threshold | None = None,
    min_kulczynski: Threshold | None = None,
    min_max_confidence: Threshold | None = None,
    top: int | None = None,
    min_size: int = 1,
    max_size: int | None = None,
    containing: Items = (),
    excluding: Items = (),
    max_results: int | None = None,
    correlated: bool = False,
    needs_threshold: str | None = None,
) -> ItemsetQuery:
    """Check the options of an itemset miner, and apply the defaults.

    Args:
        correlated: Whether the itemsets are correlated ones even if no measure has a threshold.
        needs_threshold: The name of the calling function, if it has no default `top`.
    """
    count = least_count(min_support, min_count, len(baskets))
    top, min_size = whole_or_none("top", top), whole("min_size", min_size, least=0)
    thresholds = (min_cosine, min_all_confidence, min_kulczynski, min_max_confidence)
    measures = {
        name: core_fraction(f"min_{name}", least)
        for name, least in zip(CORRELATIONS, thresholds, strict=True)
        if least is not None
    }
    correlated = correlated or bool(measures)
    if not measures and (correlated or count is None):
        if needs_threshold:
            raise ValueError(f"{needs_threshold} needs a threshold: give min_support or min_count.")
        top = top or DEFAULT_TOP
    if correlated and top is not None:
        measures = {"cosine": Fraction(0)} | measures
    fewest = 2 if correlated else 1
    max_size = whole_or_none("max_size", max_size)
    if max_size is not None and max_size < min_size:
        raise ValueError(f"max_size={max_size} is below min_size={min_size}.")
    required, unknown = _listed(baskets, containing)
    return ItemsetQuery(
        kind=choice("kind", kind, KINDS[:2] if correlated else KINDS),
        # Nothing reaches a count above the number of baskets.
        min_count=len(baskets) + 1 if unknown else count or fewest,
        min_size=max(min_size, fewest),
        max_size=max_size,
        containing=required,
        excluding=_excluded(baskets, excluding),
        measures=list(measures.items()),
        top=top,
        max_results=whole_or_none("max_results", max_results, least=0),
        unknown=unknown,
    )


def rule_query(
    baskets: Baskets,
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
    max_results: int | None = None,
    itemsets_given: bool = False,
) -> RuleQuery:
    """Check the options of `association_rules`, and apply the defaults."""
    count = least_count(min_support, min_count, len(baskets))
    confidence = core_fraction("min_confidence", min_confidence)
    lift = core_fraction("min_lift", min_lift, high=math.inf)
    top, max_size = whole_or_none("top", top), whole_or_none("max_size", max_size)
    choice("by", by, RANKINGS)
    if count is None and not itemsets_given:
        if by in ("confidence", "lift"):
            raise ValueError(
                f"Ranking by {by} needs min_support or min_count: without one, the best rules "
                "are accidents of a single basket."
            )
        if top is None and (min_confidence is not None or min_lift is not None):
            raise ValueError(
                "min_confidence or min_lift alone admits every accident of a single basket. Add "
                f"min_support or min_count for all rules that pass, or top={DEFAULT_TOP} for the "
                "best."
            )
        top, max_size = top or DEFAULT_TOP, max_size or DEFAULT_RULE_SIZE

    sides: list[list[int] | None] = []
    all_unknown: list[Label] = []
    for name, items in (("antecedent", antecedent), ("consequent", consequent)):
        codes, unknown = (None, []) if items is None else baskets._lookup(items)
        if codes and unknown:
            warn(f"{name} lists an unknown item. {baskets._describe_unknown(unknown[0])}")
        elif unknown:
            all_unknown = unknown
        sides.append(codes)
    return RuleQuery(
        min_count=count or 1,
        min_confidence=confidence,
        min_lift=lift,
        max_size=max_size,
        max_consequent_size=whole_or_none("max_consequent_size", max_consequent_size),
        antecedent=sides[0],
        consequent=sides[1],
        excluding=_excluded(baskets, excluding),
        top=top,
        by=by,
        max_results=whole_or_none("max_results", max_results, least=0),
        unknown=all_unknown,
    )
