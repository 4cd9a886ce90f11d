"""The sequential miners against their definitions."""

import random
from fractions import Fraction

import basketry as bk
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.sequences import twins

pytestmark = pytest.mark.filterwarnings("ignore::basketry.errors.BasketryWarning")

ITEMS = st.sampled_from("abcd")
SOME_ITEMS = st.lists(ITEMS, max_size=2, unique=True)
LIMITS = {"min_gap": st.integers(0, 3), "max_gap": st.integers(0, 4), "max_span": st.integers(0, 6)}
COLUMNS = ["sequence", "time", "item"]
# Sequences of one purchase, each `COPIES` times. Their many items keep the search from starting
# with bitmaps.
COPIES, OTHER_ITEMS = 2, [f"z{number:04}" for number in range(1100)]
OTHERS = pl.DataFrame({"item": OTHER_ITEMS * COPIES}).select(
    sequence=-1 - pl.int_range(pl.len()), time=pl.lit(0, pl.Int64), item="item"
)


@st.composite
def sequences(draw):
    """Few items and times make ties common, and so do copies with one basket changed."""
    basket = st.sets(ITEMS, min_size=1, max_size=draw(st.integers(1, 3)))
    sequence = st.dictionaries(st.integers(0, 7), basket, min_size=1, max_size=5)
    found = draw(st.lists(sequence, min_size=1, max_size=5))
    changes = draw(st.lists(st.tuples(st.integers(0, 7), basket), max_size=2))
    return found + [found[0] | {time: items} for time, items in changes]


def every_mix(*names):
    return pytest.mark.parametrize("mix", [(), *twins.subsets(names)], ids="+".join)


def limits(mix):
    chosen = st.fixed_dictionaries({name: LIMITS[name] for name in mix})
    return chosen.filter(lambda own: all(own.get("min_gap", 0) <= it for it in own.values()))


def encoded(data, wide=False):
    """From a row per purchase, backwards."""
    rows = [(who, time, item) for who, own in enumerate(data) for time in own for item in own[time]]
    frame = pl.DataFrame(rows[::-1], COLUMNS, orient="row")
    return bk.Sequences(pl.concat([frame, OTHERS]) if wide else frame)


def without(data, items):
    return [{time: basket - set(items) for time, basket in own.items()} for own in data]


def pattern_rows(table):
    return [(tuple(map(tuple, pattern)), count) for pattern, count, _ in table.rows()]


def rule_rows(table):
    return [((tuple(row[0]), tuple(row[1])), row[2:5]) for row in table.rows()]


def expected_patterns(data, within):
    counts = twins.patterns(data, **within)
    closed = twins.closed(counts, only_at_ends="max_gap" in within)
    return ((bk.frequent_sequences, counts), (bk.closed_sequences, closed))


@every_mix("min_gap", "max_gap", "max_span")
@settings(max_examples=25)
@given(data=sequences(), draws=st.data(), min_count=st.integers(1, 3), wide=st.booleans())
def test_patterns_match_the_definition(mix, data, draws, min_count, wide):
    within, given = draws.draw(limits(mix)), encoded(data, wide)
    for miner, counts in expected_patterns(data, within):
        found = miner(given, min_count=min_count, **within)
        found = found.filter(pl.col("sequence").list.first().list.first() < "z")
        expected = [row for row in counts.items() if row[1] >= min_count]
        assert sorted(pattern_rows(found)) == sorted(expected)


