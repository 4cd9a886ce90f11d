"""Itemsets in which some items must be present and others absent."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from basketry.baskets import Baskets, Data, as_coded
from basketry.errors import InputError
from basketry.item_lists import count_matching
from basketry.items import Items, Label, listed
from basketry.levelwise.arrays import Array
from basketry.levelwise.blocks import Block, Schema, concatenate, height, select, table
from basketry.levelwise.counting import DEFAULT_SUPPORT, FREQUENT, NEGATE, Counter
from basketry.levelwise.extension import Extension
from basketry.levelwise.lattice import Lattice
from basketry.run.call import Call, Miner
from basketry.run.checks import ANY_SIZE, MAX_RESULTS, Threshold, whole
from basketry.run.job import Job
from basketry.run.miner import miner
from basketry.run.options import whole_number
from basketry.schemas import ITEMSETS, check_table, refuse_groups, refuse_negated

_COLUMNS: Schema = {"items": "set", "negated": "set", "count": "int64", "support": "float64"}
_MOST_NEGATED = 20


_NEGATED = Miner(
    "itemsets with negated items",
    "No itemset stays frequent once an item must be absent.",
    looser={"min_positive": [0]},
    stricter={"max_negated": [1]},
    default_support=DEFAULT_SUPPORT,
)


@miner(
    _NEGATED,
    min_support=FREQUENT,
    negate=NEGATE,
    max_negated=whole_number("The most absent items of a result. Each has at least one."),
    min_positive=whole_number("The fewest present items of a result.", least=0),
    max_size=whole_number("The most items of a result, present and absent together."),
)
def negated_itemsets(
    call: Call,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    negate: Items | bool | None = None,
    max_negated: int | None = 1,
    min_positive: int = 1,
    max_size: int | None = 3,
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find frequent combinations of items that are present with items that are all absent.

    Returns:
        `items`, `negated`, `count` and `support`.

    Examples:
        >>> negated_itemsets([["tea"], ["tea"], ["tea", "jam"]], min_count=1).rows()
        [(['tea'], ['jam'], 2, 0.66...)]
    """
    counter = Counter(call)
    most, largest, fewest = max_negated or ANY_SIZE, max_size or ANY_SIZE, min_positive
    if largest <= fewest:
        raise ValueError(
            f"max_size={largest} leaves no room for a negated item beside min_positive={fewest}."
        )
    negatable = np.sort(counter.frequent) if negate is None else counter.negatable(negate)
    levels = Lattice.mined(counter, largest - 1).levels[fewest:]
    call.foresee(sum(len(level.sets) for level in levels) * len(negatable))
    blocks = (
        block
        for size, level in enumerate(levels, fewest)
        for block in _with_absences(counter, level.sets, negatable, min(most, largest - size))
    )
    return table(counter, _COLUMNS, blocks)


def _with_absences(counter: Counter, sets: Array, negatable: Array, most: int) -> Iterator[Block]:
    """The frequent ways to add 1 to `most` absent items to itemsets of one size."""
    # `next` is the first of the negatable items that may still be added.
    level = {"items": sets, "negated": sets[:, :0], "next": np.zeros(len(sets), np.int64)}
    for added in range(1, most + 1):
        grown = []
        for rows, at in counter.join(level["next"], np.full(height(level), len(negatable))):
            block = select(level, rows)
            block["negated"] = np.column_stack([block["negated"], negatable[at]])
            count = counter.count(block["items"], absent=[block["negated"]])
            # An item that is both present and absent matches no basket.
            block = select(block | {"next": at + 1, "count": count}, count >= counter.min_count)
            yield block | {"support": block["count"] / counter.n}
            if added < most:
                grown.append(block)
        if not grown:
            return
        level = concatenate(grown)


def add_negated_items(data: Data, items: Items, *, prefix: str = "not ") -> Baskets:
    """Add the item `prefix + name` to each basket that lacks a listed item.

    Any miner can then find patterns with absences. Integer labels become text.

    Examples:
        >>> add_negated_items([["tea", "jam"], ["tea"]], ["jam"]).to_frame()["items"].to_list()
        [['jam', 'tea'], ['not jam', 'tea']]
    """
    if not isinstance(prefix, str):
        raise TypeError(f"prefix must be text, not {prefix!r}.")
    with Job(progress=None, label="negating") as job:
        baskets, labels = as_coded(data, job), listed(items)
        names = pl.Series(listed(map(str, labels)), dtype=pl.String)
        known = baskets.items.labels.cast(pl.String)
        negations = prefix + names
        clashes = negations.filter(negations.is_in(pl.concat([known, names]).implode()))
        if len(clashes):
            raise InputError(f"{clashes[0]!r} is already an item. Pass another prefix.")
        baskets.items.codes("items", labels)
        extension = Extension(known, [names, negations])
        pairs = zip(*(extension.codes(it).tolist() for it in (names, negations)), strict=True)
        return Baskets(extension.apply(baskets, job, negations=list(pairs)))


