"""The items that rules suggest for each basket."""

from functools import partial

import polars as pl

from basketry import _core
from basketry.baskets import Baskets, Data, as_coded
from basketry.coded import CodedBaskets
from basketry.errors import EmptyResultWarning, warn
from basketry.item_lists import encode_itemsets, item_lists
from basketry.measures.scores import Score, merits, scores
from basketry.recommending.history import from_history
from basketry.run.job import Job
from basketry.run.options import Option, checked, whole_number
from basketry.schemas import RULES, SIDES, check_rules, kind_of, refuse_categories, refuse_groups


@checked(
    rules=Option(
        "Past `Baskets`; or a table with `antecedent`, `consequent`, and what `by` needs."
    ),
    data=Option("The baskets to fill. They may be empty, or hold unknown items."),
    top=whole_number("The most items for one basket."),
    by=Option(
        "For a table of rules: a column, the name of a measure, or an expression. The highest is "
        "best, except for p-values and the measures where smaller is stronger."
    ),
)
def recommend(
    rules: pl.DataFrame | Baskets,
    data: Data,
    *,
    top: int = 5,
    by: Score = "confidence",
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the best items that each basket lacks, each with its reason.

    Given past baskets, it finds its own rules, and fills up with best sellers. Where both sides
    know their customers, a customer's own past counts too.

    Given a table, a rule applies to a basket that holds its whole antecedent, and offers each item
    of its consequent. An item's score is that of its best rule. Ties between items go to label
    order; between an item's rules, to the shorter antecedent and then to label order.

    Returns:
        `basket` (its id), `rank` (from 1), `item`, `score` and `antecedent`, in the order of the
        baskets. With customers, `reason` is `"rule"`, `"buy_again"` or `"best_sellers"`. A basket
        to which a table offers nothing has no row.

    Examples:
        >>> from basketry import association_rules
        >>> rules = association_rules([["tea", "jam"], ["tea", "jam"], ["tea"], ["egg"]])
        >>> recommend(rules, [["jam", "figs"], [], ["jam", "tea"]]).rows()
        [(0, 1, 'tea', 1.0, ['jam'])]
        >>> recommend(Baskets([["tea", "jam"], ["egg"]] * 9), [["jam"]])["item"].to_list()
        ['tea', 'egg']
    """
    is_swapped = isinstance(data, pl.DataFrame) and kind_of(data) is RULES
    with Job(threads, progress, label="recommending") as job:
        if isinstance(rules, Baskets | pl.Series | list | tuple) and not is_swapped:
            if not (isinstance(by, str) and by == "confidence"):
                raise ValueError("by= ranks a table of rules. With past baskets, leave it out.")
            history, baskets = as_coded(rules, job), as_coded(data, job)
            found = from_history(history, baskets, top, job)
            why = partial(_why_none, history, baskets)
        else:
            rules = check_rules(rules, SIDES, "recommend")
            refuse_categories(rules, "recommend")
            refuse_groups(rules, "recommend")
            score, baskets = scores(rules, by, "recommend"), as_coded(data, job)
            scored = rules.select(*SIDES, score=score, merit=merits(score, by))
            scored = scored.drop_nulls("score") if score.has_nulls() else scored
            found = _by_rules(scored, baskets, top, job)
            why = partial(_why, rules, scored, baskets)
    if found.is_empty():
        warn(f"Nothing was recommended. {why()}", EmptyResultWarning)
    if baskets.keys is not None:
        found = found.with_columns(baskets.ids.gather(found["basket"]))
    return found


def _by_rules(scored: pl.DataFrame, baskets: CodedBaskets, top: int, job: Job) -> pl.DataFrame:
    if scored.is_empty():
        scored = scored.cast(dict.fromkeys(SIDES, pl.List(baskets.items.labels.dtype)))
    causes = item_lists(scored["antecedent"], baskets.items, job)
    own = encode_itemsets(scored["consequent"], job)
    effects = item_lists(own, own.items, job)
    codes = pl.Series("code", baskets.items.recode(own.items), pl.UInt32)
    offered = pl.DataFrame([own.items.labels, codes]).rechunk()
    values = scored.select("score", "merit").rechunk()
    found = pl.DataFrame(
        _core.recommend.by_rules(baskets.core, causes, effects, offered, values, top, job)
    )
    return found.cast({"antecedent": pl.List(found.schema["item"])})


def _why_none(history: CodedBaskets, baskets: CodedBaskets) -> str:
    if not len(baskets):
        return "No baskets were given to fill."
    return f"The past baskets have {len(history.items):,} items, and no basket lacks one of them."


def _why(rules: pl.DataFrame, scored: pl.DataFrame, baskets: CodedBaskets) -> str:
    if rules.is_empty():
        return "No rules were given. Mine some at a lower threshold."
    if scored.is_empty():
        return "No rule has a score. Choose another with by=."
    if not baskets.core.n_items:
        return f"The data has {len(baskets):,} baskets and no items."
    known, unknown = baskets.items.lookup(
        scored["antecedent"].explode().drop_nulls().unique().sort()
    )
    if unknown and not known:
        hint = baskets.items.describe_unknown(unknown[0])
        return f"The baskets hold no item of any antecedent. {hint}"
    return (
        "No basket holds the antecedent of a rule and lacks part of its consequent. More rules "
        "cover more baskets: mine them at a lower min_support."
    )
