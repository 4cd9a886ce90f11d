"""Turns blocks of codes and counts into a result."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypeAlias

import numpy as np
import polars as pl

from basketry import _core
from basketry.levelwise.arrays import Array
from basketry.levelwise.counting import Counter

# Columns of one length, by name.
Block: TypeAlias = dict[str, Array]
# A "set" is a matrix whose rows become sorted lists of labels; a "list" keeps their order.
Kind: TypeAlias = Literal["item", "set", "list", "int64", "float64", "bool"]
Schema: TypeAlias = Mapping[str, Kind]

ITEMSETS: Schema = {"items": "set", "count": "int64", "support": "float64"}

_CHUNK_ROWS = 1 << 17
# From this many rows on, a table grows only while this many bytes are free.
_CHECKED_ROWS = 1 << 21
_HEADROOM = 512 << 20


def select(block: Block, rows: Array) -> Block:
    """The rows of a block at these positions, or where this mask is true."""
    rows = np.flatnonzero(rows) if rows.dtype == bool else rows
    return {name: column.take(rows, axis=0) for name, column in block.items()}


def concatenate(blocks: Sequence[Block]) -> Block:
    """One block from one or more whose itemsets have the same size."""
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


def height(block: Block) -> int:
    return len(next(iter(block.values())))


def itemsets(counter: Counter, sets: Array, counts: Array) -> Block:
    """The columns of `ITEMSETS`."""
    return {"items": sets, "count": counts, "support": counts / counter.n}


def table(counter: Counter, schema: Schema, blocks: Iterable[Block]) -> pl.DataFrame:
    """The blocks as one table with labels. It stops at the first block that is one too many."""

    def frame(blocks: list[Block]) -> pl.DataFrame:
        parts = {name: [block[name] for block in blocks] for name in schema}
        return pl.DataFrame({name: _column(counter, schema[name], parts[name]) for name in schema})

    # Copying large blocks into one would double the time and memory, so they stay chunks.
    chunks, waiting, rows, done = [], [], 0, 0
    for block in blocks:
        rows += height(block)
        counter.call.admit(rows)
        waiting.append(block)
        if rows - done >= _CHUNK_ROWS:
            if rows >= _CHECKED_ROWS:
                _core.negative.afford(_HEADROOM, counter.job)
            chunks.append(frame(waiting))
            waiting, done = [], rows
    if waiting or not chunks:
        chunks.append(frame(waiting))
    return pl.concat(chunks, rechunk=False)


def _column(counter: Counter, kind: Kind, parts: list[Array]) -> pl.Series:
    if kind in ("set", "list"):
        matrices = [np.ascontiguousarray(part) for part in parts]
        lists = _core.negative.label(counter.baskets.core, matrices, kind == "set")
        return pl.DataFrame(lists).to_series()
    dtype = "int64" if kind == "item" else kind
    values = parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, dtype), *parts])
    return counter.baskets.items.labels.gather(values) if kind == "item" else pl.Series(values)
