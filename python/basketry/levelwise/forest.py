"""Adds the categories of taxonomies to baskets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import polars as pl

from basketry.coded import CodedBaskets
from basketry.errors import InputError
from basketry.items import Label
from basketry.levelwise.arrays import Array
from basketry.levelwise.extension import Extension
from basketry.reading.taxonomy import Edges, Taxonomy, edges_of, parents_of
from basketry.run.job import Job


@dataclass(frozen=True)
class Forest:
    """A taxonomy, in the codes of baskets that hold its categories."""

    # The parent of each code, or -1.
    parents: Array
    # For each code, whether it is an item of the data or a category of this taxonomy.
    nodes: Array

    @cached_property
    def _spans(self) -> tuple[Array, Array]:
        """Numbers the nodes so that those from a node's first number to its second are under it."""
        children: dict[int, list[int]] = {}
        for child, parent in enumerate(self.parents.tolist()):
            children.setdefault(parent, []).append(child)
        first, last = np.zeros((2, len(self.parents)), np.int64)
        stack, number = [(root, False) for root in children.get(-1, ())], 0
        while stack:
            node, finished = stack.pop()
            if finished:
                last[node] = number
            else:
                first[node] = number = number + 1
                stack += [(node, True), *((child, False) for child in children.get(node, ()))]
        return first, last

    def unrelated(self, sets: Array) -> Array:
        """The itemsets whose nodes are distinct, with none an ancestor of another."""
        first, last = self._spans
        apart = np.ones(len(sets), bool)
        for a, b in combinations(sets.T, 2):
            apart &= (last[a] < first[b]) | (last[b] < first[a])
        return apart


def _check_names(
    items: set[Label], forests: Sequence[dict[Label, Label]], warn: Callable[[str], None]
) -> None:
    owners: dict[Label, int] = {}
    for position, parents in enumerate(forests):
        for category in dict.fromkeys(parents.values()):
            if category in items:
                raise InputError(
                    f"{category!r} is both a category and an item. Rename the category."
                )
            if owners.setdefault(category, position) != position:
                raise InputError(
                    f"{category!r} is a category of taxonomies {owners[category]} and {position}. "
                    "Rename it, or its column, in one of them."
                )
        if items and items.isdisjoint(parents):
            example = f" It lists {next(iter(parents))!r}," if parents else " It is empty,"
            warn(
                f"The taxonomy lists no item of the baskets.{example} and they hold {min(items)!r}."
            )


def _label_type(items: pl.Series, edges: Sequence[Edges]) -> pl.DataType:
    """The items' own type if it can hold the categories too, else the nearest that can."""
    nodes = [node for each in edges for edge in each for node in edge]
    if items.dtype.is_integer() and all(isinstance(node, int) for node in nodes):
        for dtype in (items.dtype, pl.Int64()):
            as_numbers = pl.Series([*map(str, nodes), *items.cast(pl.String)], dtype=pl.String)
            if not as_numbers.cast(dtype, strict=False).has_nulls():
                return dtype
    return pl.String()


def with_categories(
    baskets: CodedBaskets, taxonomies: Sequence[Taxonomy], job: Job, warn: Callable[[str], None]
) -> tuple[CodedBaskets, list[Forest]]:
    """The baskets with the ancestors of their items, and each taxonomy in their codes."""
    edges = [edges_of(taxonomy) for taxonomy in taxonomies]
    dtype = _label_type(baskets.items.labels, edges)
    items = baskets.items.labels.cast(dtype)
    if dtype == pl.String:
        edges = [[(str(child), str(parent)) for child, parent in each] for each in edges]
    forests = [parents_of(each) for each in edges]
    _check_names(set(items.to_list()), forests, warn)
    links = [
        (pl.Series(list(above), dtype=dtype), pl.Series(list(above.values()), dtype=dtype))
        for above in forests
    ]
    extension = Extension(items, [column for link in links for column in link])
    parents = np.full((len(links), len(extension.labels)), -1)
    nodes = np.zeros(parents.shape, bool)
    nodes[:, extension.codes(items)] = True
    for position, (children, categories) in enumerate(links):
        parents[position, extension.codes(children)] = extension.codes(categories)
        nodes[position, extension.codes(categories)] = True
    extended = extension.apply(baskets, job, forests=list(parents))
    # Nodes in no basket have lost their codes. The extra last entry keeps -1 as it is.
    used = extension.codes(extended.items.labels)
    renumbered = np.full(len(extension.labels) + 1, -1)
    renumbered[used] = np.arange(len(used))
    return extended, [
        Forest(np.where(own[used], renumbered[above[used]], -1), own[used])
        for above, own in zip(parents, nodes, strict=True)
    ]
