"""Every measure of rules and of itemsets, each defined once.

Wherever it can be, a measure is one division of whole numbers. A value that is exactly on a
threshold then rounds to the same float as the threshold does.
"""

import difflib
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import polars as pl

from basketry.measures.contingency import BestSubRule, BySize, Cells, ItemCounts

Counts = TypeVar("Counts")

_greater, _lesser = pl.max_horizontal, pl.min_horizontal
_LN_2 = math.log(2)


@dataclass(frozen=True)
class Measure(Generic[Counts]):
    """How a measure is computed, and what `list_measures` says of it."""

    name: str
    formula: str
    range: str
    compute: Callable[[Counts], pl.Expr]
    # The value for independent items, where that is a constant.
    independence: float | None = None
    null_invariant: bool = False
    stronger: str = "higher"

    def expression(self, counts: Counts) -> pl.Expr:
        """The measure, with null for 0/0."""
        return self.compute(counts).fill_nan(None)


def _information(t: Cells, cell: pl.Expr, excess: pl.Expr, margins: pl.Expr) -> pl.Expr:
    """`T` of a cell, from `D` or `-D` and the product of its row's and its column's sums."""
    return pl.when(cell == 0).then(0.0).otherwise(cell / t.n * (excess / margins).log1p())


def _joint_information(t: Cells) -> pl.Expr:
    return _information(t, t.a, t.D, t.x * t.y)


def _j_measure(t: Cells) -> pl.Expr:
    return (_joint_information(t) + _information(t, t.b, -t.D, t.x * t.v)).clip(0)


def _mutual_information(t: Cells) -> pl.Expr:
    others = _information(t, t.c, -t.D, t.u * t.y) + _information(t, t.d, t.D, t.u * t.v)
    return _j_measure(t) + others.clip(0)


def _entropy(part: pl.Expr, rest: pl.Expr) -> pl.Expr:
    nats = part * (rest / part).log1p() + rest * (part / rest).log1p()
    return (nats / (part + rest)).fill_nan(0)


def _lift(t: Cells) -> pl.Expr:
    return t.n * t.a / (t.x * t.y)


def _margins(t: Cells) -> pl.Expr:
    return (t.x * t.u) * (t.y * t.v)


def _chi_squared(t: Cells) -> pl.Expr:
    return t.n * t.D * t.D / _margins(t)


def _yule_y(t: Cells) -> pl.Expr:
    agreeing, differing = t.a * t.d, t.b * t.c
    return t.D / (agreeing + differing + 2 * (agreeing * differing).sqrt())


def _normalized_pmi(t: Cells) -> pl.Expr:
    return ((t.u / t.x).log1p() + (t.v / t.y).log1p()) / ((t.n - t.a) / t.a).log1p() - 1


def _relative_linkage(t: Cells) -> pl.Expr:
    above, below = _lesser(t.x * t.v, t.y * t.u), _lesser(t.x * t.y, t.u * t.v)
    return t.D.abs() / pl.when(t.D > 0).then(above).otherwise(below)


def _standardized_lift(t: Cells) -> pl.Expr:
    least = _greater(t.a - t.d, _lesser(t.a, 1))
    return (t.a - least) / (_lesser(t.x, t.y) - least)


def _by_name(*measures: Measure[Counts]) -> dict[str, Measure[Counts]]:
    return {measure.name: measure for measure in measures}


_Rule = Measure[Cells]
_INVARIANT: dict[str, Any] = {"null_invariant": True}
_LOWER: dict[str, Any] = {"stronger": "lower"}

