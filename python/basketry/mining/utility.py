"""High-utility itemsets: the bundles that make the most money."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

import polars as pl

from basketry import _core
from basketry.coded import CodedBaskets
from basketry.errors import Suggestion
from basketry.items import Items, listed
from basketry.itemset_values import needs_values
from basketry.mining.query import KINDS, ItemsetQuery, itemset_query
from basketry.mining.search import table_of, why_empty
from basketry.run.advice import giants_at_fault
from basketry.run.call import Call, Miner
from basketry.run.checks import DEFAULT_TOP, MAX_RESULTS, Threshold, fraction
from basketry.run.groups import GroupBy
from basketry.run.job import Job
from basketry.run.miner import miner
from basketry.run.options import SHARED, Option, number, one_of

# The sizes of the results if no utility threshold is given. Single items are in `Baskets.items`,
# and the best of any size are often just the subsets of a few giant baskets.
DEFAULT_SIZES = (2, 4)
# No utility reaches this number of units, on either side of 0.
_UNREACHABLE = 2**62


@dataclass(frozen=True, kw_only=True)
class UtilityQuery:
    """Which itemsets to find. Utilities are in units of 10^-decimals."""

    itemsets: ItemsetQuery
    min_utility: int = -_UNREACHABLE
    # A numerator and a denominator.
    min_share: tuple[int, int] | None = None
    top: int | None = None
    decimals: int | None = None


def _check_share(name: str, value: Threshold) -> Threshold:
    if fraction(name, value, -math.inf, math.inf) > 1 or value <= 0:
        raise ValueError(
            f"{name} is a share of the sum of all positive values, above 0 and at most 1, not "
            f"{value}. For an amount, pass min_utility={value}."
        )
    return value


def _cause(call: Call) -> str:
    giants = giants_at_fault(call.baskets, call.min_count or 1)
    cure = "Setting max_size or min_count keeps out the long itemsets of a few baskets."
    return f"{giants} {cure}".strip()


@miner(
    Miner(
        "high-utility itemsets",
        stricter={"max_size": [4, 2], "kind": ["closed"]},
        looser={"min_utility": [None], "min_share": [None]},
        cause=_cause,
        excludes=True,
        groups_in_core=True,
    ),
    min_utility=number("The least utility, of any sign.", -math.inf, math.inf),
    min_share=Option(
        "The least utility as a share of the sum of all positive values, in place of "
        "`min_utility`.",
        _check_share,
        float,
        "SHARE",
    ),
    top=SHARED["top"].meant_as(
        "Keep this many, of highest positive utility; ties go to fewer items, then to label order."
    ),
    kind=one_of(
        "All itemsets, or the closed ones: no other item is in all their baskets.", KINDS[:2]
    ),
)
def high_utility_itemsets(
    call: Call,
    *,
    min_utility: Threshold | None = None,
    min_share: Threshold | None = None,
    top: int | None = None,
    kind: str = "all",
    min_support: Threshold | None = None,
    min_count: int | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    containing: Items = (),
    excluding: Items = (),
    group_by: GroupBy = None,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the itemsets that make the most money.

    An itemset's utility is the sum of its own items' values, over the baskets that hold them all.
    The baskets need values, from `value=` or `price=`; these may be negative. With neither
    `min_utility` nor `min_share`, `top` defaults to 100, `min_size` to 2 and `max_size` to 4.

    Returns:
        The columns `items`, `utility`, `share`, `count` and `support`. `share` is of the sum of all
        positive values, those of excluded items too. With `top`, the best come first.

    Examples:
        >>> from basketry import Baskets
        >>> sales = {"order": [1, 1, 2, 2], "item": ["tea", "jam"] * 2, "profit": [5, -1, 5, 3]}
        >>> baskets = Baskets(pl.DataFrame(sales), basket="order", item="item", value="profit")
        >>> high_utility_itemsets(baskets).select("items", "utility", "count").rows()
        [(['jam', 'tea'], 12, 2)]
    """
    needs_values(call.baskets, "high_utility_itemsets")
    if min_utility is not None and min_share is not None:
        raise ValueError("Give min_utility or min_share, not both.")
    if min_utility is None and min_share is None:
        top = top or DEFAULT_TOP
        min_size, max_size = _default_sizes(min_size, max_size, len(listed(containing)))
    query = UtilityQuery(
        itemsets=itemset_query(call, kind, None, min_size or 1, max_size, containing),
        min_utility=_in_units(min_utility, call.baskets.decimals),
        min_share=None if min_share is None else _in_64_bits(fraction("min_share", min_share)),
        top=top,
        decimals=call.baskets.decimals,
    )
    if call.groups is None or query.itemsets.unknown:
        call.why_empty = partial(_why_empty, call.baskets, query)
    if call.groups is None:
        return _table_of(call.baskets, query, call.job)
    table, groups = _core.utility.high_utility_by_group(
        call.baskets.core,
        query,
        call.groups.members.to_frame(),
        query.itemsets.group_counts,
        call.job,
    )
    return call.groups.label(pl.DataFrame(table), pl.DataFrame(groups).to_series())


def _default_sizes(min_size: int | None, max_size: int | None, required: int) -> tuple[int, int]:
    """Sizes that were not given, which give way to those that were, and to the required items."""
    fewest, most = DEFAULT_SIZES
    min_size = min(fewest, max_size or fewest) if min_size is None else min_size
    return min_size, max_size or max(most, min_size, required)


def _in_units(min_utility: Threshold | None, decimals: int | None) -> int:
    if min_utility is None:
        return -_UNREACHABLE
    units = fraction("min_utility", min_utility, -math.inf, math.inf) * 10 ** (decimals or 0)
    return max(-_UNREACHABLE, min(math.ceil(units), _UNREACHABLE))


def _in_64_bits(share: Fraction) -> tuple[int, int]:
    return max(share, Fraction(1, _UNREACHABLE)).limit_denominator(2**64 - 1).as_integer_ratio()


def _table_of(baskets: CodedBaskets, query: UtilityQuery, job: Job) -> pl.DataFrame:
    return pl.DataFrame(_core.utility.high_utility_itemsets(baskets.core, query, job))


def _why_empty(
    baskets: CodedBaskets, query: UtilityQuery, job: Job
) -> tuple[str, list[Suggestion]]:
    """Which option leaves no rows, and the value that would give some."""
    itemsets = replace(query.itemsets, top=1, max_results=None)
    best = _table_of(baskets, UtilityQuery(itemsets=itemsets, top=1, decimals=query.decimals), job)
    if best.height:
        items, utility, share = best.row(0)[:3]
        lowered = {"min_utility": utility} | ({"min_share": None} if query.min_share else {})
        reason = f"The highest utility is {utility:,}, a share of {share:.3g}, for {items}."
        return reason, [Suggestion(lowered)]
    if table_of(baskets, itemsets, job).height:
        return "No itemset allowed has a positive utility. Check the sign of the values.", []
    return why_empty(baskets, itemsets, job)
