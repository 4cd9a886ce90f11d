"""Measures as expressions and as columns."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import polars as pl

from basketry.baskets import Data
from basketry.errors import InputError, warn
from basketry.item_lists import count_matching
from basketry.measures.adjusted import with_expected
from basketry.measures.contingency import BestSubRule, BySize, Cells, ItemCounts, computed
from basketry.measures.definitions import (
    ADJUSTED_MEASURES,
    ALIASES,
    FROM_DATA,
    ITEMSET_MEASURES,
    RULE_MEASURES,
    SUB_RULE_MEASURES,
    Counts,
    Measure,
    look_up,
)
from basketry.measures.productive import best_sub_rules
from basketry.measures.recount import AS_MINED, Recount, has_counts, in_data, per_item
from basketry.reading.taxonomy import Taxonomy
from basketry.run.groups import GroupBy
from basketry.run.job import Job
from basketry.run.options import Option, checked
from basketry.schemas import (
    COUNTS,
    ITEMSETS,
    SIDES,
    check_rules,
    first_negated,
    kind_of,
    refuse_negated,
)

# The measures that need the baskets: what is counted there for them, and how they read that.
_FAMILIES: list[tuple[Mapping[str, Measure[Any]], Callable[[Recount], pl.DataFrame], type]] = [
    (SUB_RULE_MEASURES, best_sub_rules, BestSubRule),
    (ADJUSTED_MEASURES, with_expected, BySize),
]


def rule_measure(name: str) -> Measure[Any]:
    """The definition of any measure of rules."""
    definitions: dict[str, Measure[Any]] = {**RULE_MEASURES, **FROM_DATA}
    return look_up(name, definitions, "measure of rules")


def _needs_data(name: str) -> ValueError:
    return ValueError(f"{name} needs the baskets: add_measures(table, [{name!r}], data=baskets).")


@checked(name=Option("One of the names that `list_measures` gives for rules."))
def measure(name: str) -> pl.Expr:
    """A measure of rules, as an expression over a rule table's counts.

    It reads `count`, `antecedent_count`, `consequent_count` and `total`. 0/0 is null, and any
    other number over 0 is infinite.

    Examples:
        >>> counts = {"count": 150, "antecedent_count": 200, "consequent_count": 800, "total": 1000}
        >>> pl.DataFrame(counts).select(measure("conviction")).item()
        0.8
    """
    definition = rule_measure(name)
    if definition.name in FROM_DATA:
        raise _needs_data(name)
    # The pattern matches no column of ordinary rules, so only sequential ones reach the refusal.
    refusal = pl.col("^before_count$").name.map(_refuse_sequential)
    return pl.coalesce(refusal, definition.expression(Cells())).alias(name)


def _refuse_sequential(_: str) -> str:
    raise InputError(
        "measure takes rules, as association_rules returns, but these are sequential rules, as "
        "from sequential_rules. Their counts form no table of four cells."
    )


@checked(
    table=Option("Rules, or itemsets with an `items` column."),
    names=Option(
        "Names from `list_measures`. The default is every measure that can be computed and is not "
        "a column yet."
    ),
    data=Option(
        "The baskets. Measures of itemsets need them, as do rules that come without counts, and "
        "those measures that `list_measures` marks, such as `adjusted_lift` and `improvement`."
    ),
    **AS_MINED,
)
def add_measures(
    table: pl.DataFrame,
    names: str | Iterable[str] | None = None,
    *,
    data: Data = None,
    taxonomy: Taxonomy | None = None,
    group_by: GroupBy = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Append a column for each measure to a table of rules or of itemsets.

    Examples:
        >>> from basketry import association_rules
        >>> rules = association_rules([["tea", "jam"], ["tea", "jam"], ["tea"], ["egg"]])
        >>> add_measures(rules, ["conviction", "jaccard"])["conviction"].to_list()
        [inf, 1.5]
    """
    table = check_rules(table, (), "add_measures", allow_negated=True)
    asked = None if names is None else [names] if isinstance(names, str) else list(names)
    measures = _of_itemsets if kind_of(table) is ITEMSETS else _of_rules

    def measured(recount: Recount) -> pl.DataFrame:
        return recount.table.with_columns(measures(recount.table, asked, recount, recount.job))

    with Job(threads, progress, label="measuring") as job:
        if data is None:
            return table.with_columns(measures(table, asked, None, job))
        return in_data(measured, table, data, job, "add_measures", taxonomy, group_by)


