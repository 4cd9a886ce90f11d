"""The options of a search in the core's terms, with the defaults that depend on other options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from basketry.items import Items, Label
from basketry.run.call import Call
from basketry.run.checks import DEFAULT_TOP, Threshold, choice, exact

KINDS = ("all", "closed", "maximal")
CORRELATIONS = ("cosine", "all_confidence", "kulczynski", "max_confidence")
RANKINGS = ("leverage", "support", "confidence", "lift")
DEFAULT_RULE_SIZE = 4


@dataclass(frozen=True, kw_only=True)
class ItemsetQuery:
    """Which itemsets to find. Items are codes."""

    min_count: int
    kind: str = "all"
    min_size: int = 1
    max_size: int | None = None
    containing: Sequence[int] = ()
    excluding: Sequence[int] = ()
    # The columns to add, with their thresholds. With any, the itemsets are correlated ones.
    measures: Sequence[tuple[str, Fraction]] = ()
    top: int | None = None
    max_results: int | None = None
    # Required items that no basket holds.
    unknown: Sequence[Label] = ()
    # For each group, what takes the place of `min_count`.
    group_counts: Sequence[int] = ()
    upper_bound: bool = True


@dataclass(frozen=True, kw_only=True)
class RuleQuery:
    """Which rules to find. Items are codes."""

    min_count: int
    min_confidence: Fraction = Fraction(0)
    min_lift: Fraction = Fraction(0)
    max_size: int | None = None
    max_consequent_size: int | None = 1
    antecedent: Sequence[int] | None = None
    consequent: Sequence[int] | None = None
    excluding: Sequence[int] = ()
    top: int | None = None
    by: str = "leverage"
    max_results: int | None = None
    # Items listed for a side, none of which any basket holds.
    unknown: Sequence[Label] = ()
    # For each group, what takes the place of `min_count`.
    group_counts: Sequence[int] = ()


def correlations(*least: Threshold | None) -> dict[str, Fraction]:
    """Those of the thresholds on the `CORRELATIONS` that were given."""
    thresholds = zip(CORRELATIONS, least, strict=True)
    return {name: exact(value) for name, value in thresholds if value is not None}


def needs_threshold(call: Call, function: str, measures: Mapping[str, Fraction] = {}) -> None:
    """Refuse a call with no threshold, where `top` is no default."""
    if call.min_count is None and not measures:
        raise ValueError(f"{function} needs a threshold: give min_support or min_count.")


def itemset_query(
    call: Call,
    kind: str,
    top: int | None,
    min_size: int,
    max_size: int | None,
    containing: Items,
    measures: dict[str, Fraction] | None = None,
) -> ItemsetQuery:
    """The query of an itemset miner. With `measures`, even none, its itemsets are correlated."""
    correlated, measures = measures is not None, measures or {}
    unbounded = correlated and not measures
    if unbounded or not (measures or call.min_count):
        top = top or DEFAULT_TOP
    if correlated and top is not None:
        measures = {"cosine": Fraction(0)} | measures
    if max_size is not None and max_size < min_size:
        raise ValueError(f"max_size={max_size} is below min_size={min_size}.")
    fewest = 2 if correlated else 1
    required, unknown = ([], []) if containing == () else call.baskets.items.lookup(containing)

    def least(total: int) -> int:
        if unknown:
            # Nothing reaches a count above the number of baskets.
            return total + 1
        # With no threshold at all, the highest cosines would be accidents of two baskets.
        default = 5 if unbounded and total >= 1000 else fewest
        return call.min_count_among(total) or default

    return ItemsetQuery(
        kind=choice("kind", kind, KINDS[:2] if correlated else KINDS),
        min_count=least(len(call.baskets)),
        group_counts=call.for_each_group(least),
        min_size=max(min_size, fewest),
        max_size=max_size,
        containing=required,
        excluding=call.excluding,
        measures=list(measures.items()),
        top=top,
        max_results=call.limit,
        unknown=unknown,
    )
