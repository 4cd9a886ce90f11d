"""Measures of rules and of itemsets."""

import csv
import math
import os
import random
from decimal import Decimal, DivisionByZero, InvalidOperation, localcontext
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path

import basketry as bk
import polars as pl
import pytest
from hypothesis import given, settings

from tests.measures.judging import (
    COUNTS,
    EIGHT,
    baskets,
    count,
    counts_table,
    named,
    rule_table,
    subsets,
)

pytestmark = pytest.mark.filterwarnings("ignore::basketry.EmptyResultWarning")

LISTED = bk.list_measures()
FORMULAS = dict(
    LISTED.filter(applies_to="rules", needs_data=False).select("name", "formula").rows()
)
SMALL = [
    (a, a + b, a + c, a + b + c + d)
    for a, b, c, d in product([0, 1, 2, 5], repeat=4)
    if a + b + c + d
]


def close(value):
    return None if value is None else pytest.approx(value, rel=1e-9, abs=1e-12)


def symbols(a, x, y, n, number):
    cells = (a, x - a, y - a, n - x - y + a, x, y, n - x, n - y, n, n * a - x * y)
    return dict(zip("abcdxyuvnD", map(number, cells), strict=True))


@cache
def by_the_formula(formula, a, x, y, n):
    """Evaluates the text of a formula with 60 digits."""

    def chance(low, high):
        ways = (math.comb(y, k) * math.comb(n - y, x - k) for k in range(low, min(high, x) + 1))
        return Decimal(sum(ways)) / math.comb(n, x)

    def information(o, r, s):
        return o / n * (n * o / (r * s)).ln() if o else Decimal(0)

    with localcontext(prec=60) as context:
        context.traps[DivisionByZero] = context.traps[InvalidOperation] = False
        names = symbols(a, x, y, n, Decimal) | {
            "T": information,
            "P": lambda low, high: chance(int(low), int(high)),
            "h": lambda k: -sum(p * p.ln() for p in (k / n, 1 - k / n) if p) + Decimal(0),
            "sqrt": Decimal.sqrt,
            "ln": lambda value: Decimal(value).ln(),
            "log2": lambda value: value.ln() / Decimal(2).ln(),
            "log10": Decimal.log10,
            "erfc": math.erfc,
        }
        if "I" in formula:
            names["I"] = eval("T(a, x, y) + T(b, x, v) + T(c, u, y) + T(d, u, v)", names)
        if "Q" in formula:
            names["Q"] = next(k for k in range(n + 1) if chance(0, k) >= Decimal("0.99"))
        value = float(eval(formula.replace("^", "**"), names))
    return None if math.isnan(value) else value


def test_the_published_values_hold(shared):
    with (shared / "spec/measures_expected.csv").open() as lines:
        rows = list(csv.DictReader(lines))
    assert {row["measure"] for row in rows} == set(FORMULAS)
    table = counts_table([[int(row[name]) for name in [*COUNTS[:3], "n"]] for row in rows])
    measured = bk.add_measures(table)
    for at, row in enumerate(rows):
        expected = None if row["value"] == "null" else float(row["value"])
        assert measured[row["measure"]][at] == close(expected), row


@pytest.mark.parametrize("name", FORMULAS)
def test_a_measure_is_its_formula_at_every_edge(name):
    found = counts_table(SMALL).select(bk.measure(name))[name].to_list()
    assert found == [close(by_the_formula(FORMULAS[name], *row)) for row in SMALL]