def mixed_count(data: Data, items: Items, negated: Items) -> int:
    """Count the baskets that hold all of `items` and none of `negated`.

    Examples:
        >>> mixed_count([["tea", "jam"], ["tea"], ["egg"]], ["tea"], ["jam"])
        1
    """
    with Job(progress=None, label="counting") as job:
        return int(count_matching(as_coded(data, job), [listed(items)], [listed(negated)], job)[0])


def mixed_count_bounds(
    itemsets: pl.DataFrame, items: Items, negated: Items, *, n: int, min_count: int
) -> tuple[int, int, int]:
    """Bound `mixed_count` without the data, by inclusion and exclusion.

    Args:
        itemsets: Every itemset in at least `min_count` baskets, as `frequent_itemsets` gives them.
        items: The items that must be present.
        negated: The items that must be absent; at most 20.
        n: The number of baskets.
        min_count: The threshold of the table. What it lacks has a count below this.

    Returns:
        The lowest possible count, an estimate that takes missing counts as 0, and the highest.

    Examples:
        >>> table = pl.DataFrame({"items": [["tea"], ["jam"]], "count": [9, 4]})
        >>> mixed_count_bounds(table, ["tea"], ["jam"], n=12, min_count=3)
        (7, 9, 9)
    """
    n, unknown = whole("n", n, least=0), whole("min_count", min_count) - 1
    present, absent = listed(items), listed(negated)
    if len(absent) > _MOST_NEGATED:
        raise InputError(
            f"{len(absent)} negated items make 2^{len(absent)} terms; the limit is "
            f"{_MOST_NEGATED} items. mixed_count takes any number, from the data."
        )
    terms = _terms(itemsets, present, absent, n)
    if set(present) & set(absent):
        return 0, 0, 0
    added, removed = (terms.filter(pl.col("size") % 2 == odd)["count"] for odd in (0, 1))
    own = terms.filter(pl.col("size") == 0)["count"]
    estimate, all_terms = int(added.sum() - removed.sum()), 2 ** len(absent)  # type: ignore[operator]
    low = estimate - unknown * (all_terms // 2 - len(removed))
    high = estimate + unknown * (all_terms - all_terms // 2 - len(added))
    most = own[0] if len(own) else unknown
    return min(max(low, 0), most), min(max(estimate, 0), most), min(max(high, 0), most)


def _terms(
    itemsets: pl.DataFrame, present: list[Label], absent: list[Label], n: int
) -> pl.DataFrame:
    """The `count` of each known itemset of all `present` items and `size` of the `absent` ones."""
    itemsets = check_table(itemsets, ITEMSETS, ("items", "count"), "mixed_count_bounds")
    refuse_negated(itemsets, "mixed_count_bounds")
    refuse_groups(itemsets, "mixed_count_bounds")
    lists = itemsets.schema["items"]
    if not isinstance(lists, pl.List):
        raise InputError(f"The column items must hold lists of items, not {lists}.")
    is_text = not lists.inner.is_integer()
    for label in (*present, *absent):
        if itemsets.height and isinstance(label, str) != is_text:
            raise InputError(f"The itemsets hold items of type {lists.inner}, unlike {label!r}.")
    dtype = pl.String if is_text else lists.inner
    cells = pl.col("items").cast(pl.List(dtype))

    def held(labels: list[Label]) -> pl.Expr:
        wanted = pl.Series(labels, dtype=dtype, strict=False).implode()
        return cells.list.set_intersection(wanted).list.len().cast(pl.Int64)

    length = pl.col("items").list.len()
    terms = itemsets.filter(length.is_between(max(len(present), 1), len(present) + len(absent)))
    terms = terms.filter(held([*present, *absent]) == length).filter(held(present) == len(present))
    terms = terms.unique("items").select(pl.col("count").cast(pl.Int64), size=held(absent))
    return terms if present else terms.vstack(pl.DataFrame({"count": n, "size": 0}))
