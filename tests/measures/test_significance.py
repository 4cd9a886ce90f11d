"""Tests of rules, their corrections and their intervals, against SciPy and statsmodels."""

import math
import random

import basketry as bk
import numpy as np
import polars as pl
import pytest
from basketry.measures.contingency import Cells
from scipy import stats
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from tests.measures.judging import COUNTS, EIGHT, SIDES, counts_table, rule_table, two_by_two

METHODS = {
    "bonferroni": "bonferroni",
    "holm": "holm",
    "benjamini_hochberg": "fdr_bh",
    "benjamini_yekutieli": "fdr_by",
}


def random_counts(total, rows=150):
    """Counts within a few deviations of independence."""
    draw, found = random.Random(total), []
    for _ in range(rows):
        x, y = (round(total * draw.random() ** draw.choice([1, 4])) for _ in "xy")
        a = round(x * y / total + draw.gauss(0, 3) * math.sqrt(x * y / total) / 2)
        found.append((min(max(a, 0, x + y - total), x, y), x, y, total))
    return found


def cells(a, x, y, n):
    return [[a, x - a], [y - a, n - x - y + a]]


@pytest.fixture(scope="module")
def shop():
    draw = random.Random(1)
    rows = [[item for item in "abcdef" if draw.random() < 0.4] for _ in range(300)]
    return [sorted({*row, "b"}) if "a" in row and draw.random() < 0.5 else row for row in rows]


def tea_and_coffee(*four):
    rows = two_by_two(*four)
    return rule_table([(["tea"], ["coffee"])]), rows


@pytest.mark.parametrize("total", [7, 100, 5_000, 300_000])
def test_hypergeometric_measures_agree_with_scipy(total):
    table = bk.add_measures(counts_table(random_counts(total)))
    a, x, y, n = (table[name].to_numpy() for name in COUNTS)
    chance = stats.hypergeom(n, y, x)
    assert table["fisher_p"].to_numpy() == pytest.approx(chance.sf(a - 1), rel=1e-8, abs=0)
    assert table["fisher_less_p"].to_numpy() == pytest.approx(chance.cdf(a), rel=1e-8, abs=0)
    assert table["hyper_confidence"].to_numpy() == pytest.approx(chance.cdf(a - 1), rel=1e-8, abs=0)
    q = table.select(Cells().percentile_99()).to_series().to_numpy()
    assert (chance.cdf(q) >= 0.99 - 1e-12).all()
    assert (chance.cdf(q - 1) < 0.99).all()


