"""The report: what it says, and how it behaves in a browser."""

import html
import re
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import basketry as bk
import polars as pl
import pytest


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def section(path, name):
    found = re.search(f'<section id="{name}">(.*?)</section>', path.read_text("utf-8"), re.DOTALL)
    return words(re.sub(r"</td>\s*", "|", found[1]))


def test_the_planted_patterns_are_reported(shop_report):
    assert "nori, sushi rice and wasabi|3|" in section(shop_report, "bundles")
    assert "nori and wasabi" not in section(shop_report, "bundles")
    assert re.search(r"cola and diet cola\|[^|]*crisps", section(shop_report, "substitutes"))
    assert shop_report.read_text("utf-8").count("<svg") == 5


def test_a_rule_is_told_in_words_with_its_counts(tmp_path):
    rows = [["jam", "tea"]] * 3 + [["jam"]] + [["tea"]] * 2 + [["egg"]] * 4

    path = bk.report(rows, tmp_path / "ten.html")

    assert (
        "Of the baskets with jam, 75% also have tea, against 50% overall. may be chance"
        "|3|75%|1.5\N{MULTIPLICATION SIGN}|"
    ) in section(path, "rules")
    assert "With only 10 baskets" in path.read_text("utf-8")
    assert "so few baskets" in section(path, "substitutes")


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([], "No basket holds two items"),
        ([[], ["a"], ["b"]], "No basket holds two items"),
        ([[1, 2, 3]] * 5, "chance"),
        ([range(3000)], "chance"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_an_empty_section_says_why(rows, reason, tmp_path):
    path = bk.report(rows, tmp_path / "empty.html")

    for name in ("rules", "bundles", "substitutes"):
        assert reason in section(path, name)


def test_what_was_dropped_is_shown(tmp_path):
    orders = pl.DataFrame({"id": [1, 1, 2, 2], "sku": list("abab"), "n": [1, 1, -1, 0]})
    baskets = bk.Baskets(orders, basket="id", item="sku", quantity="n")
    [(reason, rows)] = baskets.dropped.rows()

    assert f"{reason}{rows}" in section(bk.report(baskets, tmp_path / "r.html"), "data")


@pytest.mark.skipif(sys.platform != "linux", reason="limits addresses as Linux does")
def test_a_plain_install_under_a_memory_limit_writes_the_same_page(shop_report, tmp_path):
    script = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (6 << 30, 6 << 30))
sys.modules["altair"] = sys.modules["vl_convert"] = None
import basketry as bk
bk.report(bk.sample(), sys.argv[1], threads=1)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "plain.html"], check=True)

    assert (tmp_path / "plain.html").read_bytes() == shop_report.read_bytes()


def test_the_command_needs_no_options_and_keeps_its_input(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "tea,jam\ntea,jam,egg\negg\ntea,jam\nfigs\n"
    (tmp_path / "till.csv").write_text(text)

    assert cli("report", "till.csv")[:2] == (0, "till-report.html\n")

    assert "jam and tea" in section(tmp_path / "till-report.html", "bundles")
    assert "<title>Mine</title>" in cli("report", "till.csv", "-o", "-", "--title", "Mine")[1]
    for output in ("till.csv", "no/such/folder.html"):
        status, _, error = cli("report", "till.csv", "-o", output)
        assert (status, output in error) == (2, True)
    assert (tmp_path / "till.csv").read_text() == text


def test_a_rule_is_doubted_exactly_where_significance_doubts_it(tmp_path):
    for both in range(8, 14):
        rows = [["jam", "tea"]] * both + [["jam"], ["tea"]] * 5 + [["egg"]] * 20
        tested = bk.significance(
            bk.association_rules(rows), rows, max_size=4, max_consequent_size=1
        )

        said = section(bk.report(rows, tmp_path / "r.html"), "rules")

        assert ("may be chance" in said) != tested["significant"].all()


def test_four_threads_write_the_same_page_and_leave_warnings_on(tmp_path):
    # The map has no place for an item of every basket, of which `item_space` would warn.
    baskets = bk.Baskets([[*row, "bag"] for row in bk.sample(300).to_frame()["items"]])
    warnings.simplefilter("error")
    filters = list(warnings.filters)

    with ThreadPoolExecutor(4) as pool:
        paths = list(pool.map(lambda n: bk.report(baskets, tmp_path / f"{n}.html"), range(4)))

    assert len({path.read_bytes() for path in paths}) == 1
    assert warnings.filters == filters


def test_excluded_items_are_named_once_and_found_in_nothing(tmp_path):
    path = bk.report(bk.sample(2000), tmp_path / "r.html", excluding=["spaghetti"])

    assert path.read_text("utf-8").count("spaghetti") == 1
    assert "Excluded itemsspaghetti" in section(path, "data")
    with pytest.warns(bk.BasketryWarning, match="Did you mean 'tea'"):
        bk.report([["tea"]], path, excluding="tee")


def test_the_online_retail_report_is_small(retail_report):
    assert retail_report.stat().st_size < 3_000_000
    assert "REGENCY TEACUP" in section(retail_report, "bundles")