RULE_MEASURES = _by_name(
    _Rule("count", "a", "0 to n", lambda t: t.a.cast(pl.Int64), **_INVARIANT),
    _Rule("support", "a/n", "0 to 1", lambda t: t.a / t.n),
    _Rule("coverage", "x/n", "0 to 1", lambda t: t.x / t.n),
    _Rule("consequent_support", "y/n", "0 to 1", lambda t: t.y / t.n),
    _Rule("confidence", "a/x", "0 to 1", lambda t: t.a / t.x, **_INVARIANT),
    _Rule("recall", "a/y", "0 to 1", lambda t: t.a / t.y, **_INVARIANT),
    _Rule("lift", "n*a/(x*y)", "0 to n", _lift, 1),
    _Rule("leverage", "D/n^2", "-0.25 to 0.25", lambda t: t.D / (t.n * t.n), 0),
    _Rule("added_value", "D/(n*x)", "-1 to 1", lambda t: t.D / (t.n * t.x), 0),
    _Rule("conviction", "x*v/(n*b)", "0 to inf", lambda t: t.x * t.v / (t.n * t.b), 1),
    _Rule("certainty", "D/(x*v)", "-n to 1", lambda t: t.D / (t.x * t.v), 0),
    _Rule(
        "zhangs_metric",
        "D/max(a*u, c*x)",
        "-1 to 1",
        lambda t: t.D / _greater(t.a * t.u, t.c * t.x),
        0,
    ),
    _Rule("cosine", "a/sqrt(x*y)", "0 to 1", lambda t: t.a / (t.x * t.y).sqrt(), **_INVARIANT),
    _Rule("jaccard", "a/(x+y-a)", "0 to 1", lambda t: t.a / (t.x + t.c), **_INVARIANT),
    _Rule("dice", "2*a/(x+y)", "0 to 1", lambda t: 2 * t.a / (t.x + t.y), **_INVARIANT),
    _Rule(
        "sokal_sneath",
        "a/(a+2*b+2*c)",
        "0 to 1",
        lambda t: t.a / (t.a + 2 * (t.b + t.c)),
        **_INVARIANT,
    ),
    _Rule(
        "kulczynski",
        "(a/x+a/y)/2",
        "0 to 1",
        lambda t: t.a * (t.x + t.y) / (2 * (t.x * t.y)),
        **_INVARIANT,
    ),
    _Rule(
        "all_confidence", "a/max(x, y)", "0 to 1", lambda t: t.a / _greater(t.x, t.y), **_INVARIANT
    ),
    _Rule(
        "max_confidence", "a/min(x, y)", "0 to 1", lambda t: t.a / _lesser(t.x, t.y), **_INVARIANT
    ),
    _Rule(
        "imbalance",
        "abs(x-y)/(x+y-a)",
        "0 to 1",
        lambda t: (t.x - t.y).abs() / (t.x + t.c),
        **_INVARIANT,
    ),
    _Rule("odds_ratio", "a*d/(b*c)", "0 to inf", lambda t: t.a * t.d / (t.b * t.c), 1),
    _Rule("yule_q", "D/(a*d+b*c)", "-1 to 1", lambda t: t.D / (t.a * t.d + t.b * t.c), 0),
    _Rule("yule_y", "(sqrt(a*d)-sqrt(b*c))/(sqrt(a*d)+sqrt(b*c))", "-1 to 1", _yule_y, 0),
    _Rule("relative_risk", "a*u/(c*x)", "0 to inf", lambda t: t.a * t.u / (t.c * t.x), 1),
    _Rule("odds_multiplier", "a*v/(b*y)", "0 to inf", lambda t: t.a * t.v / (t.b * t.y), 1),
    _Rule("confidence_difference", "D/(x*u)", "-1 to 1", lambda t: t.D / (t.x * t.u), 0),
    _Rule("informedness", "D/(y*v)", "-1 to 1", lambda t: t.D / (t.y * t.v), 0),
    _Rule("phi", "D/sqrt(x*y*u*v)", "-1 to 1", lambda t: t.D / _margins(t).sqrt(), 0),
    _Rule("chi_squared", "n*D^2/(x*y*u*v)", "0 to n", _chi_squared, 0),
    _Rule("g_statistic", "2*n*I", "0 to 2*n", lambda t: 2 * t.n * _mutual_information(t), 0),
    _Rule("kappa", "2*D/(x*v+y*u)", "-1 to 1", lambda t: 2 * t.D / (t.x * t.v + t.y * t.u), 0),
    _Rule(
        "goodman_kruskal_lambda",
        "(max(a, b)+max(c, d)-max(y, v))/min(y, v)",
        "0 to 1",
        lambda t: (
            (_greater(t.a, t.b) + _greater(t.c, t.d) - _greater(t.y, t.v)) / _lesser(t.y, t.v)
        ),
        0,
    ),
    _Rule(
        "gini", "2*D^2/(n^2*x*u)", "0 to 0.5", lambda t: 2 * t.D * t.D / (t.n * t.n * t.x * t.u), 0
    ),
    _Rule("mutual_information", "I", "0 to ln(2)", _mutual_information, 0),
    _Rule(
        "normalized_mutual_information",
        "I/min(h(x), h(y))",
        "0 to 1",
        lambda t: (_mutual_information(t) / _lesser(_entropy(t.x, t.u), _entropy(t.y, t.v))).clip(
            0, 1
        ),
        0,
    ),
    _Rule("j_measure", "T(a, x, y)+T(b, x, v)", "0 to 1", _j_measure, 0),
    _Rule("pmi", "log2(n*a/(x*y))", "-inf to log2(n)", lambda t: _lift(t).log(2), 0),
    _Rule("normalized_pmi", "ln(n^2/(x*y))/ln(n/a)-1", "-1 to 1", _normalized_pmi, 0),
    _Rule(
        "one_way_support",
        "n*T(a, x, y)/(x*ln(2))",
        "-1 to log2(n)",
        lambda t: t.n * _joint_information(t) / (t.x * _LN_2),
        0,
    ),
    _Rule(
        "two_way_support", "T(a, x, y)/ln(2)", "-1 to 1", lambda t: _joint_information(t) / _LN_2, 0
    ),
    _Rule(
        "klosgen",
        "sqrt(a/n)*D/(n*x)",
        "-1 to 1",
        lambda t: (t.a * t.n).sqrt() * t.D / (t.n * t.n * t.x),
        0,
    ),
    _Rule(
        "collective_strength",
        "(a+d)*(x*v+y*u)/((b+c)*(x*y+u*v))",
        "0 to inf",
        lambda t: (t.a + t.d) * (t.x * t.v + t.y * t.u) / ((t.b + t.c) * (t.x * t.y + t.u * t.v)),
        1,
    ),
    _Rule("laplace", "(a+1)/(x+2)", "0 to 1", lambda t: (t.a + 1) / (t.x + 2), **_INVARIANT),
    _Rule(
        "importance",
        "log10((a+1)*(u+2)/((c+1)*(x+2)))",
        "-inf to inf",
        lambda t: ((t.a + 1) * (t.u + 2) / ((t.c + 1) * (t.x + 2))).log10(),
    ),
    _Rule("rule_power_factor", "a^2/(n*x)", "0 to 1", lambda t: t.a * t.a / (t.n * t.x)),
    _Rule("ralambondrainy", "b/n", "0 to 1", lambda t: t.b / t.n, **_LOWER),
    _Rule("sebag", "a/b", "0 to inf", lambda t: t.a / t.b, **_INVARIANT),
    _Rule("counterexample_rate", "(a-b)/a", "-inf to 1", lambda t: (t.a - t.b) / t.a, **_INVARIANT),
    _Rule("confirmed_confidence", "(a-b)/x", "-1 to 1", lambda t: (t.a - t.b) / t.x, **_INVARIANT),
    _Rule("least_contradiction", "(a-b)/y", "-n to 1", lambda t: (t.a - t.b) / t.y, **_INVARIANT),
    _Rule("causal_support", "(a+d)/n", "0 to 1", lambda t: (t.a + t.d) / t.n),
    _Rule(
        "causal_confidence",
        "(a/x+d/v)/2",
        "0 to 1",
        lambda t: (t.a * t.v + t.d * t.x) / (2 * (t.x * t.v)),
    ),
    _Rule("specificity", "d/v", "0 to 1", lambda t: t.d / t.v),
    _Rule("negative_predictive_value", "d/u", "0 to 1", lambda t: t.d / t.u),
    _Rule(
        "lerman",
        "D/sqrt(n*x*y)",
        "-sqrt(n) to sqrt(n)",
        lambda t: t.D / (t.n * (t.x * t.y)).sqrt(),
        0,
    ),
    _Rule(
        "implication_index",
        "-D/sqrt(n*x*v)",
        "-sqrt(n) to sqrt(n)",
        lambda t: (0 - t.D) / (t.n * (t.x * t.v)).sqrt(),
        0,
        **_LOWER,
    ),
    _Rule("varying_liaison", "D/(x*y)", "-1 to n", lambda t: t.D / (t.x * t.y), 0),
    _Rule(
        "relative_linkage_disequilibrium",
        "abs(D)/(min(x*v, y*u) if D > 0 else min(x*y, u*v))",
        "0 to 1",
        _relative_linkage,
        0,
    ),
    _Rule(
        "standardized_lift",
        "(a-max(a-d, min(a, 1)))/(min(x, y)-max(a-d, min(a, 1)))",
        "0 to 1",
        _standardized_lift,
    ),
    _Rule("hyper_confidence", "P(0, a-1)", "0 to 1", lambda t: t.log_tail("below").exp()),
    _Rule("hyper_lift", "a/Q", "0 to inf", lambda t: t.a / t.percentile_99()),
    _Rule("fisher_p", "P(a, n)", "0 to 1", lambda t: t.log_tail("greater").exp(), **_LOWER),
    _Rule("fisher_less_p", "P(0, a)", "0 to 1", lambda t: t.log_tail("less").exp(), **_LOWER),
    _Rule("log_fisher_p", "ln(P(a, n))", "-inf to 0", lambda t: t.log_tail("greater"), **_LOWER),
    _Rule(
        "chi_squared_p",
        "erfc(sqrt(n*D^2/(2*x*y*u*v)))",
        "0 to 1",
        lambda t: (_chi_squared(t) / 2).sqrt().erfc(),
        1,
        **_LOWER,
    ),
)


