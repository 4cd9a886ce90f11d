"""Measures as expressions and as columns."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from basketry.baskets import Data, as_coded
from basketry.coded import CodedBaskets
from basketry.errors import InputError, warn
from basketry.item_lists import count_matching, encode_itemsets
from basketry.measures.contingency import BestSubRule, Cells, ItemCounts
from basketry.measures.definitions import (
    ALIASES,
    ITEMSET_MEASURES,
    RULE_MEASURES,
    SUB_RULE_MEASURES,
    Counts,
    Measure,
    look_up,
)
from basketry.measures.productive import best_sub_rules
from basketry.measures.recount import has_counts, per_item, recount
from basketry.run.job import Job
from basketry.schemas import COUNTS, ITEMSETS, SIDES, check_rules, first_negated, first_row, kind_of


def rule_measure(name: str) -> Measure[Any]:
    """The definition of any measure of rules."""
    definitions: dict[str, Measure[Any]] = {**RULE_MEASURES, **SUB_RULE_MEASURES}
    return look_up(name, definitions, "measure of rules")


def _needs_data(name: str) -> ValueError:
    return ValueError(f"{name} needs the baskets: add_measures(table, [{name!r}], data=baskets).")


def measure(name: str) -> pl.Expr:
    """A measure of rules, as an expression over a rule table's counts.

    It reads `count`, `antecedent_count`, `consequent_count` and `total`. 0/0 is null, and any
    other number over 0 is infinite.

    Args:
        name: One of the names that `list_measures` gives for rules.

    Examples:
        >>> counts = {"count": 150, "antecedent_count": 200, "consequent_count": 800, "total": 1000}
        >>> pl.DataFrame(counts).select(measure("conviction")).item()
        0.8
    """
    definition = rule_measure(name)
    if definition.name in SUB_RULE_MEASURES:
        raise _needs_data(name)
    return definition.expression(Cells()).alias(name)


def add_measures(
    table: pl.DataFrame,
    names: str | Iterable[str] | None = None,
    *,
    data: Data = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Append a column for each measure to a table of rules or of itemsets.

    Args:
        table: Rules, or itemsets with an `items` column.
        names: Names from `list_measures`. The default is every measure that can be computed and
            is not a column yet.
        data: The baskets. Measures of itemsets need them, as do `improvement`, `confidence_boost`
            and rules that come without counts.
        threads: How many threads count in the data. The default is one per core.
        progress: Whether to show a bar. The default shows one on terminals and in notebooks.

    Examples:
        >>> from basketry import association_rules
        >>> rules = association_rules([["tea", "jam"], ["tea", "jam"], ["tea"], ["egg"]])
        >>> add_measures(rules, ["conviction", "jaccard"])["conviction"].to_list()
        [inf, 1.5]
    """
    table = check_rules(table, (), "add_measures", allow_negated=True)
    asked = None if names is None else [names] if isinstance(names, str) else list(names)
    of_itemsets = kind_of(table) is ITEMSETS
    with Job(threads, progress, label="measuring") as job:
        baskets = None if data is None else as_coded(data, job)
        measured = (_of_itemsets if of_itemsets else _of_rules)(table, asked, baskets, job)
    return table.with_columns(measured)


def _computed(
    counts: pl.DataFrame, cells: Counts, measures: Mapping[str, Measure[Counts]]
) -> dict[str, pl.Series]:
    # A lazy query computes what the measures have in common only once.
    columns = {name: definition.compute(cells) for name, definition in measures.items()}
    return counts.lazy().select(**columns).fill_nan(None).collect().to_dict()


def _of_rules(
    rules: pl.DataFrame, names: list[str] | None, baskets: CodedBaskets | None, job: Job
) -> list[pl.Series]:
    if names is None:
        has_items = {*SIDES} <= {*rules.columns} and first_negated(rules) is None
        possible = [
            *RULE_MEASURES,
            *(SUB_RULE_MEASURES if baskets is not None and has_items else ()),
        ]
        names = [name for name in possible if name not in rules.columns]
    plain = {name: rule_measure(name) for name in names}
    relative = {name: plain.pop(name) for name in [*plain] if plain[name].name in SUB_RULE_MEASURES}
    columns: dict[str, pl.Series] = {}
    if relative:
        if baskets is None:
            raise _needs_data(next(iter(relative)))
        best = best_sub_rules(check_rules(rules, SIDES, next(iter(relative))), baskets, job)
        columns |= _computed(best, BestSubRule(), relative)
    if has_counts(rules, "add_measures") or baskets is None:
        counts = check_rules(rules, COUNTS, "add_measures", allow_negated=True).select(COUNTS)
    else:
        counts = recount(check_rules(rules, SIDES, "add_measures"), baskets, job)
    columns |= _computed(counts, Cells(), plain)
    return [columns[name] for name in dict.fromkeys(names)]


def _of_itemsets(
    table: pl.DataFrame, names: list[str] | None, baskets: CodedBaskets | None, job: Job
) -> list[pl.Series]:
    wanted = [name for name in ITEMSET_MEASURES if name not in table] if names is None else names
    measures = {name: look_up(name, ITEMSET_MEASURES, "measure of itemsets") for name in wanted}
    if baskets is None:
        if names:
            raise _needs_data(names[0])
        if names is None:
            warn("No measure was added: those of itemsets need the baskets. Pass data=baskets.")
        return []
    if isinstance(table.schema.get("negated"), pl.List):
        row = first_row(table, pl.col("negated").list.len() > 0)
        if row is not None:
            raise InputError(
                f"Row {row} has negated items, which these measures do not allow for. Keep the "
                "rows where negated is empty."
            )
    if table.height and (
        not isinstance(table["items"].dtype, pl.List) or table["items"].has_nulls()
    ):
        raise InputError("The column items must hold a list in each row, as the miners give.")
    itemsets = encode_itemsets(table["items"], job)
    codes = pl.Series(baskets.items.recode(itemsets.items), dtype=pl.UInt32)
    own = baskets.items.counts.extend_constant(0, 1).gather(codes).fill_null(0).cast(pl.Float64)
    found = {
        "item_counts": per_item(itemsets, own),
        "count": count_matching(baskets, itemsets, None, job),
    }
    counts = pl.DataFrame(found).with_columns(total=len(baskets))
    if "bond" in measures:
        without = count_matching(baskets, table["items"].list.head(0), itemsets, job)
        counts = counts.with_columns(reach=len(baskets) - without)
    return list(_computed(counts, ItemCounts(), measures).values())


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
        (SUB_RULE_MEASURES, "rules", True),
        (ITEMSET_MEASURES, "itemsets", True),
    ]
    rows = [
        {
            "name": it.name,
            "applies_to": applies_to,
            "formula": it.formula,
            "range": it.range,
            "independence": it.independence,
            "null_invariant": it.null_invariant,
            "stronger": it.stronger,
            "needs_data": needs_data,
            "aliases": [alias for alias, name in ALIASES.items() if name == it.name],
        }
        for measures, applies_to, needs_data in groups
        for it in measures.values()
    ]
    types = {"independence": pl.Float64(), "aliases": pl.List(pl.String)}
    return pl.DataFrame(rows, schema_overrides=types)