@every_mix("min_gap", "max_gap", "max_span")
@settings(max_examples=20)
@given(
    data=sequences(),
    draws=st.data(),
    top=st.none() | st.integers(1, 12),
    min_length=st.integers(1, 3),
    room=st.integers(0, 3),
    containing=SOME_ITEMS,
    excluding=st.lists(ITEMS, max_size=1),
)
def test_options_select_among_the_patterns(
    mix, data, draws, top, min_length, room, containing, excluding
):
    within, max_size = draws.draw(limits(mix)), min_length + room
    options = {"min_length": min_length, "max_size": max_size, "containing": containing}
    for miner, counts in expected_patterns(without(data, excluding), within):
        found = miner(encoded(data), min_count=1, top=top, excluding=excluding, **options, **within)
        expected = [
            (pattern, count)
            for pattern, count in counts.items()
            if len(pattern) >= min_length
            and twins.size(pattern) <= max_size
            and set(containing) <= set().union(*pattern)
        ]
        if top is None:
            assert sorted(pattern_rows(found)) == sorted(expected)
        else:
            expected.sort(key=lambda row: (-row[1], twins.size(row[0]), row[0]))
            assert pattern_rows(found) == expected[:top]


@pytest.mark.parametrize("miner", [bk.frequent_sequences, bk.closed_sequences])
def test_the_best_patterns_may_be_of_rare_items(miner):
    data = [[item] for item in range(100)] * 5 + [[0, 1]] + [[200, 201]] * 3
    assert pattern_rows(miner(data, top=2)) == [(((200,), (201,)), 3), (((0,), (1,)), 1)]
    assert pattern_rows(miner(data, top=1)) == [(((200,), (201,)), 3)]


@pytest.mark.parametrize(
    "within", [{}, {"min_gap": 40}, {"max_gap": 70}, {"max_span": 90}], ids=str
)
def test_patterns_reach_across_long_sequences(within):
    generator = random.Random(1)
    data = [
        {
            time: set(generator.choices("abcdefghijkl", [40, 20, *[1] * 10], k=k))
            for time in range(130)
        }
        for k in (1, 1, 2, 2)
    ]
    expected = twins.patterns(data, max_length=2, **within)
    found = bk.frequent_sequences(encoded(data), min_count=1, max_size=2, **within)
    assert sorted(pattern_rows(found)) == sorted(
        row for row in expected.items() if twins.size(row[0]) <= 2
    )


@every_mix("min_gap", "max_span")
@settings(max_examples=40)
@given(
    data=sequences(),
    draws=st.data(),
    wide=st.booleans(),
    min_count=st.integers(1, 2),
    min_confidence=st.sampled_from([0, 0, Fraction(1, 2), Fraction(2, 3), 1]),
    max_size=st.sampled_from([None, None, 2, 3]),
    max_after_size=st.sampled_from([1, 2, None]),
    sides=st.tuples(*[st.none() | st.none() | SOME_ITEMS] * 2),
    top=st.integers(1, 6),
    by=st.sampled_from(["leverage", "support", "confidence", "lift"]),
)
def test_rules_match_the_definition(
    mix, data, draws, wide, min_count, min_confidence, max_size, max_after_size, sides, top, by
):
    within, given = draws.draw(limits(mix)), encoded(data, wide)
    counts, total = twins.rules(data, **within), len(given)
    expected = [
        (rule, own)
        for rule, own in counts.items()
        if own[0] >= max(min_count, min_confidence * own[1])
        and twins.size(rule) <= (max_size or 4)
        and len(rule[1]) <= (max_after_size or 4)
        and all(
            allowed is None or set(side) <= set(allowed)
            for side, allowed in zip(rule, sides, strict=True)
        )
    ]
    options = {"min_count": min_count, "min_confidence": min_confidence, "max_size": max_size}
    options |= {"max_after_size": max_after_size, "before": sides[0], "after": sides[1], **within}
    assert sorted(rule_rows(bk.sequential_rules(given, **options))) == sorted(expected)

    needs_lift = "max_span" not in mix or by in ("leverage", "lift")
    best = [row for row in expected if twins.is_productive(row[0], counts, total, needs_lift)]
    best.sort(key=lambda row: (-twins.score(by, row[1], total), twins.size(row[0]), row[0]))
    assert rule_rows(bk.sequential_rules(given, top=top, by=by, **options)) == best[:top]