def _improvement(t: BestSubRule) -> pl.Expr:
    return (t.a * t.of - t.held * t.x) / (t.x * t.of)


SUB_RULE_MEASURES = _by_name(
    Measure("improvement", "a/x-best", "-1 to 1", _improvement),
    Measure[BestSubRule](
        "confidence_boost", "a/x/best", "0 to n", lambda t: t.a * t.of / (t.held * t.x)
    ),
)

ADJUSTED_MEASURES = _by_name(
    Measure[BySize]("expected_count", "e", "0 to inf", lambda t: t.e),
    Measure[BySize]("adjusted_lift", "a/e", "0 to inf", lambda t: t.a / t.e, 1),
)
# The measures of rules that their four counts do not decide.
FROM_DATA: dict[str, Measure[Any]] = {**SUB_RULE_MEASURES, **ADJUSTED_MEASURES}

_Itemset = Measure[ItemCounts]

ITEMSET_MEASURES = _by_name(
    _Itemset("support", "z/n", "0 to 1", lambda t: t.z / t.n),
    _Itemset("all_confidence", "z/max(c)", "0 to 1", lambda t: t.z / t.most, **_INVARIANT),
    _Itemset("bond", "z/w", "0 to 1", lambda t: t.z / t.w, **_INVARIANT),
    _Itemset(
        "cross_support_ratio", "min(c)/max(c)", "0 to 1", lambda t: t.least / t.most, **_INVARIANT
    ),
    _Itemset("cosine", "z/prod(c)^(1/k)", "0 to 1", lambda t: t.z / t.geometric, **_INVARIANT),
    _Itemset("kulczynski", "mean(z/c)", "0 to 1", lambda t: t.over(t.harmonic), **_INVARIANT),
    _Itemset("max_confidence", "z/min(c)", "0 to 1", lambda t: t.z / t.least, **_INVARIANT),
    _Itemset("lift", "(z/n)/prod(c/n)", "0 to inf", lambda t: t.over(t.expected), 1),
    _Itemset("leverage", "z/n-prod(c/n)", "-1 to 1", lambda t: t.share_above(t.expected), 0),
)

ALIASES = {
    "antecedent_support": "coverage",
    "centered_confidence": "added_value",
    "loevinger": "certainty",
    "accuracy": "causal_support",
    "lift_increase": "confidence_boost",
}

Definition = TypeVar("Definition")


def look_up(name: str, definitions: Mapping[str, Definition], what: str) -> Definition:
    """The definition of a name or an alias. An unknown name gets an error with the nearest."""
    if not isinstance(name, str):
        raise TypeError(f"The name of a measure must be a string, not {name!r}.")
    if (known := ALIASES.get(name, name)) in definitions:
        return definitions[known]
    names = [*definitions, *(alias for alias, it in ALIASES.items() if it in definitions)]
    near = difflib.get_close_matches(name.casefold(), names, n=1, cutoff=0.5)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    few = len(definitions) <= 20
    listing = f"There are {', '.join(definitions)}." if few else "list_measures() lists them."
    raise ValueError(f"No {what} is called {name!r}.{hint} {listing}")
