"""Reads and checks taxonomies."""

import numbers
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import polars as pl

from basketry.errors import InputError
from basketry.items import Label

# A mapping of child to parent, or a table of items and ever coarser levels.
Taxonomy: TypeAlias = Mapping[Any, Any] | pl.DataFrame | pl.LazyFrame | Any
Edges: TypeAlias = list[tuple[Label, Label]]


def several(given: Taxonomy | Sequence[Taxonomy]) -> Sequence[Taxonomy]:
    """One taxonomy or a list of them, as a list."""
    return given if isinstance(given, list | tuple) else [given]


def categories_of(taxonomies: Sequence[Taxonomy]) -> list[Label]:
    return list({parent: None for taxonomy in taxonomies for _, parent in edges_of(taxonomy)})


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
    # Each row's categories, finest first. Empty cells are skipped, so depths may differ.
    paths: list[list[str]] = [[] for _ in range(table.height)]
    for level in reversed(table.get_columns()[1:]):
        cells = zip(level, paths, strict=True)
        named = [(f"{level.name}={cell}", path) for cell, path in cells if not _is_missing(cell)]
        parents = Counter(name for name, _ in {(name, path[0]) for name, path in named if path})
        for name, path in named:
            # One name under several parents stands for as many categories.
            path.insert(0, f"{path[0]} > {name}" if path and parents[name] > 1 else name)
    for item, path in zip(table.to_series(), paths, strict=True):
        yield from pairwise(path if _is_missing(item) else [_label(item), *path])


def edges_of(taxonomy: Taxonomy) -> Edges:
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


def parents_of(edges: Edges) -> dict[Label, Label]:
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
