"""Relates a table of rules or itemsets to some baskets, which need not be those it came from."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from basketry import _core
from basketry._core import ItemLists
from basketry.baskets import Data, as_coded
from basketry.coded import CodedBaskets
from basketry.errors import InputError, warn
from basketry.item_lists import encode_itemsets, item_lists
from basketry.items import Label
from basketry.reading.taxonomy import Taxonomy, categories_of, several
from basketry.run.groups import GroupBy, Groups
from basketry.run.job import Job
from basketry.run.options import Option
from basketry.schemas import (
    COUNTS,
    HAS_CATEGORY,
    SIDES,
    check_counts,
    check_rules,
    first_negated,
    first_row,
    group_columns,
    holds_any,
    item_columns,
    may_hide_categories,
    refuse_categories,
    refuse_groups,
)

# The options of every function that counts a table in baskets.
AS_MINED = {
    "taxonomy": Option("The taxonomy that the table was mined with, to count its categories."),
    "group_by": Option("The groups that the table was mined by. Each row is counted in its own."),
}
# The number of rows that are counted again, to tell whether a table is from the data given.
_SAMPLE = 200
_ROW = "\0row"


def encode_sides(table: pl.DataFrame, job: Job) -> list[CodedBaskets]:
    """The antecedents and the consequents, or the itemsets, encoded as if they were baskets."""
    return [encode_itemsets(table[column], job) for column in item_columns(table)]


def per_item(itemsets: CodedBaskets, values: pl.Series, job: Job) -> pl.Series:
    """The lists of encoded itemsets, with `values[code]` in place of each item."""
    coded = itemsets.labelled_by_code()
    replaced = pl.element().replace_strict(coded.items.labels, values, return_dtype=values.dtype)
    return coded.rows(job).list.eval(replaced)


def count_rules(sides: list[CodedBaskets], baskets: CodedBaskets, job: Job) -> pl.DataFrame:
    """The four count columns of the rules with these encoded sides."""
    lists = [item_lists(side, baskets.items, job) for side in sides]
    counts = pl.DataFrame(_core.measures.recount(baskets.core, lists, job))
    return counts.with_columns(total=pl.lit(len(baskets), pl.Int64))


def has_counts(rules: pl.DataFrame, caller: str) -> bool:
    """Whether a table has the four count columns. If it has, they must be sound."""
    if not set(COUNTS) <= set(rules.columns):
        return False
    check_counts(check_rules(rules, COUNTS, caller, allow_negated=True))
    return True


@dataclass(frozen=True, eq=False)
class Recount:
    """A table, and the baskets to count it in. Nothing is counted that `check` refuses."""

    table: pl.DataFrame
    baskets: CodedBaskets
    job: Job
    # The public function, for the messages.
    caller: str
    # Whether the baskets hold the table's categories, and whether they are those of its group.
    has_taxonomy: bool = False
    is_group: bool = False

    @cached_property
    def sides(self) -> list[CodedBaskets]:
        return encode_sides(self.table, self.job)

    @cached_property
    def unknown(self) -> list[Label]:
        """The items of the table that no basket holds."""
        labels = [label for side in self.sides for label in side.items.labels]
        return self.baskets.items.lookup(labels)[1]

    def check(self) -> None:
        """Refuse a table that these baskets would miscount."""
        if not self.is_group:
            remedy = "Pass group_by= as in mining, or drop the column to count in all baskets"
            refuse_groups(self.table, self.caller, remedy, self.baskets.context.columns)
        if self.has_taxonomy:
            return
        refuse_categories(self.table, self.caller, "Pass the taxonomy= that it was mined with")
        if HAS_CATEGORY not in self.table and self.unknown and (labels := self._categories()):
            raise InputError(
                f"{self.baskets.items.describe_unknown(labels[0])} If it is a category, pass "
                f"{self.caller} the taxonomy= that the table was mined with. Otherwise pass the "
                "baskets that it was mined from, or taxonomy={} to count the item as absent."
            )

    def _categories(self) -> list[Label]:
        """Unknown items that must be categories, in a table that does not mark its own."""
        if may_hide_categories(self.table):
            return self.unknown
        # A taxonomy that is a table names its categories `level=value`.
        named = [label for label in self.unknown if "=" in str(label)]
        levels = Counter(str(label).partition("=")[0] for label in named)
        for level in (level for level, labels in levels.items() if labels > 1):
            known = self.baskets.items.labels.cast(pl.String)
            if not known.str.starts_with(f"{level}=").any():
                return [label for label in named if str(label).startswith(f"{level}=")]
        return self.unknown if self._counts_unknown_items_here() else []

    def _counts_unknown_items_here(self) -> bool:
        """Whether the table was counted in these baskets, and yet found the unknown items there."""
        table, columns = self.table, item_columns(self.table)
        if not ("count" in table and table["count"].dtype.is_integer()):
            return False
        size = pl.sum_horizontal(pl.col(columns).list.len()).cast(pl.Int64)
        found = table.filter(holds_any(columns, self.unknown), pl.col("count") > 0)
        if found.is_empty() or not self.is_counted_here():
            return False
        # Each node of a row needs an item of its own in a basket.
        sizes = self.baskets.sizes().sort()
        room = len(sizes) - sizes.search_sorted(found.select(size).to_series(), "left")
        return (found["count"] <= room).all()

    def is_counted_here(self) -> bool:
        """Whether the table's counts are those of these baskets, going by a sample of its rows.

        Counts of items that no basket holds, such as categories, are taken on trust.
        """
        table, total = self.table, len(self.baskets)
        if table.is_empty():
            return True
        if "total" in table:
            same_size = (table["total"] == total).all()
        else:
            shares = "support" in table and table["support"].dtype.is_float()
            same_size = shares and ((table["support"] * total).round() == table["count"]).all()
        columns = item_columns(table)
        if not same_size or not columns or first_negated(table) is not None:
            return same_size
        sample = replace(self, table=table.gather_every(-(-table.height // _SAMPLE)))
        sides = sample.sides if columns == SIDES else sample.sides * 2
        counted = count_rules(sides, self.baskets, self.job)
        parts = dict(zip(COUNTS, (columns, SIDES[:1], SIDES[1:]), strict=False))
        agree = [
            (pl.col(count) == counted[count]) | holds_any(part, sample.unknown)
            for count, part in parts.items()
            if count in table
        ]
        return sample.table.select(pl.all_horizontal(agree)).to_series().all()

    def lists(self) -> list[ItemLists]:
        """The sides in the codes of the baskets, as the core takes them."""
        self.check()
        return [item_lists(side, self.baskets.items, self.job) for side in self.sides]

    def refuse_foreign(self) -> None:
        """Refuse baskets that have nothing to do with the table."""
        self.check()
        labels = {label for side in self.sides for label in side.items.labels}
        if labels and len(self.unknown) == len(labels) and not self.is_group:
            raise InputError(
                f"The data has none of the rules' items. "
                f"{self.baskets.items.describe_unknown(self.unknown[0])} Pass the baskets that the "
                "rules are about and, for rules with categories, their taxonomy=."
            )

    def counts(self, *, allow_foreign: bool = False) -> pl.DataFrame:
        """The four count columns of the rules in the baskets."""
        check_rules(self.table, SIDES, self.caller)
        if self.table.is_empty():
            return pl.DataFrame(schema=dict.fromkeys(COUNTS, pl.Int64))
        (self.check if allow_foreign else self.refuse_foreign)()
        return count_rules(self.sides, self.baskets, self.job)

    def own_counts(self, remedy: str = "pass only antecedent and consequent") -> pl.DataFrame:
        """The four count columns: the table's own, or those in the baskets if it has none."""
        if not has_counts(self.table, self.caller):
            return self.counts()
        check_rules(self.table, item_columns(self.table), self.caller, allow_negated=True)
        if not self.is_counted_here():
            if not self.is_group and group_columns(self.table, self.baskets.context.columns):
                remedy = "pass group_by= as in mining"
            warn(
                f"The rules were not counted in this data, and {self.caller} goes by the table's "
                f"counts. To judge the rules in this data, {remedy}."
            )
        return self.table.select(COUNTS).cast(pl.Int64)


