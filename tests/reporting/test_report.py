"""What the report says."""

import html
import re
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import basketry as bk
import polars as pl
import pytest
from basketry import shop

from tests.chance.shops import shuffled

NOTHING = "found nothing that goes together beyond chance"


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def section(path, name):
    found = re.search(f'<section id="{name}">(.*?)</section>', path.read_text("utf-8"), re.DOTALL)
    return words(re.sub(r"</td>\s*", "|", found[1]))


def cards(path):
    return re.findall("<h3>(.*?)</h3>", path.read_text("utf-8"))


def test_the_planted_patterns_are_reported_in_order(shop_report):
    page = shop_report.read_text("utf-8")
    order = ["complements", "substitutes", "bundles", "rules", "items", "charts", "data"]

    assert re.findall('<section id="(.*?)">', page) == order
    assert page.rindex("</table>") < page.index("<svg")
    assert "blinis and caviar|" in section(shop_report, "complements")
    for (first, second), (_, company) in shop.SUBSTITUTES.items():
        [told] = re.findall(rf"{first} and {second}\|(.*?)\|", section(shop_report, "substitutes"))
        assert sorted(told.split(" and ")) == list(company)
    assert "nori, sushi rice and wasabi|3|" in section(shop_report, "bundles")
    assert "burger buns, burgers and charcoal" not in section(shop_report, "bundles")
    assert len(cards(shop_report)) == 3
    assert NOTHING not in words(page)


def test_a_pair_and_a_rule_are_told_with_their_counts(tmp_path):
    rows = (
        [["gin", "tonic"]] * 30
        + [["tonic", "lime"]] * 2
        + [[a, b] for a in "abcd" for b in "wxyz"] * 3
    )
    # All 80 baskets have two items, so chance gives 80 * 2 * 30 * 32 / (160² - 3080), or 6.8.

    path = bk.report(rows, tmp_path / "bar.html")

    assert "gin and tonic|30|6.8|4.4\N{MULTIPLICATION SIGN}|" in section(path, "complements")
    rule = "Of the baskets with gin, 100% also have tonic, against 40% overall.|30|6.8|100%|"
    assert rule in section(path, "rules")
    assert cards(path) == ["The clearest complements"]


def test_money_period_and_customers_are_told_where_known(tmp_path):
    baskets = bk.sample(3000, customers=True, times=True, prices=True)
    pair = bk.complements(baskets).row(0, named=True)
    best = bk.high_utility_itemsets(baskets, min_count=10).row(0, named=True)
    customers, value = baskets.to_frame()["customer"].n_unique(), baskets.items["value"].sum()

    path = bk.report(baskets, tmp_path / "r.html")

    assert (
        f"3,000 baskets from 1 January 2025 to 31 December 2025, worth {value:,.0f} in all. "
        f"{customers} customers."
    ) in words(path.read_text("utf-8"))
    assert f"|{pair['customers']}|{pair['extra_value']:,.0f}|" in section(path, "complements")
    assert f"complements|{best['count']}|{best['utility']:,.0f}|" in section(path, "earnings")


def test_a_costly_fee_does_not_fill_the_earnings(tmp_path):
    orders = bk.sample(3000).to_frame().with_columns(pl.col("items").list.concat(pl.lit("postage")))
    orders = orders.explode("items").with_columns(value=1 + 99 * (pl.col("items") == "postage"))
    baskets = bk.Baskets(orders, basket="basket", item="items", value="value")

    said = section(bk.report(baskets, tmp_path / "r.html"), "earnings")

    assert said.count("postage") == 3
    [both] = baskets.count([["parmesan", "spaghetti", "tomato sauce"]])
    assert f"parmesan, spaghetti and tomato sauce complements|{both}|{3 * both}|" in said


def test_one_customers_habit_is_no_finding(tmp_path):
    rows = [["gin", "lime", "tonic"]] * 40 + [[a, b, "cup"] for a in "abcdef" for b in "uvwxyz"] * 3
    table = pl.DataFrame({"items": rows, "who": [0] * 40 + list(range(1, 109))})

    for customer, found in ((None, True), ("who", False)):
        baskets = bk.Baskets(table, layout="lists", item="items", customer=customer)
        path = bk.report(baskets, tmp_path / "r.html")

        for name in ("complements", "bundles", "rules"):
            assert ("tonic" in section(path, name)) == found


@pytest.mark.parametrize("data", ["sample", "groceries"])
def test_on_shuffled_baskets_the_report_says_that_it_found_nothing(data, request, tmp_path):
    baskets = bk.sample(5000) if data == "sample" else request.getfixturevalue(data)

    path = bk.report(shuffled(baskets), tmp_path / "shuffled.html")

    assert NOTHING in words(path.read_text("utf-8"))
    assert cards(path) == []
    for name in ("complements", "substitutes", "bundles", "rules"):
        assert "None found" in section(path, name)


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([], "No basket holds two items"),
        ([[], ["a"], ["b"]], "No basket holds two items"),
        ([[1, 2, 3]] * 5, "With only 5 baskets"),
        ([range(3000)], "With only 1 basket,"),
        ([[1, 2, 3]] * 500, "sizes of the baskets explain"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_report_of_nothing_says_why(rows, reason, tmp_path):
    page = words(bk.report(rows, tmp_path / "empty.html").read_text("utf-8"))

    assert NOTHING in page
    assert reason in page


def test_the_advice_on_giant_baskets_works(tmp_path):
    rows = [[1, 2], [2, 3]] * 100 + [list(range(60))] * 2

    said = section(bk.report(rows, tmp_path / "r.html"), "data")

    [size] = re.findall(r"max_basket_size=(\d+)", said)
    without = bk.Baskets(rows, max_basket_size=int(size))
    assert len(without) == 200
    assert "max_basket_size=" not in section(bk.report(without, tmp_path / "r.html"), "data")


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

    assert "tea|3|60%|" in section(tmp_path / "till-report.html", "items")
    assert "Excluded items" in cli("report", "till.csv", "-o", "-", "--excluding", "jam")[1]
    assert "<title>Mine</title>" in cli("report", "till.csv", "-o", "-", "--title", "Mine")[1]
    for output in ("till.csv", "no/such/folder.html"):
        status, _, error = cli("report", "till.csv", "-o", output)
        assert (status, output in error) == (2, True)
    assert (tmp_path / "till.csv").read_text() == text


def test_a_rule_is_shown_exactly_where_significance_passes_it(tmp_path):
    verdicts = set()
    for both in range(6, 13, 2):
        rows = (
            [["jam", "tea"]] * both
            + [[a, b] for a in "abcd" for b in "wxyz"] * 2
            + [["jam", "a"], ["tea", "w"]] * 2
        )
        rules = bk.association_rules(rows, min_count=5)
        tested = bk.significance(rules, rows, test="adjusted", max_size=4, max_consequent_size=1)

        said = section(bk.report(rows, tmp_path / "r.html"), "rules")

        assert ("jam" in said) == tested["significant"].all()
        verdicts.add("jam" in said)
    assert verdicts == {False, True}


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
    assert "ALARM CLOCK BAKELIKE" in section(retail_report, "complements")
