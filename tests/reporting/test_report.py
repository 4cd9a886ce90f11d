"""The report: what it says, and how it behaves in a browser."""

import html
import json
import re
import shutil
import subprocess
import sys

import basketry as bk
import polars as pl
import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
HOSTILE = [
    "<script>document.title='run'</script>",
    "</td></svg><img src=x onerror=\"document.title='run'\">",
    'a "b" &amp; c',
    "constructor",
]
HOSTILE_ROWS = [HOSTILE[:2]] * 30 + [HOSTILE[2:]] * 30 + [HOSTILE[1:3]] * 5


def words(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def section(path, name):
    found = re.search(f'<section id="{name}">(.*?)</section>', path.read_text("utf-8"), re.DOTALL)
    return words(re.sub("<figure.*?</figure>", "", found[1], flags=re.DOTALL).replace("</td>", "|"))


class Browser:
    """Headless Chromium with no network, driven over the DevTools protocol on a pair of pipes."""

    def __init__(self, profile):
        # Chromium reads commands from descriptor 3 and answers on 4.
        command = [
            *("sh", "-c", 'exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null', CHROMIUM),
            *("--headless", "--remote-debugging-pipe", f"--user-data-dir={profile}"),
            # Its sandbox does not start as root, nor in most containers.
            *("--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run"),
            *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
            *("--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "about:blank"),
        ]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.unread, self.events, self.session = b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            chunk = self.process.stdout.read1()
            assert chunk, "Chromium ended"
            self.unread += chunk
        message, _, self.unread = self.unread.partition(b"\0")
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        message = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (answer := self.receive()):
            pass
        return answer["result"]

    def seen(self, *methods):
        return [it["params"] for it in self.events if it.get("method") in methods]

    def open(self, path):
        """Load a file, and check that it asks for nothing else and causes no error."""
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()
        requests = [it["request"]["url"] for it in self.seen("Network.requestWillBeSent")]
        assert [url for url in requests if url != "data:,"] == [path.as_uri()]
        assert not self.seen("Runtime.exceptionThrown", "Log.entryAdded")

    def run(self, script):
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True)
        assert "exceptionDetails" not in answer
        return answer["result"].get("value")

    def texts(self, selector):
        visible = f"[...document.querySelectorAll('{selector}')].filter(it => it.checkVisibility())"
        return self.run(f"{visible}.map(it => it.textContent)")

    def click(self, selector):
        self.run(f"document.querySelector('{selector}').click()")

    def close(self):
        # It ends when its commands do.
        self.process.communicate(timeout=30)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed")
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture(scope="module")
def shop_report(tmp_path_factory):
    return bk.report(bk.sample(), tmp_path_factory.mktemp("shop") / "shop.html")


def test_the_planted_patterns_are_reported(shop_report):
    assert "nori, sushi rice and wasabi|3|" in section(shop_report, "bundles")
    assert "nori and wasabi" not in section(shop_report, "bundles")
    assert re.search(r"cola and diet cola\|[^|]*crisps", section(shop_report, "substitutes"))
    assert shop_report.read_text("utf-8").count("<svg") == 6


def test_a_rule_is_told_in_words_with_its_counts(tmp_path):
    rows = [["jam", "tea"]] * 3 + [["jam"]] + [["tea"]] * 2 + [["egg"]] * 4

    path = bk.report(rows, tmp_path / "ten.html")

    assert (
        "Of the baskets with jam, 75% also have tea, against 50% overall. may be chance"
        "|3|1|75%|1.5\N{MULTIPLICATION SIGN}|"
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


def test_tables_sort_and_search_in_a_browser(browser, shop_report):
    def counts():
        cells = browser.texts("#rules td:nth-child(2)")
        return [int(text.replace(",", "")) for text in cells]

    browser.open(shop_report)
    assert len(counts()) == 10
    browser.click("#rules .more button")
    every_rule, unsorted = browser.texts("#rules td:first-child"), counts()
    assert len(unsorted) > 100

    browser.click("#rules th:nth-child(2)")
    assert counts() == sorted(unsorted, reverse=True)
    browser.click("#rules th:nth-child(2)")
    assert counts() == sorted(unsorted)

    browser.run("document.querySelector('#rules input').focus()")
    browser.call("Input.insertText", text="COLA")
    found = browser.texts("#rules td:first-child")
    assert found
    assert sorted(found) == sorted(rule for rule in every_rule if "cola" in rule)
    assert any(
        "rule: " in text
        for text in browser.run(
            "[...document.querySelectorAll('svg title')].map(it => it.textContent)"
        )
    )


def test_labels_stay_text_in_a_browser(browser, tmp_path):
    title = "</title><i>shop"

    browser.open(bk.report(HOSTILE_ROWS, tmp_path / "labels.html", title=title))

    assert browser.run("document.title") == title
    assert sorted(browser.texts("#items td:first-child")) == sorted(HOSTILE)
    assert browser.run("document.querySelectorAll('script, img, i').length") == 1
    ids = browser.run("[...document.querySelectorAll('[id]')].map(it => it.id)")
    assert len(ids) == len(set(ids))


@pytest.fixture(scope="module")
def retail_report(shared, tmp_path_factory):
    path = shared / "data/retail/online_retail.parquet"
    with pytest.warns(bk.BasketryWarning, match="letter case"):
        baskets = bk.read(path, basket="InvoiceNo", item="Description", quantity="Quantity")
    return bk.report(baskets, tmp_path_factory.mktemp("retail") / "retail.html")


def test_the_online_retail_report_is_small(retail_report):
    assert retail_report.stat().st_size < 3_000_000
    assert "REGENCY TEACUP" in section(retail_report, "bundles")


def test_the_online_retail_report_loads_nothing(browser, retail_report):
    browser.open(retail_report)
    assert len(browser.texts("figure")) >= 5
