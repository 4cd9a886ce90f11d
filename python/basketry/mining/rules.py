"""Association rules."""

from collections.abc import Sequence

import polars as pl

from basketry import _core
from basketry.baskets import Data
from basketry.coded import CodedBaskets
from basketry.item_lists import item_lists
from basketry.items import Items, Label, listed
from basketry.mining.query import DEFAULT_RULE_SIZE, RANKINGS, RuleQuery
from basketry.mining.search import search
from basketry.run.call import Call, Miner
from basketry.run.checks import DEFAULT_TOP, MAX_RESULTS, Threshold, exact
from basketry.run.groups import GroupBy
from basketry.run.miner import miner
from basketry.run.options import SHARED, Option, items, one_of

RULES = Miner(
    "rules",
    "No rule passes all the options at once.",
    looser={"min_confidence": [None], "min_lift": [None]},
    stricter={"max_size": [3, 2], "max_consequent_size": [1]},
    excludes=True,
    groups_in_core=True,
)
_NO_SPLIT = (
    "No split of the itemsets given passes the options. Give itemsets of two or more items that "
    "occur in the data, or lower a threshold."
)
RULE_OPTIONS = {
    "top": SHARED["top"].meant_as(
        "Keep this many of the productive rules: those more confident than any rule with part of "
        "their antecedent, or none. Ties go to fewer items, then to label order."
    ),
    "by": one_of(
        "What `top` ranks by. Confidence and lift need a support threshold or `itemsets`.", RANKINGS
    ),
    "max_size": SHARED["max_size"].meant_as("The most items of both sides together."),
    "antecedent": items("The items allowed in an antecedent, or columns of a categorical table."),
    "consequent": items("The items allowed in a consequent, or columns of a categorical table."),
    "itemsets": Option(
        "Split only these into rules: a table of itemsets, or lists of items. All counts come from "
        "the data."
    ),
}


@miner(RULES, **RULE_OPTIONS)
def association_rules(
    call: Call,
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
    group_by: GroupBy = None,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find rules of the form "baskets with these items also hold those".

    With no support threshold and no `itemsets`, `top` defaults to 100 and `max_size` to 4.

    Returns:
        `antecedent`, `consequent`, `count`, `antecedent_count`, `consequent_count`, `total`,
        `support`, `confidence` and `lift`.

    Examples:
        >>> rules = association_rules([["tea", "jam"], ["tea", "jam"], ["tea"], ["egg"]])
        >>> rules.select("antecedent", "consequent", "confidence").rows()
        [(['jam'], ['tea'], 1.0), (['tea'], ['jam'], 0.66...)]
    """
    if call.min_count is None and itemsets is None:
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
    antecedents, no_antecedent = _side(call, "antecedent", antecedent)
    consequents, no_consequent = _side(call, "consequent", consequent)
    query = RuleQuery(
        min_count=call.min_count or 1,
        group_counts=call.for_each_group(call.min_count_among),
        min_confidence=exact(min_confidence),
        min_lift=exact(min_lift),
        max_size=max_size,
        max_consequent_size=max_consequent_size,
        antecedent=antecedents,
        consequent=consequents,
        excluding=call.excluding,
        top=top,
        by=by,
        max_results=call.limit,
        unknown=no_consequent or no_antecedent,
    )
    if itemsets is None:
        return search(call.baskets, query, call)
    call.why_empty = lambda _: (_NO_SPLIT, [])
    if call.groups is not None:
        return call.find_by_group(call.groups)
    return rules_from(itemsets, query, call)


def rules_from(itemsets: Data, query: RuleQuery, call: Call) -> pl.DataFrame:
    """The splits of given itemsets that match."""
    given = item_lists(itemsets, call.baskets.items, call.job)
    return pl.DataFrame(_core.mining.rules(call.baskets.core, query, given, call.job))


def _side(call: Call, name: str, allowed: Items | None) -> tuple[list[int] | None, Sequence[Label]]:
    """The codes allowed on a side of a rule, and the labels listed if none of them occurs."""
    if allowed is None:
        return None, ()
    allowed = [item for label in listed(allowed) for item in _items_of(call.baskets, label)]
    codes, unknown = call.baskets.items.lookup(allowed)
    return (call.codes(name, allowed), ()) if codes else ([], unknown)


def _items_of(baskets: CodedBaskets, label: Label) -> list[Label]:
    """All items of a categorical table's column, or else the label itself."""
    columns = [name for name in baskets.attributes if name.casefold() == str(label).casefold()]
    if not columns:
        return [label]
    labels = baskets.items.labels
    column = label if label in columns else columns[0]
    return labels.filter(labels.str.starts_with(f"{column}=")).to_list() or [label]
