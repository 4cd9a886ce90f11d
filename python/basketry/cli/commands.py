"""The table of commands. A command's flags are the options of its rows' functions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import polars as pl

from basketry.mining.query import CORRELATIONS, DEFAULT_RULE_SIZE
from basketry.run.checks import DEFAULT_TOP

# The flags that were given, by the names of their options.
Given: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True)
class Row:
    """A public function that a command runs. The first row that fits the flags is taken."""

    command: str
    function: str
    # The values of `--kind` that select it. A command's first is its default.
    kinds: Sequence[str] = ()
    # The rows to show come first by these, descending. Absent columns are passed over.
    best: Sequence[str | pl.Expr] = ()
    # A further condition.
    when: Callable[[Given], object] = lambda _: True
    # A remark for the user, if there is one.
    note: Callable[[Given], str] = lambda _: ""
    # A function that is applied to the result, and what the rows are then called.
    then: tuple[str, str] | None = None
    # Options that the row sets itself.
    fixed: Mapping[str, Any] = field(default_factory=dict)
    # False if other rows have all its flags. It is then imported only if it runs.
    adds_flags: bool = True


def has_support(given: Given) -> bool:
    return "min_support" in given or "min_count" in given


def _has_measure(given: Given) -> bool:
    return any(f"min_{name}" in given for name in CORRELATIONS)


def _has_taxonomy(given: Given) -> bool:
    return "taxonomy" in given


def _can_stream(given: Given) -> bool:
    whole = (has_support(given) or _has_measure(given)) and not given.keys() & {"top", "group_by"}
    return whole and given.get("output", "").lower().endswith(".parquet")


def _default_top(given: Given) -> str:
    applies = not (has_support(given) or "top" in given)
    return f"No threshold was given, so --top {DEFAULT_TOP} applies." * applies


def _rule_defaults(given: Given) -> str:
    top, size = given.get("top") or DEFAULT_TOP, given.get("max_size") or DEFAULT_RULE_SIZE
    note = f"No support threshold was given, so --top {top} --max-size {size} applies."
    return "" if has_support(given) else note


def _utility_defaults(given: Given) -> str:
    note = f"No utility threshold was given, so --top {DEFAULT_TOP} applies."
    return "" if given.keys() & {"min_utility", "min_share", "top"} else note


LEVERAGE = pl.col("support") * (1 - 1 / pl.col("lift"))
_ITEMSETS: list[str | pl.Expr] = [*CORRELATIONS, "count", -pl.col("items").list.len().cast(int)]
_SHORTFALL = pl.col("expected_count") - pl.col("count")
_WEAKER = pl.min_horizontal("dependence_a", "dependence_b")

# fmt: off
ROWS = [
    Row("itemsets", "generalized_itemsets", ["all"], ["count"], _has_taxonomy, adds_flags=False),
    Row("itemsets", "scan_itemsets", ["all", "closed", "maximal"], _ITEMSETS, _can_stream),
    Row("itemsets", "correlated_itemsets", ["all", "closed", "maximal"], _ITEMSETS, _has_measure),
    Row("itemsets", "frequent_itemsets", ["all"], _ITEMSETS, note=_default_top),
    Row("itemsets", "closed_itemsets", ["closed"], _ITEMSETS, note=_default_top),
    Row("itemsets", "maximal_itemsets", ["maximal"], _ITEMSETS),
    Row("itemsets", "spatial_itemsets", ["spatial"], ["count"]),
    Row("itemsets", "compressing_itemsets", ["compressing"], ["usage"]),
    Row("itemsets", "top_itemsets_per_item", ["per-item"]),
    Row("itemsets", "high_utility_itemsets", ["utility"], ["utility"], note=_utility_defaults,
        fixed={"kind": "all"}),
    Row("itemsets", "high_utility_itemsets", ["closed-utility"], ["utility"],
        note=_utility_defaults, fixed={"kind": "closed"}),
    Row("rules", "generalized_rules", when=_has_taxonomy, adds_flags=False),
    Row("rules", "min_max_rules", when=lambda given: given.get("min_max"), adds_flags=False),
    Row("rules", "association_rules", note=_rule_defaults),
    Row("complements", "complements", best=["score"]),
    Row("substitutes", "substitutes", best=["score"]),
    Row("negative", "taxonomy_negative_rules", ["rules"], ["interest"], _has_taxonomy),
    Row("negative", "taxonomy_negative_itemsets", ["itemsets"], [_SHORTFALL], _has_taxonomy),
    Row("negative", "negative_rules", ["rules"], [LEVERAGE]),
    Row("negative", "negative_correlations", ["correlations"], [-pl.col("p_value")]),
    Row("negative", "exception_rules", ["exceptions"], ["confidence", "count"]),
    Row("negative", "negated_itemsets", ["itemsets"], ["count"]),
    Row("negative", "minimal_rare_itemsets", ["rare"], ["count"]),
    Row("negative", "infrequent_itemsets", ["infrequent"], ["count"]),
    Row("indirect", "indirect_associations", ["pairs"], [_WEAKER]),
    Row("indirect", "indirect_associations", ["groups"], ["n_pairs", "density"],
        then=("group_by_mediator", "mediators")),
    Row("indirect", "mediator_table", ["table"]),
    Row("backtest", "backtest"),
    Row("compare", "compare", note=_rule_defaults),
    Row("sequences", "frequent_sequences", ["all"], ["count"], note=_default_top),
    Row("sequences", "closed_sequences", ["closed"], ["count"], note=_default_top),
    Row("sequences", "sequential_rules", ["rules"], note=_rule_defaults),
]
# fmt: on

# What each command does. A new one without an entry gets the first line of its function's doc.
PURPOSES = {
    "summary": "Say what a file holds, and what was left out in reading it.",
    "complements": "Find items that go together beyond chance.",
    "itemsets": "Find frequent, closed, maximal, correlated or summarising itemsets.",
    "rules": "Find association rules.",
    "substitutes": "Find items that are bought in place of each other.",
    "negative": "Find negative rules, negative correlations, exceptions or rare itemsets.",
    "indirect": "Find items that are seldom together, but depend on the same mediator.",
    "recommend": "Find what to offer each basket, from past baskets.",
    "backtest": "Score recommendations on later baskets, beside simpler ways.",
    "sequences": "Find what is bought next: sequential patterns and rules.",
    "compare": "Show how the rules of two data sets differ.",
    "report": "Write one HTML page on what goes together.",
    "demo": "Mine a generated shop. Needs no file.",
}
# The commands that do more than run a row. Each is a module here, with `add_flags` and `run`.
MODULES = ("summary", "rules", "recommend", "sequences", "report", "demo")
