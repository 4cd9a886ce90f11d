"""Itemsets that fall short of what their relatives in a taxonomy lead one to expect."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, groupby

import numpy as np
import polars as pl

from basketry.items import Items
from basketry.levelwise.arrays import Array, at_least, quotient
from basketry.levelwise.blocks import (
    ITEMSETS,
    Block,
    Schema,
    concatenate,
    height,
    itemsets,
    select,
    table,
)
from basketry.levelwise.counting import DEFAULT_SUPPORT, FREQUENT, PAIR_OR_MORE, Counter
from basketry.levelwise.forest import Forest
from basketry.reading.taxonomy import Taxonomy
from basketry.run.call import Call, Miner
from basketry.run.checks import ANY_SIZE, MAX_RESULTS, Threshold, exact
from basketry.run.miner import miner
from basketry.run.options import Option, number, one_of
from basketry.taxonomy.generalized import on_the_way, with_taxonomies

COMBINATIONS = ("min", "max")

_ORIGIN: Schema = {"case": "int64", "taxonomy": "int64", "source": "set"}
_ITEMSET_COLUMNS: Schema = {**ITEMSETS, "expected_count": "float64", **_ORIGIN}
_RULE_COLUMNS: Schema = {
    **dict.fromkeys(("antecedent", "consequent"), "set"),
    "joint_count": "int64",
    **dict.fromkeys(("expected_count", "interest"), "float64"),
    **_ORIGIN,
}
_OPTIONS = {
    "taxonomies": Option("One taxonomy, as `generalized_itemsets` takes it, or a list of them."),
    "min_support": FREQUENT,
    "min_interest": number(
        "The least shortfall, as a multiple of the support threshold.", high=math.inf
    ),
    "max_size": PAIR_OR_MORE.meant_as("The most items and categories of a result."),
    "combine": one_of(
        "Which of an itemset's expectations counts. The highest is the noisier.", COMBINATIONS
    ),
}
_ITEMSETS = Miner(
    "negative itemsets",
    "No itemset falls far enough short of what the taxonomy suggests.",
    looser={"min_interest": [0.001], "combine": ["max"]},
    stricter={"min_interest": [0.5, 1], "max_size": [2]},
    default_support=DEFAULT_SUPPORT,
)


@miner(_ITEMSETS, **_OPTIONS)
def taxonomy_negative_itemsets(
    call: Call,
    taxonomies: Taxonomy | Sequence[Taxonomy],
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    min_interest: Threshold = 0.1,
    max_size: int | None = 2,
    combine: str = "min",
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find itemsets that are much rarer than their parents or siblings suggest.

    A frequent itemset, the source, passes its count on to its relatives in proportion to the counts
    of their nodes. A relative has a child in place of each node (case 1) or of some (case 2), or a
    sibling in place of some (case 3).

    Returns:
        `items`, `count`, `support`, `expected_count`, and where that came from: the `case`, the
        position of the `taxonomy`, and the `source`.

    Examples:
        >>> rows = [["tea", "scone"]] * 2 + [["coffee"]] * 2
        >>> found = taxonomy_negative_itemsets(rows, {"tea": "drink", "coffee": "drink"})
        >>> found.select("items", "count", "expected_count", "source").rows()
        [(['coffee', 'scone'], 0, 1.0, ['drink', 'scone'])]
    """
    counter, forests = with_taxonomies(call, taxonomies)
    negative = _negative(counter, forests, exact(min_interest), max_size, combine)
    return table(counter, _ITEMSET_COLUMNS, negative)


_RULES = replace(_ITEMSETS, what="negative rules")


