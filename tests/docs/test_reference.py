"""The reference lists the whole interface as it is."""

import runpy
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/reference.py"


def test_the_reference_matches_the_code():
    for extra in ("altair", "sklearn", "pyspark"):
        pytest.importorskip(extra)
    script = runpy.run_path(str(SCRIPT))

    page = script["PAGE"].read_text("utf-8")

    assert page == script["updated"](), "Run: python scripts/reference.py"
