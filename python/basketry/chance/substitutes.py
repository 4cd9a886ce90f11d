"""Items that avoid each other, but keep the same company."""

import numbers

import polars as pl

from basketry import _core
from basketry.baskets import Data, Label
from basketry.levelwise.arrays import np
from basketry.levelwise.blocks import Block, Schema, concatenate, select, table
from basketry.levelwise.counting import Study
from basketry.negative.correlations import significant
from basketry.run.checks import MAX_RESULTS, Threshold, whole_or_none
from basketry.run.miner import Miner, NothingToFind

_COLUMNS: Schema = {
    "item_a": "item",
    "item_b": "item",
    "count": "int64",
    **dict.fromkeys(("expected_count", "lift", "p_adjusted", "similarity", "score"), "float64"),
    "mediators": "list",
}


def substitutes(
    data: Data,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    max_lift: Threshold = 0.8,
    alpha: Threshold | None = 0.05,
    item: Label | None = None,
    top: int | None = None,
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find pairs of items that are bought in place of each other, best first.

    The ranking is a heuristic, and no evidence of cause.

    Args:
        min_support: The least share of the baskets that hold an item; by default 0.01.
        min_count: The least number of them, in place of `min_support`.
        max_lift: The highest lift of a pair. It must also be below 1.
        alpha: The highest false discovery rate. `None` keeps every pair with a low lift.
        item: Keep only the pairs with this item.
        top: Keep only this many.

    Returns:
        `item_a`, `item_b`, `count`, `expected_count`, `lift`, `p_adjusted`, then `similarity`, from
        0 to 1, of what the two are bought with; `score`, the similarity times 1 minus the lift; and
        up to three `mediators`, the items that go best with both.

    Examples:
        >>> rows = [["tea", "scone"]] * 20 + [["coffee", "scone"]] * 20 + [["soap"]] * 20
        >>> substitutes(rows).select("item_a", "item_b", "score", "mediators").rows()
        [('coffee', 'tea', 1.0, ['scone'])]
    """
    return _SUBSTITUTES.run(**locals())


def _code(study: Study, item: Label) -> int:
    if isinstance(item, bool) or not isinstance(item, str | numbers.Integral):
        raise TypeError(f"item must be one item, not {item!r}.")
    codes, unknown = study.baskets._lookup([item])
    if unknown:
        raise NothingToFind(study.baskets._describe_unknown(item), table(study, _COLUMNS, []))
    return codes[0]


def _scored(study: Study, pairs: Block) -> Block:
    sets = pairs["items"]
    found = _core.negative.shared_company(study.baskets._core, sets, study.frequent, study.job)
    similarity, mediators = (pl.DataFrame(it).to_series().to_numpy() for it in found)
    scored = pairs | {
        "item_a": np.minimum(*sets.T),
        "item_b": np.maximum(*sets.T),
        "similarity": similarity,
        "score": similarity * (1 - pairs["lift"]),
        "mediators": mediators.reshape(-1, 3),
    }
    return select({name: scored[name] for name in _COLUMNS}, similarity > 0)


def _find(
    study: Study,
    *,
    max_lift: Threshold,
    alpha: Threshold | None,
    item: Label | None,
    top: int | None,
) -> pl.DataFrame:
    top = whole_or_none("top", top)
    wanted = None if item is None else _code(study, item)
    blocks = list(significant(study, max_lift, 2, alpha, "benjamini_hochberg"))
    if not blocks:
        return table(study, _COLUMNS, [])
    pairs = concatenate(blocks)
    if wanted is not None:
        pairs = select(pairs, (pairs["items"] == wanted).any(axis=1))
    pairs = _scored(study, pairs)
    order = np.lexsort((pairs["item_b"], pairs["item_a"], -pairs["score"]))
    return table(study, _COLUMNS, [select(pairs, order[:top])])


_SUBSTITUTES = Miner(
    _find,
    "substitutes",
    "No frequent items both avoid each other beyond chance and keep the same company.",
    looser={"max_lift": 1, "alpha": None},
    stricter={"top": [100, 1]},
)
