"""Criteria of interestingness that go beyond a rule's own counts."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import polars as pl

from basketry import _core
from basketry._core import ItemLists
from basketry.baskets import Data
from basketry.coded import CodedBaskets
from basketry.errors import InputError, warn
from basketry.item_lists import item_lists
from basketry.items import Items, Label
from basketry.measures.contingency import Cells
from basketry.measures.intervals import wilson
from basketry.measures.recount import AS_MINED, Recount, encode_sides, in_data, per_item
from basketry.measures.revenue import utility
from basketry.reading.taxonomy import Taxonomy
from basketry.run.groups import GroupBy
from basketry.run.job import Job
from basketry.run.options import Option, checked, items, whole_number
from basketry.schemas import SIDES, check_rules, first_row

# A table, or its rows.
Rules: TypeAlias = pl.DataFrame | Iterable[Any]

_NO_SIDES = dict.fromkeys(SIDES, pl.List(pl.String))


@checked(
    rules=Option("A table of rules."),
    data=Option("The baskets that they were mined from."),
    known=Option(
        "Rules that are no news: a table, or pairs of antecedent and consequent. Adds `novelty`, "
        "the distance to the nearest."
    ),
    expectations=Option(
        "The `antecedent`, `consequent` and `confidence` that you expect. Adds `surprisingness`, "
        "the gap to the most specific expectation that applies, or else to the consequent's "
        "support."
    ),
    item_values=Option(
        "The value of each item, as a mapping or as the columns `item` and `value`; with a "
        "`basket` column too, of each sale. Adds `utility`, the value of a rule's items in the "
        "baskets that hold them all."
    ),
    actionable=items(
        "The items that you can promote. Adds `applicability`, the share of baskets with the "
        "antecedent that still lack the consequent, or 0 if that cannot be promoted."
    ),
    neighbors=whole_number("`peculiarity` is the mean distance to this many nearest other rows."),
    **AS_MINED,
)
def interestingness(
    rules: pl.DataFrame,
    data: Data,
    *,
    known: Rules | None = None,
    expectations: Rules | None = None,
    item_values: Mapping[Label, float] | pl.DataFrame | None = None,
    actionable: Items | None = None,
    neighbors: int = 5,
    taxonomy: Taxonomy | None = None,
    group_by: GroupBy = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Score rules by Geng and Hamilton's criteria. Higher is more interesting.

    The columns `conciseness`, `generality`, `reliability` and `peculiarity` are always appended.
    The distance of two rules is the share of their items that are not on the same side of both.

    Examples:
        >>> from basketry import association_rules
        >>> data = [["tea", "jam"], ["tea", "jam"], ["tea"], ["egg"]]
        >>> prices = {"tea": 2, "jam": 3}
        >>> scored = interestingness(association_rules(data), data, item_values=prices)
        >>> scored.select("generality", "peculiarity", "utility").rows()
        [(0.5, 1.0, 10.0), (0.75, 1.0, 10.0)]
    """
    rules = check_rules(rules, SIDES, "interestingness")

    def scored(recount: Recount) -> pl.DataFrame:
        rules, job = recount.table, recount.job
        if rules.is_empty():
            lists = pl.lit(None, pl.List(recount.baskets.items.labels.dtype))
            rules = rules.with_columns(lists.alias(side) for side in SIDES)
            recount = replace(recount, table=rules)
        table = rules.select(SIDES).hstack(recount.own_counts())
        sides, t = recount.sides, Cells()
        size = pl.sum_horizontal(pl.col(SIDES).list.len())
        columns: dict[str, pl.Expr | pl.Series] = {
            "conciseness": 2 / size,
            "generality": t.x / t.n,
            "reliability": wilson(t.a, t.x, 0.025)[0],
            "peculiarity": _distances(sides, None, min(neighbors, rules.height - 1), job),
        }
        if known is not None:
            others = _listed(known, SIDES, "known")
            columns["novelty"] = _distances(sides, encode_sides(others, job), 1, job)
        if expectations is not None:
            expected = pl.lit(_expected(sides, expectations, job)).fill_nan(t.y / t.n)
            columns["surprisingness"] = (t.a / t.x - expected).abs()
        if item_values is not None:
            columns["utility"] = utility(recount, item_values)
        if actionable is not None:
            columns["applicability"] = t.b * _can_act(recount, actionable) / t.n
        return rules.with_columns(table.select_seq(**columns).fill_nan(None))

    with Job(threads, progress, label="scoring") as job:
        return in_data(scored, rules, data, job, "interestingness", taxonomy, group_by)


def _listed(rules: Rules, columns: tuple[str, ...], name: str) -> pl.DataFrame:
    """Rules that a user wrote down, as a table."""
    if not isinstance(rules, pl.DataFrame | pl.LazyFrame):
        try:
            rows = rules if isinstance(rules, Mapping) else list(rules)
            orient: Any = None if isinstance(rows, Mapping) else "row"
            rules = pl.DataFrame(rows, schema=list(columns), orient=orient)
        except (TypeError, ValueError, pl.exceptions.PolarsError):
            raise InputError(
                f"{name} must be a Polars table, or a list of ({', '.join(columns)})."
            ) from None
    table = check_rules(rules, columns, name).select(columns)
    return table if table.height else pl.DataFrame(schema=table.schema | _NO_SIDES)


def _by_side(sides: list[CodedBaskets], others: list[CodedBaskets], job: Job) -> list[ItemLists]:
    """Each side of the `others`, with the codes that its items have on that side of `sides`."""
    return [item_lists(other, own.items, job) for own, other in zip(sides, others, strict=True)]


def _distances(
    sides: list[CodedBaskets], others: list[CodedBaskets] | None, neighbors: int, job: Job
) -> pl.Series:
    if neighbors < 1:
        return pl.Series([None] * len(sides[0]), dtype=pl.Float64)
    among = None if others is None else _by_side(sides, others, job)
    found = _core.measures.mean_distances(_by_side(sides, sides, job), among, neighbors, job)
    return pl.DataFrame(found).to_series()


def _expected(sides: list[CodedBaskets], expectations: Rules, job: Job) -> pl.Series:
    listed = _listed(expectations, (*SIDES, "confidence"), "expectations")
    confidences = listed.select(pl.col("confidence").cast(pl.Float64, strict=False)).rechunk()
    row = first_row(confidences, ~pl.col("confidence").is_between(0, 1).fill_null(False))
    if row is not None:
        raise InputError(
            f"Row {row} of expectations has the confidence {listed['confidence'][row]!r}. Give a "
            "number from 0 to 1."
        )
    own, theirs = (_by_side(sides, each, job) for each in (sides, encode_sides(listed, job)))
    found = _core.measures.expected_confidences(own, theirs, confidences, job)
    return pl.DataFrame(found).to_series()


def _can_act(recount: Recount, actionable: Items) -> pl.Series:
    baskets, consequents = recount.baskets, recount.sides[1]
    if unknown := baskets.items.lookup(actionable)[1]:
        warn(f"actionable lists an unknown item. {baskets.items.describe_unknown(unknown[0])}")
    codes = pl.int_range(consequents.core.n_items, eager=True)
    allowed = codes.is_in(consequents.items.lookup(actionable)[0])
    return per_item(consequents, allowed, recount.job).list.all().cast(pl.Float64)