def in_data(
    work: Callable[[Recount], pl.DataFrame],
    table: pl.DataFrame,
    data: Data,
    job: Job,
    caller: str,
    taxonomy: Taxonomy | None,
    group_by: GroupBy,
) -> pl.DataFrame:
    """The table as `work` extends or filters it, given the baskets as they were in mining."""
    whole = Recount(table, as_coded(data, job), job, caller)
    if taxonomy is not None:
        whole = _with_categories(whole, several(taxonomy))
    groups = Groups.of(group_by, whole.baskets)
    if groups is None or table.is_empty():
        return work(whole)
    parts = _groups(replace(whole, table=table.with_row_index(_ROW)), groups)
    return pl.concat(map(work, parts), how="vertical_relaxed").sort(_ROW).drop(_ROW)


def _with_categories(whole: Recount, taxonomies: Sequence[Taxonomy]) -> Recount:
    table, baskets = whole.table, whole.baskets
    taxonomies = [each for each in taxonomies if not isinstance(each, Mapping) or each]
    if HAS_CATEGORY in table and (columns := item_columns(table)):
        known = holds_any(columns, categories_of(taxonomies), as_text=True)
        if (row := first_row(table, pl.col(HAS_CATEGORY) & ~known)) is not None:
            raise InputError(
                f"Row {row} has a category that this taxonomy lacks. Pass the taxonomy= that the "
                "table was mined with."
            )
    if taxonomies:
        # It needs NumPy, which is slow to import.
        from basketry.levelwise.forest import with_categories

        baskets, _ = with_categories(baskets, taxonomies, whole.job, warn)
    return replace(whole, baskets=baskets, has_taxonomy=True)


def _groups(whole: Recount, groups: Groups) -> Iterator[Recount]:
    """The rows of each group of the table, with the baskets of that group."""
    table, baskets = whole.table, whole.baskets
    try:
        keys = groups.keys.cast({name: table[name].dtype for name in groups.keys.columns})
    except pl.exceptions.PolarsError:
        raise InputError(
            f"group_by gives {', '.join(groups.keys.columns)}, but the table has no such groups. "
            "Pass the group_by= that it was mined with."
        ) from None
    members = keys.with_columns(groups.members.alias(_ROW))
    wanted = table.select(keys.columns).unique(maintain_order=True)
    found = wanted.join(members, keys.columns, "left", nulls_equal=True, maintain_order="left")
    positions = found[_ROW].fill_null([])
    parts = table.partition_by(keys.columns, maintain_order=True)
    for part, own in zip(parts, positions, strict=True):
        yield replace(whole, table=part, baskets=baskets.take(own, whole.job), is_group=True)