def _computed(
    counts: pl.DataFrame, cells: Counts, measures: Mapping[str, Measure[Counts]], job: Job
) -> dict[str, pl.Series]:
    columns = [definition.compute(cells).alias(name) for name, definition in measures.items()]
    return computed(counts, columns, job).fill_nan(None).to_dict()


def _of_rules(
    rules: pl.DataFrame, names: list[str] | None, recount: Recount | None, job: Job
) -> list[pl.Series]:
    if names is None:
        has_items = {*SIDES} <= {*rules.columns} and first_negated(rules) is None
        possible = [
            *RULE_MEASURES,
            *(FROM_DATA if recount is not None and has_items else ()),
        ]
        names = [name for name in possible if name not in rules.columns]
    plain = {name: rule_measure(name) for name in names}
    columns: dict[str, pl.Series] = {}
    for family, count, cells in _FAMILIES:
        if asked := {name: plain.pop(name) for name in [*plain] if plain[name].name in family}:
            if recount is None:
                raise _needs_data(next(iter(asked)))
            check_rules(rules, SIDES, next(iter(asked)))
            columns |= _computed(count(recount), cells(), asked, job)
    if has_counts(rules, "add_measures") or recount is None:
        counts = check_rules(rules, COUNTS, "add_measures", allow_negated=True).select(COUNTS)
    else:
        counts = recount.counts()
    columns |= _computed(counts, Cells(threads=job.threads), plain, job)
    return [columns[name] for name in dict.fromkeys(names)]


def _of_itemsets(
    table: pl.DataFrame, names: list[str] | None, recount: Recount | None, job: Job
) -> list[pl.Series]:
    wanted = [name for name in ITEMSET_MEASURES if name not in table] if names is None else names
    measures = {name: look_up(name, ITEMSET_MEASURES, "measure of itemsets") for name in wanted}
    if recount is None:
        if names:
            raise _needs_data(names[0])
        if names is None:
            warn("No measure was added: those of itemsets need the baskets. Pass data=baskets.")
        return []
    refuse_negated(table, "add_measures")
    if table.height and (
        not isinstance(table["items"].dtype, pl.List) or table["items"].has_nulls()
    ):
        raise InputError("The column items must hold a list in each row, as the miners give.")
    recount.check()
    baskets, [itemsets] = recount.baskets, recount.sides
    codes = pl.Series(baskets.items.recode(itemsets.items), dtype=pl.UInt32)
    own = baskets.items.counts.extend_constant(0, 1).gather(codes).fill_null(0).cast(pl.Float64)
    found = {
        "item_counts": per_item(itemsets, own, job),
        "count": count_matching(baskets, itemsets, None, job),
    }
    counts = pl.DataFrame(found).with_columns(total=len(baskets))
    if "bond" in measures:
        without = count_matching(baskets, table["items"].list.head(0), itemsets, job)
        counts = counts.with_columns(reach=len(baskets) - without)
    return list(_computed(counts, ItemCounts(), measures, job).values())


def list_measures() -> pl.DataFrame:
    """Every measure that `add_measures` knows.

    Returns:
        `name`; what it `applies_to` (`"rules"` or `"itemsets"`); its `formula` and `range`; its
        value at `independence`, if that is a constant; whether it is `null_invariant`, so that
        baskets with none of the items do not change it; whether `"higher"` or `"lower"` is
        `stronger`; whether it `needs_data`; and its `aliases`.

    Examples:
        >>> list_measures().filter(name="certainty").select("formula", "aliases").row(0)
        ('D/(x*v)', ['loevinger'])
    """
    groups: list[tuple[Mapping[str, Measure[Any]], str, bool]] = [
        (RULE_MEASURES, "rules", False),
        (FROM_DATA, "rules", True),
        (ITEMSET_MEASURES, "itemsets", True),
    ]
    rows = [
        {
            "name": definition.name,
            "applies_to": applies_to,
            "formula": definition.formula,
            "range": definition.range,
            "independence": definition.independence,
            "null_invariant": definition.null_invariant,
            "stronger": definition.stronger,
            "needs_data": needs_data,
            "aliases": [alias for alias, name in ALIASES.items() if name == definition.name],
        }
        for measures, applies_to, needs_data in groups
        for definition in measures.values()
    ]
    types = {"independence": pl.Float64(), "aliases": pl.List(pl.String)}
    return pl.DataFrame(rows, schema_overrides=types)