@pytest.mark.parametrize("total", [6, 20, 100, 5_000])
def test_the_two_sided_test_agrees_with_scipy(total):
    rows = random_counts(total, 60) + [(k, total // 2, total // 2, total) for k in range(4)]
    found = counts_table(rows).select(Cells().log_tail("two-sided").exp()).to_series()
    expected = [stats.fisher_exact(cells(*row)).pvalue for row in rows]
    assert found.to_list() == pytest.approx(expected, rel=1e-8, abs=1e-300)


@pytest.mark.parametrize("row", [(3, 2000, 10**5, 10**9), (900, 1000, 3 * 10**8, 10**9)])
def test_fisher_keeps_its_digits_among_a_billion_baskets(row):
    a, x, y, n = row
    ways = sum(math.comb(y, k) * math.comb(n - y, x - k) for k in range(a, min(x, a + 60)))
    expected = math.log(ways) - math.log(math.comb(n, x))
    assert counts_table([row]).select(bk.measure("log_fisher_p")).item() == pytest.approx(
        expected, abs=1e-10
    )


def test_the_tails_of_a_huge_symmetric_table_add_up_to_one():
    table = bk.add_measures(counts_table([(25 * 10**7 + 1, 5 * 10**8, 5 * 10**8, 10**9)]))
    mirror = counts_table([(25 * 10**7, 5 * 10**8, 5 * 10**8, 10**9)])
    mode = 1 / math.sqrt(2 * math.pi * 10**9 / 16)
    gap = mirror.select(bk.measure("fisher_p")).item() - table["fisher_p"].item()
    assert gap == pytest.approx(mode, rel=1e-6)


@pytest.mark.parametrize("test", ["fisher", "chi_squared"])
def test_the_logarithm_stays_finite_where_p_underflows(test):
    tested = bk.significance(*tea_and_coffee(4000, 0, 0, 4000), test=test).row(0, named=True)
    fisher, normal = -math.log(math.comb(8000, 4000)), stats.norm.logsf(math.sqrt(8000))
    assert (tested["p_value"], tested["significant"]) == (0, True)
    assert tested["log_p_value"] == pytest.approx(fisher if test == "fisher" else normal, rel=1e-12)


@pytest.mark.parametrize("alternative", ["greater", "less"])
def test_both_tests_agree_with_scipy(shop, alternative):
    rules = bk.association_rules(shop, min_count=1, max_size=2)
    tables = [cells(*row) for row in rules.select(COUNTS).rows()]
    options = {"alternative": alternative, "correction": "none"}
    fisher = [stats.fisher_exact(it, alternative=alternative).pvalue for it in tables]
    assert bk.significance(rules, shop, **options)["p_adjusted"].to_list() == pytest.approx(fisher)
    halves = [stats.chi2_contingency(it, correction=False).pvalue / 2 for it in tables]
    signs = (rules["lift"] > 1) == (alternative == "greater")
    expected = [half if sign else 1 - half for half, sign in zip(halves, signs, strict=True)]
    found = bk.significance(rules, shop, test="chi_squared", **options)
    assert found["p_value"].to_list() == pytest.approx(expected)


def test_chi_squared_is_one_at_an_edge():
    assert bk.significance(*tea_and_coffee(3, 0, 4, 0), test="chi_squared")["p_value"].item() == 1


def possible_rules(items, size, widest):
    sides = range(1, min(widest or size, size - 1) + 1)
    return math.comb(items, size) * sum(math.comb(size, side) for side in sides)


@pytest.mark.parametrize("correction", METHODS)
@pytest.mark.parametrize(("longest", "widest"), [(3, 1), (5, 2), (6, 3), (9, None)])
def test_corrections_agree_with_statsmodels_on_the_whole_search(shop, correction, longest, widest):
    limits = {"max_size": longest, "max_consequent_size": widest}
    rules = bk.association_rules(shop, min_count=6, min_lift=1, **limits)
    tested = bk.significance(rules, shop, correction=correction, **limits)
    tests = sum(possible_rules(6, size, widest) for size in range(2, longest + 1))
    padded = np.pad(tested["p_value"].to_numpy(), (0, tests - len(rules)), constant_values=1)
    significant, adjusted, *_ = multipletests(padded, method=METHODS[correction])
    assert tested["p_adjusted"].to_numpy() == pytest.approx(adjusted[: len(rules)], rel=1e-9)
    assert tested["significant"].to_list() == significant[: len(rules)].tolist()
    assert 0 < tested["significant"].sum() < len(rules)


@pytest.mark.parametrize("correction", [*METHODS, "layered"])
def test_n_tests_replaces_the_search_space(shop, correction):
    rules = bk.association_rules(shop, min_count=20)
    tested = bk.significance(rules, shop, correction=correction, n_tests=len(rules))
    expected = multipletests(tested["p_value"], method=METHODS.get(correction, "bonferroni"))[1]
    assert tested["p_adjusted"].to_numpy() == pytest.approx(expected, rel=1e-9)


def test_layered_corrects_each_size_by_its_own_number(shop):
    rules = bk.association_rules(shop, min_count=10, max_size=4)
    tested = bk.significance(rules, shop, max_size=4, max_consequent_size=1)
    expected = [
        min(1, 3 * possible_rules(6, len(x + y), 1) * p)
        for x, y, p in tested.select(*SIDES, "p_value").rows()
    ]
    assert tested["p_adjusted"].to_list() == pytest.approx(expected, rel=1e-9)


def test_the_worked_example_of_corrections():
    from basketry.measures.corrections import adjust

    log_p = pl.Series([0.0001, 0.0008, 0.001]).log()
    found = [adjust(log_p, name, math.log(50)).exp().round(5).to_list() for name in METHODS]
    assert found == [
        [0.005, 0.04, 0.05],
        [0.005, 0.0392, 0.048],
        [0.005, 0.01667, 0.01667],
        [0.0225, 0.07499, 0.07499],
    ]


@pytest.mark.parametrize("correction", METHODS)
def test_a_search_space_past_any_float_still_corrects(correction):
    rules, rows = tea_and_coffee(800, 0, 0, 799)
    tested = bk.significance(rules, [*rows, map(str, range(700))], correction=correction)
    tests = 3**702 - 2**703 + 1 - sum(possible_rules(702, size, None) for size in (701, 702))
    harmonic = math.log(tests) + np.euler_gamma if correction == "benjamini_yekutieli" else 1
    expected = tested["log_p_value"].item() + math.log(tests) + math.log(harmonic)
    assert math.log(tested["p_adjusted"].item()) == pytest.approx(expected, abs=1e-8)


def test_groceries(groceries):
    rules = bk.association_rules(groceries, min_support=0.001, min_confidence=0.5)
    single = {"max_consequent_size": 1}
    options = [
        single | {"correction": "none"},
        single,
        {},
        single | {"correction": "bonferroni"},
        {"n_tests": len(rules)},
    ]
    passed = [bk.significance(rules, groceries, **it)["significant"].sum() for it in options]
    assert passed == [5668, 253, 224, 0, 2481]


def test_held_out_data_of_the_same_size_is_counted_anew():
    mined, held_out = two_by_two(20, 0, 0, 20), two_by_two(10, 10, 10, 10)
    rules = bk.association_rules(mined)
    tested = bk.significance(rules, held_out, n_tests=2)
    expected = stats.fisher_exact([[10, 10], [10, 10]], alternative="greater").pvalue
    assert tested["p_value"].to_list() == pytest.approx([expected] * 2)
    with pytest.warns(bk.BasketryWarning, match="pass n_tests=2"):
        assert bk.significance(rules, held_out)["significant"].all()
    with pytest.raises(bk.InputError, match="none of the rules' items"):
        bk.significance(rules, EIGHT, n_tests=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_size": 2}, "longer than max_size=2"),
        ({"max_consequent_size": 1}, "longer than max_consequent_size=1"),
        ({"n_tests": 3}, "below the number of rules"),
        ({"alpha": 5}, "alpha must be from 0 to 1"),
        ({"correction": "bh"}, "'benjamini_hochberg'"),
        ({"alternative": "two-sided"}, "'greater', 'less'"),
    ],
)
def test_bad_options_are_refused(options, message):
    rules = bk.association_rules(EIGHT, min_count=2, max_consequent_size=None)
    with pytest.raises(ValueError, match=message):
        bk.significance(rules, EIGHT, **options)


def test_a_rule_longer_than_any_basket_is_refused():
    with pytest.raises(bk.InputError, match="cannot be mined from this data"):
        bk.significance(rule_table([("abc", "d")]), EIGHT)


def limits(rules, rows, name, **options):
    found = bk.confidence_interval(rules, rows, name, **options)
    return found.select(f"{name}_low", f"{name}_high").row(0)


def test_the_worked_example_of_intervals():
    rules, rows = tea_and_coffee(150, 50, 650, 150)
    assert limits(rules, rows, "confidence") == pytest.approx((0.6857, 0.8049), abs=5e-5)
    assert limits(rules, rows, "lift") == pytest.approx((0.8737, 1.0059), abs=5e-5)
    assert limits(rules, rows, "odds_ratio") == pytest.approx((0.4801, 0.9983), abs=5e-5)


@pytest.mark.parametrize("four", [(15, 5, 30, 50), (7, 0, 3, 20), (0, 4, 4, 9)])
def test_intervals_agree_with_statsmodels(four):
    (a, b, c, d), (rules, rows) = four, tea_and_coffee(*four)
    shares = {
        "confidence": (a, a + b),
        "antecedent_support": (a + b, len(rows)),
        "recall": (a, a + c),
    }
    for name, share in shares.items():
        expected = proportion_confint(*share, alpha=0.1, method="wilson")
        assert limits(rules, rows, name, level=0.9) == pytest.approx(expected)
    table = Table2x2(np.array([[a, b], [c, d]]) + 0.5 * (0 in four))
    assert limits(rules, rows, "odds_ratio") == pytest.approx(table.oddsratio_confint())
    assert limits(rules, rows, "relative_risk") == pytest.approx(table.riskratio_confint())


def test_resampled_intervals_are_seeded_and_near_the_normal_ones():
    rules, rows = tea_and_coffee(300, 100, 200, 400)
    found, reach = limits(rules, rows, "accuracy"), 1.96 * math.sqrt(0.7 * 0.3 / 1000)
    assert found == pytest.approx((0.7 - reach, 0.7 + reach), abs=0.003)
    assert limits(rules, rows, "phi") == limits(rules, rows, "phi")
    assert limits(rules, rows, "phi") != limits(rules, rows, "phi", random_state=1)
    low, high = limits(*tea_and_coffee(30, 1, 20, 40), "conviction")
    assert 1 < low < high == math.inf


def test_resampled_intervals_stay_with_their_rows(shop):
    rules = bk.add_measures(bk.association_rules(shop, min_count=8), "leverage")
    found = bk.confidence_interval(rules, shop, "leverage")
    assert rules.select(COUNTS).n_unique() > 100
    middle = (found["leverage_low"] + found["leverage_high"]) / 2
    assert (middle - found["leverage"]).abs().max() < 0.004
    assert bk.confidence_interval(rules.reverse(), shop, "leverage").reverse().equals(found)
