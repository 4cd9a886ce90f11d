from typing import TypeAlias

import numpy as np
import polars as pl
from basketry.run.job import Job
from numpy.typing import NDArray

from . import Encoded, Table

# Item codes, in which -1 stands for no item. Contiguous arrays are read fastest.
_Codes: TypeAlias = NDArray[np.int64]

def count(data: Encoded, queries: _Codes, absent: list[bool], job: Job) -> Table:
    """A `count` per row of a matrix. Baskets must lack the items of the `absent` columns."""

def companions(
    data: Encoded,
    queries: _Codes,
    absent: list[bool],
    among: _Codes,
    limits: tuple[int, int],
    job: Job,
) -> tuple[int, Table]:
    """How many queries were answered, and each `query`, `item` and `count` found for them.

    `limits` are the least count, and the number of rows that is enough for one call.
    """

def extend(
    data: Encoded,
    labels: pl.DataFrame,
    codes: _Codes,
    forests: list[_Codes],
    negations: list[tuple[int, int]],
    job: Job,
) -> Encoded:
    """The baskets with more items. `basketry_core::negative::Extension` explains the arguments."""

def label(data: Encoded, matrices: list[_Codes], sort: bool) -> Table:
    """`items`, a list of labels per row of the matrices."""

def afford(bytes: int, job: Job) -> None:
    """Raise `MemoryError` unless this many more bytes would fit."""
