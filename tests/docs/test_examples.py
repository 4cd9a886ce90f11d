"""Runs the Python examples of the README and the docs, each page in one namespace."""

import doctest
import re
from pathlib import Path

import pytest

from tests.conftest import SHARED

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"^```(python|pycon)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda it: it.name)
def test_examples_run_and_print_what_they_show(page, tmp_path, monkeypatch):
    # Examples name the public retail files as if they were in the working directory.
    for name in ("online_retail.parquet", "groceries.csv", "groceries_taxonomy.csv"):
        if any(f'"{name}"' in code for _, code in examples(page)):
            if not (SHARED / "data/retail" / name).exists():
                pytest.skip(f"{name} is not beside the checkout")
            (tmp_path / name).symlink_to(SHARED / "data/retail" / name)
    monkeypatch.chdir(tmp_path)
    names = {}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        else:
            session = doctest.DocTestParser().get_doctest(code, names, page.name, page.name, 0)
            assert runner.run(session, clear_globs=False).failed == 0
            names = session.globs
