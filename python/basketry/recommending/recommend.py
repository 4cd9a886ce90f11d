"""The items that rules suggest for each basket."""

import polars as pl

from basketry import _core
from basketry.baskets import Data, as_coded
from basketry.coded import CodedBaskets
from basketry.errors import EmptyResultWarning, warn
from basketry.item_lists import encode_itemsets, item_lists
from basketry.measures.scores import Score, merits, scores
from basketry.run.checks import whole
from basketry.run.job import Job
from basketry.schemas import SIDES, check_rules


def recommend(
    rules: pl.DataFrame,
    data: Data,
    *,
    top: int = 5,
    by: Score = "confidence",
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find the best items that each basket lacks, each with the rule that explains it.

    A rule applies to a basket that holds its whole antecedent, and offers each item of its
    consequent. An item's score is that of its best rule. Ties between items go to label order;
    between an item's rules, to the shorter antecedent and then to label order.

    Args:
        rules: A table with `antecedent`, `consequent`, and what `by` needs.
        data: The baskets to fill. They may be empty, or hold items that no rule knows.
        top: The most items for one basket.
        by: A column of `rules`, the name of a measure, or an expression. The highest is best,
            except for p-values and the measures where smaller is stronger. A rule with no score
            is not used.
        threads: How many threads to use. The default is one per core.
        progress: Whether to show a bar. The default shows one on terminals and in notebooks,
            after two seconds.

    Returns:
        `basket` (its id), `rank` (from 1), `item`, `score` and `antecedent`, in the order of the
        baskets. A basket to which no rule offers anything has no row.

    Examples:
        >>> from basketry import association_rules
        >>> rules = association_rules([["tea", "jam"], ["tea", "jam"], ["tea"], ["egg"]])
        >>> recommend(rules, [["jam", "figs"], [], ["jam", "tea"]]).rows()
        [(0, 1, 'tea', 1.0, ['jam'])]
    """
    top = whole("top", top)
    rules = check_rules(rules, SIDES, "recommend")
    score = scores(rules, by, "recommend")
    scored = rules.select(*SIDES, score=score, merit=merits(score, by))
    if score.has_nulls():
        scored = scored.drop_nulls("score")
    with Job(threads, progress, label="recommending") as job:
        baskets = as_coded(data, job)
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
    if found.is_empty():
        warn(f"Nothing was recommended. {_why(rules, scored, baskets)}", EmptyResultWarning)
    if baskets.keys is not None:
        found = found.with_columns(baskets.ids.gather(found["basket"]))
    return found.cast({"antecedent": pl.List(found.schema["item"])})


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
