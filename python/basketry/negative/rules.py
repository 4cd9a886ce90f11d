"""Rules in which one side, or both, is absent."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations_with_replacement, product

import numpy as np
import polars as pl

from basketry.items import Items
from basketry.levelwise.arrays import Array, at_least, disjoint, reaches
from basketry.levelwise.blocks import Block, Schema, select, table
from basketry.levelwise.counting import DEFAULT_SUPPORT, FREQUENT, NEGATE, PAIR_OR_MORE, Counter
from basketry.levelwise.lattice import Lattice
from basketry.run.call import Call, Miner
from basketry.run.checks import ANY_SIZE, MAX_RESULTS, Threshold, exact
from basketry.run.miner import miner
from basketry.run.options import number, one_of, some_of

# Whether the antecedent and the consequent are negated.
FORMS = {"x_not_y": (False, True), "not_x_y": (True, False), "not_x_not_y": (True, True)}
NEGATIONS = ("not_all", "none_of")

_COLUMNS: Schema = {
    **dict.fromkeys(("antecedent", "consequent"), "set"),
    **dict.fromkeys(("count", "antecedent_count", "consequent_count", "total"), "int64"),
    **dict.fromkeys(("support", "confidence", "lift"), "float64"),
    **dict.fromkeys(("antecedent_negated", "consequent_negated"), "bool"),
    "certainty": "float64",
}


_RULES = Miner(
    "negative rules",
    "No absence is likely enough, and likelier than it is anyway.",
    looser={"min_certainty": [0], "min_confidence": [0]},
    stricter={"max_size": [2], "min_certainty": [0.9, 1]},
    default_support=DEFAULT_SUPPORT,
)


@miner(
    _RULES,
    min_support=FREQUENT,
    min_certainty=number(
        "How much of the way from the consequent's support to 1 the confidence must go. In sparse "
        "data, confidence alone admits nearly every absence.",
        low=-math.inf,
    ),
    forms=some_of("Which sides are negated.", FORMS),
    negation=one_of(
        "What it takes to lack several items: not all of them, or none of them.", NEGATIONS
    ),
    negate=NEGATE,
    max_size=PAIR_OR_MORE.meant_as("The most items of both sides together."),
)
def negative_rules(
    call: Call,
    *,
    min_support: Threshold | None = None,
    min_count: int | None = None,
    min_confidence: Threshold = 0.5,
    min_certainty: Threshold = 0.2,
    forms: str | Iterable[str] = ("x_not_y", "not_x_y"),
    negation: str = "not_all",
    negate: Items | bool | None = None,
    max_size: int | None = 2,
    excluding: Items = (),
    max_results: int | None = MAX_RESULTS,
    threads: int | None = None,
    progress: bool | None = None,
) -> pl.DataFrame:
    """Find rules such as "baskets with these items lack those".

    Both itemsets are frequent, unless `negate` says what may be absent. They may never occur
    together. A rule's lift is above 1.

    Returns:
        The columns of `association_rules`, with the counts of the sides as negated, then
        `antecedent_negated`, `consequent_negated` and `certainty`.

    Examples:
        >>> rules = negative_rules([["tea"], ["tea"], ["coffee"]], forms="x_not_y")
        >>> rules.select("antecedent", "consequent", "consequent_negated", "count").rows()
        [(['coffee'], ['tea'], True, 1), (['tea'], ['coffee'], True, 2)]
    """
    counter = Counter(call)
    confidence = exact(min_confidence)
    # A lift above 1 already makes the certainty positive.
    certainty, largest = exact(min_certainty), max_size or ANY_SIZE
    levels = Lattice.mined(counter, largest - 1).levels[1:]
    frequent = [_side(counter, level.sets, level.counts, negation) for level in levels]
    wanted = [form for name, form in FORMS.items() if name in forms]
    # Pairs of sides, each with the rules to make of them: the side that leads, and the form.
    work: list[tuple[Iterable[tuple[_Side, _Side]], list[tuple[tuple[bool, bool], int]]]]
    work = [(combinations_with_replacement(frequent, 2), [*product(wanted, (0, 1))])]
    if negate is not None:
        subsets = _subsets(counter, counter.negatable(negate), largest - 1)
        absent = [_side(counter, sets, counter.count(sets), negation) for sets in subsets]
        mixed = [(form, int(not form[0])) for form in wanted if form[0] != form[1]]
        both = [(form, start) for form in wanted if all(form) for start in (0, 1)]
        work = [
            (product(frequent, absent), mixed),
            (combinations_with_replacement(absent, 2), both),
        ]
    blocks = (
        _rules(pairs, start, form, confidence, certainty)
        for sides, rules in work
        if rules
        for pairs in _pairs(counter, sides, largest)
        for form, start in rules
    )
    return table(counter, _COLUMNS, blocks)


@dataclass(frozen=True)
class _Side:
    """Itemsets of one size, which a basket may hold or lack."""

    sets: Array
    held: Array
    lacked: Array
    # Whether every basket does one or the other.
    complementary: bool

    def counts(self, negated: bool) -> Array:
        return self.lacked if negated else self.held


def _side(counter: Counter, sets: Array, counts: Array, negation: str) -> _Side:
    if negation == "not_all" or sets.shape[1] == 1:
        return _Side(sets, counts, counter.n - counts, True)
    return _Side(sets, counts, counter.count(absent=[sets]), False)


def _subsets(counter: Counter, items: Array, max_size: int) -> Iterator[Array]:
    """All sets of up to `max_size` of the items, a matrix for each size."""
    places = np.arange(len(items))[:, None]
    for size in range(1, min(max_size, len(items)) + 1):
        if size > 1:
            counter.call.hold(math.comb(len(items), size), "sets of items to negate")
            counter.afford(math.comb(len(items), size), size)
            joined = counter.join(places[:, -1] + 1, np.full(len(places), len(items)))
            places = np.concatenate([np.column_stack([places[rows], at]) for rows, at in joined])
        yield items[places]


@dataclass(frozen=True)
class _Pairs:
    """Pairs of disjoint itemsets. Each count is taken from the data once, or derived."""

    counter: Counter
    sides: tuple[_Side, _Side]
    rows: tuple[Array, Array]
    _known: dict[tuple[bool, bool], Array] = field(default_factory=dict)

    def sets(self, at: int, among: Array | slice) -> Array:
        return self.sides[at].sets.take(self.rows[at][among], axis=0)

    def own(self, at: int, negated: bool) -> Array:
        return self.sides[at].counts(negated).take(self.rows[at])

    def joint(self, negated: tuple[bool, bool]) -> Array:
        if negated not in self._known:
            self._known[negated] = self._count(*negated)
        return self._known[negated]

    def _count(self, first: bool, second: bool) -> Array:
        if second and self.sides[1].complementary:
            return np.subtract(self.own(0, first), self.joint((first, False)))
        if first and self.sides[0].complementary:
            return np.subtract(self.own(1, second), self.joint((False, second)))
        every = slice(None)
        return self.counter.count_signed(
            [(self.sets(0, every), first), (self.sets(1, every), second)]
        )


def _pairs(
    counter: Counter, sides: Iterable[tuple[_Side, _Side]], max_size: int
) -> Iterator[_Pairs]:
    """Each pair of disjoint itemsets from two sides, in blocks. The later side comes first."""
    sizes = [
        (first, second)
        for second, first in sides
        if first.sets.shape[1] + second.sets.shape[1] <= max_size
    ]
    counter.call.foresee(sum(len(a.sets) * len(b.sets) / (1 + (a is b)) for a, b in sizes))
    for first, second in sizes:
        starts = np.arange(len(first.sets)) + 1 if first is second else 0
        for left, right in counter.join(starts, np.full(len(first.sets), len(second.sets))):
            if first is not second or first.sets.shape[1] > 1:
                apart = disjoint(first.sets.take(left, axis=0), second.sets.take(right, axis=0))
                left, right = left[apart], right[apart]
            yield _Pairs(counter, (first, second), (left, right))


def _passing(counter: Counter, counts: Block, confidence: Fraction, certainty: Fraction) -> Array:
    """The rows whose `count`, `antecedent_count` and `consequent_count` make a rule."""
    n, p, q = counter.n, certainty.numerator, certainty.denominator

    def certain(a: Array, x: Array, y: Array) -> tuple[Array, Array]:
        # Adding 1 where the threshold is 0 keeps the lift above 1.
        return a * (n * q), x * (y * (q - p) + n * p) + (p == 0)

    a, x, y = counts["count"], counts["antecedent_count"], counts["consequent_count"]
    kept = (a >= counter.min_count) & (y < n) & reaches(a, x, confidence)
    if kept.any():
        kept &= at_least(certain, a, x, y)
    return np.flatnonzero(kept)


def _rules(pairs: _Pairs, start: int, form: tuple[bool, bool], *least: Fraction) -> Block:
    """The rules of one form whose antecedent is side `start` of a pair."""
    counter = pairs.counter
    counts = {
        "count": pairs.joint(form if start == 0 else (form[1], form[0])),
        "antecedent_count": pairs.own(start, form[0]),
        "consequent_count": pairs.own(1 - start, form[1]),
    }
    rows = _passing(counter, counts, *least)
    counts = select(counts, rows)
    # Products of two counts need all 64 bits.
    a, x, y = (column.view(np.uint64) for column in counts.values())
    return counts | {
        "antecedent": pairs.sets(start, rows),
        "consequent": pairs.sets(1 - start, rows),
        "total": np.full(len(rows), counter.n),
        "support": a / counter.n,
        "confidence": a / x,
        "lift": a * counter.n / (x * y),
        "antecedent_negated": np.full(len(rows), form[0]),
        "consequent_negated": np.full(len(rows), form[1]),
        "certainty": (a * counter.n - x * y) / (x * (counter.n - y)),
    }
