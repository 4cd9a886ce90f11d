"""Reads and checks taxonomies, and adds their categories to baskets."""

import numbers
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from basketry.coded import CodedBaskets
from basketry.errors import InputError
from basketry.items import Label
from basketry.levelwise.arrays import Array
from basketry.levelwise.extension import Extension
from basketry.run.call import Call

# A mapping of child to parent, or a table of items and ever coarser levels.
Taxonomy: TypeAlias = Mapping[Any, Any] | pl.DataFrame | pl.LazyFrame | Any
Edges: TypeAlias = list[tuple[Label, Label]]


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


def _label(node: object) -> Label:
    if isinstance(node, str):
        return str(node)
    if isinstance(node, numbers.Integral) and not isinstance(node, bool):
        return int(node)
    raise InputError(f"The nodes of a taxonomy are text or whole numbers, not {node!r}.")


def _is_missing(cell: object) -> bool:
    return cell is None or cell == "" or cell != cell


def _table_edges(table: pl.DataFrame) -> Iterator[tuple[Label, Label]]:
    if table.width < 2:
        raise InputError(
            f"A taxonomy needs a column of items and then one per level, not only {table.columns}."
        )
    for item, *levels in table.iter_rows():
        named = zip(table.columns[1:], levels, strict=True)
        categories = [f"{name}={cell}" for name, cell in named if not _is_missing(cell)]
        # An empty cell is skipped, so that branches may differ in depth.
        yield from pairwise(categories if _is_missing(item) else [_label(item), *categories])


def _edges(taxonomy: Taxonomy) -> Edges:
    if isinstance(taxonomy, Mapping):
        edges = []
        for child, parent in taxonomy.items():
            if isinstance(parent, list | tuple | set | frozenset):
                raise InputError(
                    f"The taxonomy maps {child!r} to {parent!r}. Map each child to its one parent."
                )
            if not _is_missing(parent):
                edges.append((_label(child), _label(parent)))
        return edges
    if isinstance(taxonomy, pl.LazyFrame):
        taxonomy = taxonomy.collect()
    if not hasattr(taxonomy, "__arrow_c_stream__"):
        raise InputError(
            "A taxonomy is a mapping of child to parent, or a table with a column of items and one "
            f"per level, not {type(taxonomy).__name__}. Read a file with polars.read_csv."
        )
    return list(_table_edges(pl.DataFrame(taxonomy)))


def _parents(edges: Edges) -> dict[Label, Label]:
    """The parent of each child, if the edges make a forest."""
    parents: dict[Label, Label] = {}
    for child, parent in edges:
        if parents.setdefault(child, parent) != parent:
            raise InputError(
                f"{child!r} has two parents in the taxonomy, {parents[child]!r} and {parent!r}. "
                "Keep one."
            )
    # For each node, the first walk towards a root that passed it.
    walks: dict[Label, int] = {}
    for walk, node in enumerate(parents):
        while node in parents and node not in walks:
            walks[node] = walk
            node = parents[node]
        if walks.get(node) == walk:
            raise InputError(
                f"The taxonomy has a cycle: {node!r} is its own ancestor, through "
                f"{parents[node]!r}. Remove one of its links."
            )
    return parents


def _check_names(items: set[Label], forests: Sequence[dict[Label, Label]], call: Call) -> None:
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
            call.warn(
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
    call: Call, taxonomies: Sequence[Taxonomy]
) -> tuple[CodedBaskets, list[Forest]]:
    """The baskets with the ancestors of their items, and each taxonomy in their codes."""
    baskets, job = call.baskets, call.job
    edges = [_edges(taxonomy) for taxonomy in taxonomies]
    dtype = _label_type(baskets.items.labels, edges)
    items = baskets.items.labels.cast(dtype)
    if dtype == pl.String:
        edges = [[(str(child), str(parent)) for child, parent in each] for each in edges]
    forests = [_parents(each) for each in edges]
    _check_names(set(items.to_list()), forests, call)
    links = [
        (pl.Series(list(it), dtype=dtype), pl.Series(list(it.values()), dtype=dtype))
        for it in forests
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