@pytest.mark.parametrize("total", [10**9, 4 * 10**9, 10**11])
@pytest.mark.parametrize("dtype", [pl.Int64, pl.UInt64])
def test_billions_of_baskets_overflow_nothing(total, dtype):
    draw, rows = random.Random(total), [(total - 3, total - 2, total - 1, total), (1, 2, 3, total)]
    for _ in range(6):
        x, y = draw.randrange(total), draw.randrange(total)
        rows += [(x * y // total + 1, x, y, total), (min(x, y) - 1, x, y, total)]
    measured = bk.add_measures(counts_table(rows).cast(dtype))
    for name, formula in FORMULAS.items():
        # Sums over billions of terms have a test of their own, and G is a tiny I times billions.
        if "P" not in formula and "Q" not in formula:
            slack = 1e-9 if name == "g_statistic" else 1e-12
            expected = [by_the_formula(formula, *row) for row in rows]
            assert measured[name].to_list() == pytest.approx(expected, rel=1e-9, abs=slack), name


def test_a_rational_value_is_the_nearest_float_so_thresholds_are_inclusive():
    rows = [(a, x, y, 49) for a in range(1, 8) for x in (7, 10, 21) for y in (10, 14, 35)]
    table = counts_table(rows).with_columns(total=pl.lit(49))
    for name, formula in FORMULAS.items():
        if not set(formula) & set("IPQT") and not any(f in formula for f in ("sqrt", "ln", "log")):
            for (a, x, y, n), found in zip(rows, table.select(bk.measure(name))[name], strict=True):
                names = symbols(a, x, y, n, Fraction)
                if names["b"] and names["c"]:
                    exact = eval(formula.replace("^", "**"), names)
                    assert found == float(exact), name


def test_the_listed_properties_are_true():
    rows = [(6, 20, 30, 100), (12, 20, 30, 45), (12, 20, 30, 1000)]
    measured = bk.add_measures(counts_table(rows))
    for it in LISTED.filter(applies_to="rules", needs_data=False).iter_rows(named=True):
        independent, related, padded = measured[it["name"]]
        assert it["independence"] is None or independent == close(it["independence"])
        assert it["null_invariant"] == (related == padded), it["name"]


def test_a_rule_that_always_holds_has_infinite_conviction(recwarn):
    rules = bk.add_measures(bk.association_rules(EIGHT, min_count=2), "conviction")
    conviction = dict(zip(named(rules), rules["conviction"], strict=True))
    assert (conviction["c>a"], conviction["a>b"]) == (math.inf, 15 / 8)
    assert not recwarn


def test_expressions_work_in_filters_groups_and_lazy_queries():
    rules = bk.association_rules(EIGHT, min_count=2)
    least = bk.add_measures(rules, ["fisher_p"]).group_by("consequent").agg(pl.min("fisher_p"))
    lazy = rules.lazy().group_by("consequent").agg(bk.measure("fisher_p").min()).collect()
    assert sorted(lazy.rows()) == sorted(least.rows())
    assert sorted(named(rules.filter(bk.measure("loevinger") >= 1))) == ["bc>a", "c>a"]


def test_columns_come_in_the_order_and_under_the_names_asked():
    rules = bk.association_rules(EIGHT, min_count=2)
    names = ["lift_increase", "accuracy", "lift", "phi", "phi"]
    measured = bk.add_measures(rules, names, data=EIGHT)
    assert measured.columns == [*rules.columns, "lift_increase", "accuracy", "phi"]
    assert measured.select(rules.columns).equals(rules)
    assert bk.add_measures(rules, []).equals(rules)
    assert set(bk.add_measures(rules).columns) == {*rules.columns, *FORMULAS}
    full = bk.add_measures(rules, data=EIGHT)
    from_data = {"improvement", "confidence_boost", "expected_count", "adjusted_lift"}
    assert set(full.columns) == {*rules.columns, *FORMULAS, *from_data}
    assert bk.add_measures(rules.clear(), data=EIGHT).schema == full.schema


def test_rules_without_counts_are_counted_in_the_data():
    measured = bk.add_measures(rule_table([("a", "b"), ("z", "b")]), "confidence", data=EIGHT)
    assert measured["confidence"].to_list() == [0.8, None]


def test_negated_rules_get_the_measures_of_their_counts_only():
    rules = bk.association_rules(EIGHT, min_count=2).with_columns(consequent_negated=True)
    assert "improvement" not in bk.add_measures(rules, data=EIGHT).columns
    with pytest.raises(bk.InputError, match="row 0 has a negated side"):
        bk.add_measures(rules, ["improvement"], data=EIGHT)


@pytest.mark.parametrize(
    ("change", "names", "message"),
    [
        (lambda it: it, "convicton", "Did you mean 'conviction'"),
        (lambda it: it, "improvement", "data=baskets"),
        (lambda it: it.drop("total"), "phi", "needs the column total"),
        (lambda it: it.with_columns(count=9), "phi", "Row 0 has counts that no baskets"),
        (lambda it: it.with_columns(count=0.5), "phi", "whole numbers"),
        (lambda it: it.with_columns(pl.col("count").shift()), "phi", "Row 0 has no count"),
        (lambda it: it.rows(), "phi", "not list"),
        (lambda it: it.select(items="antecedent"), "bond", "data=baskets"),
        (lambda it: it.select(items="antecedent"), "phi", "No measure of itemsets"),
    ],
)
def test_bad_input_is_explained(change, names, message):
    with pytest.raises(ValueError, match=message):
        bk.add_measures(change(bk.association_rules(EIGHT, min_count=2)), names)


@settings(max_examples=30)
@given(baskets)
def test_itemset_measures_match_the_definition(rows):
    def over(top, bottom):
        return top / bottom if bottom else None

    sets, n = subsets("abcde", 1), len(rows)
    measured = bk.add_measures(pl.DataFrame({"items": sets}), data=rows)
    for items, found in zip(sets, measured.drop("items").iter_rows(named=True), strict=True):
        z, own, k = count(rows, items), [count(rows, [item]) for item in items], len(items)
        expected = math.prod(Fraction(it, n) for it in own)
        rational = {
            "support": z / n,
            "all_confidence": over(z, max(own)),
            "bond": over(z, sum(bool({*row} & {*items}) for row in rows)),
            "cross_support_ratio": over(min(own), max(own)),
            "kulczynski": sum(Fraction(z, it) for it in own) / k if all(own) else None,
            "max_confidence": over(z, min(own)),
            "lift": over(Fraction(z, n), expected),
            "leverage": Fraction(z, n) - expected,
        }
        assert found.pop("cosine") == close(over(z, math.prod(own) ** (1 / k)))
        assert found == {name: None if it is None else float(it) for name, it in rational.items()}


def test_long_itemsets_overflow_nothing():
    rows = [range(400)] * 90 + [[]] * 10
    measured = bk.add_measures(bk.maximal_itemsets(rows, min_count=2), data=rows).row(0, named=True)
    assert (measured["cosine"], measured["bond"], measured["kulczynski"]) == (1, 1, close(1))
    assert (measured["lift"], measured["leverage"]) == (close(0.9**-399), close(0.9))


def test_itemsets_without_data_or_with_negated_items_are_not_measured():
    itemsets = bk.frequent_itemsets(EIGHT, min_count=2)
    with pytest.warns(bk.BasketryWarning, match="data=baskets"):
        assert bk.add_measures(itemsets).equals(itemsets)
    with pytest.raises(bk.InputError, match="negated"):
        bk.add_measures(itemsets.with_columns(negated=["d"]), data=EIGHT)


def test_the_tables_in_the_docs_are_the_definitions():
    page = (Path(__file__).parents[2] / "docs/measure-list.md").read_text()
    listed = [line for line in page.splitlines() if line.startswith("| `")]
    assert listed == [
        f"| {', '.join(f'`{name}`' for name in (it['name'], *it['aliases']))} | `{it['formula']}` "
        f"| `{it['range']}` | {'' if it['independence'] is None else int(it['independence'])} "
        f"| {'yes' if it['null_invariant'] else ''} | {it['stronger']} |"
        for it in LISTED.iter_rows(named=True)
    ]


def test_one_thread_leaves_the_measures_to_the_caller(ticks_by_thread):
    rules = bk.association_rules([range(16)] * 2 + [[]], min_count=1)
    before, start = ticks_by_thread(), os.times().user

    bk.add_measures(rules, threads=1)

    others = sum(ticks - before.get(thread, 0) for thread, ticks in ticks_by_thread().items())
    assert others < (os.times().user - start) * os.sysconf("SC_CLK_TCK") / 2
