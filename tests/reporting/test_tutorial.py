"""The tutorial's commands, and the demo."""

import re
import shlex
import shutil
import subprocess
import sys

import basketry as bk
import polars as pl
import pytest
from basketry import shop

from tests.docs.test_examples import ROOT


@pytest.mark.skipif(not shutil.which("sh"), reason="the commands are for a POSIX shell")
def test_the_commands_alone_clean_the_invoices(shared, tmp_path):
    (tmp_path / "online_retail.parquet").symlink_to(shared / "data/retail/online_retail.parquet")
    page = (ROOT / "docs/tutorial.md").read_text()
    [commands] = re.findall(r"^```sh\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    script = f'basketry() {{ {shlex.quote(sys.executable)} -m basketry "$@"; }}\n{commands}'

    printed = subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, text=True)

    pairs = bk.read_results(tmp_path / "complements.csv")
    for a, b, count, expected, *_ in pairs.head(3).rows():
        assert f"{a} + {b}: {count} baskets, {expected:.0f} by chance" in page
    assert pairs.filter(pl.col("item_a").str.contains("POSTAGE")).is_empty()
    assert "best_sellers" in printed
    assert "POSTAGE" not in (tmp_path / "retail.html").read_text("utf-8")


def test_the_demo_leads_with_complements_substitutes_and_recommendations(cli):
    status, printed, warned = cli("demo", "--baskets", 5000)

    complements, substitutes, offers, scores = printed.split("\n\n")[1:5]
    assert (status, warned) == (0, "")
    assert re.search(r"parmesan +\| spaghetti", complements)
    assert all(re.search(rf"{a} +\| {b}", substitutes) for a, b in shop.SUBSTITUTES)
    assert "tomato sauce" in offers
    assert "buy_again" in scores


@pytest.mark.parametrize("size", [0, 1, 30])
def test_the_demo_runs_on_few_baskets(cli, size):
    assert cli("demo", "--baskets", size)[0] == 0
