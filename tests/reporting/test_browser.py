"""How the report behaves in a browser."""

import shutil

import basketry as bk
import polars as pl
import pytest

playwright = pytest.importorskip("playwright.sync_api")

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
HOSTILE = [
    "<script>document.title='run'</script>",
    "</td></svg><img src=x onerror=\"document.title='run'\">",
    'a "b" &amp; c',
    "constructor",
]
HOSTILE_ROWS = [HOSTILE[:2]] * 90 + [HOSTILE[2:]] * 90 + [HOSTILE[1:3]] * 5


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens a file offline. The page must ask for nothing else, and cause no error."""
    context, problems = browser.new_context(offline=True), []

    def visit(path):
        page = context.new_page()
        page.on("request", lambda sent: sent.url == path.as_uri() or problems.append(sent.url))
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.message))
        page.goto(path.as_uri())
        return page

    yield visit
    context.close()
    assert not problems


def texts(page, selector):
    return page.locator(f"{selector}:visible").all_inner_texts()


def test_tables_sort_and_search(visit, shop_report):
    def counts():
        return [int(text.replace(",", "")) for text in texts(page, "#rules td:nth-child(2)")]

    page = visit(shop_report)
    assert len(counts()) == 10
    page.click("#rules .more button")
    every_rule, unsorted = texts(page, "#rules td:first-child"), counts()
    assert len(unsorted) > 20

    page.click("#rules th:nth-child(2)")
    assert counts() == sorted(unsorted, reverse=True)
    page.click("#rules th:nth-child(2)")
    assert counts() == sorted(unsorted)

    page.fill("#rules input", "COLA")
    found = texts(page, "#rules td:first-child")
    assert found
    assert sorted(found) == sorted(rule for rule in every_rule if "cola" in rule)
    assert any("rule: " in text for text in page.locator("svg title").all_text_contents())


def test_labels_stay_text(visit, tmp_path):
    title = "</title><i>shop"
    orders = pl.DataFrame({"sku": HOSTILE_ROWS}).with_row_index("id").explode("sku")
    orders = orders.with_columns(aisle="sku", price=1.5)
    baskets = bk.Baskets(orders, basket="id", item="sku", category="aisle", price="price")

    page = visit(bk.report(baskets, tmp_path / "labels.html", title=title))

    assert page.title() == title
    for shown in ("#items td:nth-child(1)", "#items td:nth-child(2)", "#complements .item"):
        assert sorted(texts(page, shown)) == sorted(HOSTILE)
    assert page.locator("script, img, i").count() == 1
    ids = page.locator("[id]").evaluate_all("elements => elements.map(element => element.id)")
    assert len(ids) == len(set(ids))


def test_the_online_retail_report_loads_nothing_and_fits_a_phone(visit, retail_report):
    page = visit(retail_report)
    page.set_viewport_size({"width": 360, "height": 700})

    assert page.locator("figure").count() == 5
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    edges = page.locator("td:visible").evaluate_all(
        "cells => cells.map(cell => cell.getBoundingClientRect().right)"
    )
    assert 300 < max(edges) <= 360
    assert len(texts(page, "#complements tbody tr")) == 10
