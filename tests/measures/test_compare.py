"""Comparing two data sets, and judging rules on the command line."""

import io

import basketry as bk
import polars as pl
import pytest
from hypothesis import given, settings
from scipy.stats import fisher_exact

from tests.measures.judging import EIGHT, SIDES, baskets, count, named

MEASURES = ("count", "support", "confidence", "lift")
COLUMNS = [*SIDES, *(f"{it}_{end}" for it in MEASURES for end in ("first", "second")), "p_value"]


@pytest.mark.filterwarnings("ignore::basketry.EmptyResultWarning")
@settings(max_examples=25)
@given(baskets, baskets)
def test_rules_of_either_are_counted_in_both(first, second):
    options = {"min_count": 2, "min_confidence": 0.7, "max_size": 3}
    found = bk.compare(first, second, **options)
    mined = {rule for it in (first, second) for rule in named(bk.association_rules(it, **options))}
    assert (found.columns, sorted(named(found))) == (COLUMNS, sorted(mined))
    assert found["p_value"].is_sorted()
    for row in found.gather_every(4).iter_rows(named=True):
        x, y, table = row["antecedent"], row["consequent"], []
        for rows, end in ((first, "first"), (second, "second")):
            a, of, others, n = count(rows, x + y), count(rows, x), count(rows, y), len(rows)
            lift = a * n / (of * others) if of * others else None
            assert [row[f"{it}_{end}"] for it in MEASURES] == [
                a,
                a / n,
                a / of if of else None,
                lift,
            ]
            table.append([a, of - a])
        assert row["p_value"] == pytest.approx(fisher_exact(table).pvalue)


def test_p_values_that_underflow_keep_their_order():
    first = [["a", "b"]] * 2000 + [["c", "d"]] * 3000
    second = [["a"]] * 2000 + [["c"]] * 3000
    found = bk.compare(first, second, min_count=1, antecedent=iter("ac"))
    assert (named(found), found["p_value"].to_list()) == (["c>d", "a>b"], [0, 0])


def test_labels_must_be_of_one_kind():
    narrow = pl.Series([[1, 2]] * 2, dtype=pl.List(pl.UInt8))
    assert len(bk.compare(narrow, [[1, 300]] * 2, min_count=2)) == 4
    with pytest.raises(bk.InputError, match="one type"):
        bk.compare(narrow, EIGHT)


def test_an_empty_comparison_says_why():
    with pytest.warns(bk.EmptyResultWarning, match="Try min_count=4"):
        assert bk.compare(EIGHT, EIGHT, min_count=7).columns == COLUMNS


@pytest.fixture
def saved(tmp_path):
    def save(rows, name="shop.csv"):
        (tmp_path / name).write_text("".join(f"{','.join(row)}\n" for row in rows))
        return tmp_path / name

    return save


@pytest.fixture
def rules(cli, saved, tmp_path):
    """Runs `basketry rules` on ten copies of eight baskets, and gives what it saved."""

    def run(*flags):
        status, _, errors = cli("rules", saved(EIGHT * 10), *flags, "-o", tmp_path / "out.parquet")
        assert status == 0, errors
        return bk.read_results(tmp_path / "out.parquet")

    return run


def test_the_compare_command(cli, saved):
    files = saved(EIGHT * 10), saved(EIGHT[2:] * 10, "other.csv")
    status, output, _ = cli("compare", *files, "--min-count", 20, "-o", "-")
    expected = bk.compare(EIGHT * 10, EIGHT[2:] * 10, min_count=20)
    assert status == 0
    assert pl.read_csv(io.StringIO(output))["p_value"].equals(expected["p_value"])
    assert "confidence_second" in cli("compare", *files)[1]


def test_measures_and_sorting_by_flags(rules):
    found = rules("--min-count", 1, "--measures", "phi,kappa", "improvement", "--sort", "fisher_p")
    names = ["phi", "kappa", "improvement", "fisher_p"]
    expected = bk.add_measures(
        bk.association_rules(EIGHT * 10, min_count=1), names, data=EIGHT * 10
    )
    assert found.equals(expected.sort("fisher_p", maintain_order=True))
    assert set(bk.list_measures().filter(applies_to="rules")["name"]) < set(
        rules("--measures", "all").columns
    )


def test_significance_by_flags_allows_for_the_limits_of_the_search(rules):
    data = EIGHT * 10
    mined = bk.association_rules(data, min_count=1)
    tested = bk.significance(mined, data, max_consequent_size=1)
    assert rules("--min-count", 1, "--significance").equals(tested)
    assert rules("--min-count", 1, "--significant").equals(tested.filter("significant"))
    options = {"max_size": 4, "max_consequent_size": 1, "correction": "holm", "alpha": 0.001}
    expected = bk.significance(bk.association_rules(data), data, **options)
    assert rules("--correction", "holm", "--alpha", 0.001).equals(expected)


def test_pruning_by_flags(rules):
    options = ("--min-count", 20, "--min-confidence", 0.8)
    assert sorted(named(rules(*options, "--productive"))) == ["a>b", "b>a", "c>a"]
    assert named(rules(*options, "--min-improvement", 0.375)) == ["c>a"]
    assert rules(*options, "--min-max").equals(
        bk.min_max_rules(EIGHT * 10, min_count=20, min_confidence=0.8)
    )


def test_rules_with_categories_take_measures_and_pruning(rules, saved, cli):
    taxonomy = saved([["item", "kind"], ["c", "rare"], ["d", "rare"]], "kinds.csv")
    found = rules("--taxonomy", taxonomy, "--measures", "all")
    assert (
        found.filter(pl.col("antecedent") == ["kind=rare"], consequent=["a"])["sebag"].item() == 1.5
    )
    productive = rules("--taxonomy", taxonomy, "--productive", "--significance")
    assert productive["antecedent"].equals(found.filter(pl.col("improvement") > 0)["antecedent"])


def test_bad_flags_are_explained(cli, saved, capfd):
    status, _, errors = cli("rules", saved(EIGHT), "--min-max", "--min-count", 2, "--top", 3)
    assert (status, "--top does not apply to --min-max" in errors) == (2, True)
    with pytest.raises(SystemExit):
        cli("rules", saved(EIGHT), "--measures", "convicton")
    assert "Did you mean 'conviction'?" in capfd.readouterr().err
