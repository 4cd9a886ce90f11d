"""Relates a table of rules to some baskets, which need not be those it was mined from."""

from typing import TypeAlias

import polars as pl

from basketry import _core
from basketry._core import ItemLists
from basketry.baskets import Data, as_coded
from basketry.coded import CodedBaskets
from basketry.errors import InputError, warn
from basketry.item_lists import encode_itemsets, item_lists
from basketry.items import Label
from basketry.run.job import Job
from basketry.schemas import COUNTS, SIDES, check_counts, check_rules, first_negated

Recoded: TypeAlias = list[ItemLists]

# The number of rows that are counted again, to tell whether a table is from the data given.
_SAMPLE = 200


def encode_sides(rules: pl.DataFrame, job: Job) -> list[CodedBaskets]:
    """The antecedents and the consequents, each encoded as if they were baskets."""
    return [encode_itemsets(rules[side], job) for side in SIDES]


def recode(sides: list[CodedBaskets], baskets: CodedBaskets, job: Job) -> Recoded:
    """Encoded sides as the core takes them, with the codes that their items have in `baskets`."""
    return [item_lists(side, baskets.items, job) for side in sides]


def unknown_items(sides: list[CodedBaskets], baskets: CodedBaskets) -> list[Label]:
    """The items of the encoded sides that no basket holds."""
    return [
        label for side in sides for label in baskets.items.lookup(side.items.labels.to_list())[1]
    ]


def per_item(itemsets: CodedBaskets, values: pl.Series) -> pl.Series:
    """The lists of encoded itemsets, with `values[code]` in place of each item."""
    coded = itemsets.labelled_by_code()
    replaced = pl.element().replace_strict(coded.items.labels, values, return_dtype=values.dtype)
    return coded.rows(Job()).list.eval(replaced)


def holds_any(items: list[Label]) -> pl.Expr:
    """Whether a rule has one of the items."""
    return pl.any_horizontal(pl.col(SIDES).list.eval(pl.element().is_in(items)).list.any())


def count_rules(sides: list[CodedBaskets], baskets: CodedBaskets, job: Job) -> pl.DataFrame:
    """The four count columns of the rules with these encoded sides."""
    counts = pl.DataFrame(_core.measures.recount(baskets.core, recode(sides, baskets, job), job))
    return counts.with_columns(total=pl.lit(len(baskets), pl.Int64))


def recount(rules: pl.DataFrame, baskets: CodedBaskets, job: Job) -> pl.DataFrame:
    """The four count columns of the rules in these baskets."""
    sides = encode_sides(rules, job)
    counts = count_rules(sides, baskets, job)
    unknown = unknown_items(sides, baskets)
    if unknown and len(unknown) == sum(side.core.n_items for side in sides):
        raise InputError(
            f"The data has none of the rules' items. {baskets.items.describe_unknown(unknown[0])} "
            "Pass the baskets that the rules are about."
        )
    return counts


def has_counts(rules: pl.DataFrame, caller: str) -> bool:
    """Whether a table has the four count columns. If it has, they must be sound."""
    if not set(COUNTS) <= set(rules.columns):
        return False
    check_counts(check_rules(rules, COUNTS, caller, allow_negated=True))
    return True


def is_counted_in(rules: pl.DataFrame, baskets: CodedBaskets, job: Job) -> bool:
    """Whether a table's counts are those of these baskets, going by a sample of its rows.

    Rules with items that no basket holds, such as categories, are taken on trust.
    """
    if rules.is_empty():
        return True
    if not (rules["total"] == len(baskets)).all():
        return False
    if not set(SIDES) <= set(rules.columns) or first_negated(rules) is not None:
        return True
    sample = rules.gather_every(-(-rules.height // _SAMPLE))
    sides = encode_sides(sample, job)
    agrees = count_rules(sides, baskets, job) == sample.select(COUNTS)
    checked = agrees.select(pl.all_horizontal(pl.all())).to_series()
    if unknown := unknown_items(sides, baskets):
        checked |= sample.select(holds_any(unknown)).to_series()
    return checked.all()


def own_counts(
    rules: pl.DataFrame, data: Data, job: Job, caller: str, remedy: str = ""
) -> pl.DataFrame:
    """The four count columns: the table's own, or those in `data` if it has none."""
    baskets = as_coded(data, job)
    if not has_counts(rules, caller):
        return recount(check_rules(rules, SIDES, caller), baskets, job)
    check_rules(rules, set(SIDES) & set(rules.columns), caller, allow_negated=True)
    if not is_counted_in(rules, baskets, job):
        warn(
            f"The rules were not counted in this data, and {caller} goes by the table's counts. "
            f"To judge the rules in this data, {remedy or 'pass only antecedent and consequent'}."
        )
    return rules.select(COUNTS).cast(pl.Int64)


def counts_in(rules: pl.DataFrame, baskets: CodedBaskets, job: Job, caller: str) -> pl.DataFrame:
    """The four count columns in these baskets, taken from the table if it was mined from them."""
    if has_counts(rules, caller) and is_counted_in(rules, baskets, job):
        return rules.select(COUNTS).cast(pl.Int64)
    return recount(rules, baskets, job)