@miner(_RULES, **_OPTIONS)
def taxonomy_negative_rules(
    call: Call,
    taxonomies: Taxonomy | Sequence[Taxonomy],
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    min_interest: Threshold = 0.1,
    max_size: int | None = 2,
    combine: str = "min",
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Split the `taxonomy_negative_itemsets` into rules "antecedent, so not consequent".

    Both sides are frequent, and the rule's `interest`, the shortfall over
    the antecedent's count, is at least `min_interest`.

    Returns:
        `antecedent`, `consequent`, `joint_count`, `expected_count`, `interest`, `case`, `taxonomy`
        and `source`.

    Examples:
        >>> rows = [["tea", "scone"]] * 2 + [["coffee"]] * 2
        >>> rules = taxonomy_negative_rules(rows, {"tea": "drink", "coffee": "drink"})
        >>> rules.select("antecedent", "consequent", "interest").rows()
        [(['coffee'], ['scone'], 0.5), (['scone'], ['coffee'], 0.5)]
    """
    counter, forests = with_taxonomies(call, taxonomies)
    negative = _negative(counter, forests, exact(min_interest), max_size, combine)
    blocks = (it for found in negative for it in _splits(counter, found, exact(min_interest)))
    return table(counter, _RULE_COLUMNS, blocks)


def _sources(counter: Counter, forests: list[Forest], max_size: int) -> Iterator[Block]:
    """For each size, the frequent itemsets of all taxonomies: by `taxonomy`, then by `source`."""
    blocks = [
        {
            "source": np.sort(block["items"], axis=1),
            "source_count": block["count"],
            "taxonomy": np.full(height(block), position),
        }
        for position, forest in enumerate(forests)
        for block in on_the_way(counter, forest, max_size)
    ]

    def size(block: Block) -> int:
        return int(block["source"].shape[1])

    for _, same_size in groupby(sorted(blocks, key=size), key=size):
        sources = concatenate(list(same_size))
        yield select(sources, np.lexsort((*sources["source"].T[::-1], sources["taxonomy"])))


def _relatives(
    counter: Counter, forest: Forest, sources: Array, siblings: bool
) -> Iterator[tuple[Array, Array, Array]]:
    """In blocks: the row of a source, a sorted relative by children or `siblings`, and its case."""
    nodes, codes = counter.frequent, np.arange(len(forest.parents))
    # Each node has a group of the nodes that may stand in its place, among them itself.
    if siblings:
        # Siblings are in their parent's group. A root is alone in one past those.
        groups = np.where(forest.parents < 0, len(codes) + codes, forest.parents)
        owners, members = groups[nodes], nodes
    else:
        groups, children = codes, nodes[forest.parents[nodes] >= 0]
        owners = np.concatenate([nodes, forest.parents[children]])
        members = np.concatenate([nodes, children])
    members = members[np.argsort(owners, kind="stable")]
    sizes = np.bincount(owners, minlength=2 * len(groups))
    starts, choices = sizes.cumsum() - sizes, sizes[groups[sources]]
    counter.call.foresee(choices.prod(axis=1, dtype=float).sum())
    for rows, choice in counter.join(0, choices.prod(axis=1), 2 * sources.shape[1]):
        old = sources.take(rows, axis=0)
        new, replaced = np.empty_like(old), np.zeros(len(rows), np.int64)
        for column, group in enumerate(groups[old.T]):
            choice, digit = np.divmod(choice, sizes[group])
            new[:, column] = members[starts[group] + digit]
            replaced += new[:, column] != old[:, column]
        every = replaced == old.shape[1]
        new.sort(axis=1)
        kept = (new != old).any(axis=1)
        if siblings:
            kept &= ~every & forest.unrelated(new)
        yield rows[kept], new[kept], np.where(every[kept], 1, 3 if siblings else 2)


def _derived(counter: Counter, forests: list[Forest], sources: Block, combine: str) -> Block:
    """The relatives of sources of one size as `items`, each with its `case` and its source."""
    # The expectation is this ratio of the source's, times the counts of the relative's own nodes.
    each = counter.counts_of(sources["source"])
    ratios = quotient(lambda count, it: (count, it.prod(axis=1)), sources["source_count"], each)
    ranks = np.unique(ratios if combine == "min" else -ratios, return_inverse=True)[1]
    total, names = len(ranks), [f"node_{it}" for it in range(each.shape[1])]
    best = pl.DataFrame(schema=dict.fromkeys([*names, "priority"], pl.Int64))
    waiting: list[pl.DataFrame] = []

    def merged() -> pl.DataFrame:
        counter.afford(best.height + sum(part.height for part in waiting), best.width)
        found = pl.concat([best, *waiting]).group_by(names).agg(pl.col("priority").min())
        counter.call.hold(found.height, "relatives of frequent itemsets")
        return found

    for position, forest in enumerate(forests):
        own = np.flatnonzero(sources["taxonomy"] == position)
        for siblings in (False, True):
            for rows, sets, case in _relatives(counter, forest, sources["source"][own], siblings):
                # One number orders derivations by expectation, case, taxonomy and source.
                priority = (ranks[own[rows]] * 4 + case) * total + own[rows]
                waiting.append(
                    pl.DataFrame(dict(zip(best.columns, [*sets.T, priority], strict=True)))
                )
                if sum(it.height for it in waiting) > max(best.height, 2 * counter.block_rows):
                    best, waiting = merged(), []
    best = merged().sort(names)
    counter.afford(best.height, 2 * best.width)
    rest, rows = np.divmod(best["priority"].to_numpy(), max(total, 1))
    return select(sources, rows) | {"items": best.select(names).to_numpy(), "case": rest % 4}


def _falls_short(counter: Counter, found: Block, least: Fraction, of: Array) -> Array:
    """Where the expectation exceeds the count by at least `least` times `of`."""

    def sides(
        count: Array, of: Array, source: Array, new: Array, old: Array
    ) -> tuple[Array, Array]:
        needed = count * least.denominator + of * least.numerator
        return source * new.prod(axis=1) * least.denominator, needed * old.prod(axis=1)

    return at_least(sides, found["count"], of, *_expectation(counter, found))


def _expectation(counter: Counter, found: Block) -> tuple[Array, Array, Array]:
    return (
        found["source_count"],
        counter.counts_of(found["items"]),
        counter.counts_of(found["source"]),
    )


def _negative(
    counter: Counter, forests: list[Forest], interest: Fraction, max_size: int | None, combine: str
) -> Iterator[Block]:
    if not interest:
        raise ValueError("min_interest must be above 0.")
    for sources in _sources(counter, forests, max_size or ANY_SIZE):
        found = _derived(counter, forests, sources, combine)
        found |= itemsets(counter, found["items"], counter.count(found["items"]))
        once = np.ones(height(found), np.int64)
        found = select(found, _falls_short(counter, found, interest * counter.threshold, once))
        found["expected_count"] = quotient(
            lambda source, new, old: (source * new.prod(axis=1), old.prod(axis=1)),
            *_expectation(counter, found),
        )
        yield found


def _splits(counter: Counter, found: Block, interest: Fraction) -> Iterator[Block]:
    sets = found["items"]
    columns = range(sets.shape[1])
    sides = [side for size in columns[1:] for side in combinations(columns, size)]
    for side in sides:
        counter.job.tick()
        antecedent, consequent = sets[:, side], np.delete(sets, side, axis=1)
        own, other = counter.count(antecedent), counter.count(consequent)
        rules = found | {
            "antecedent": antecedent,
            "consequent": consequent,
            "joint_count": found["count"],
            "interest": (found["expected_count"] - found["count"]) / np.maximum(own, 1),
        }
        frequent = np.minimum(own, other) >= counter.min_count
        yield select(rules, frequent & _falls_short(counter, found, interest, own))
