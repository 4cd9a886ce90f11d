"""Checks an installed basketry: the compiled core, its other files and the command."""

import subprocess
import tempfile
from importlib.resources import files
from pathlib import Path

import basketry as bk
from basketry import _core

# Templates, styles and stubs are easily left out.
sources = Path(__file__).parents[1] / "python" / "basketry"
for source in sources.rglob("*"):
    if source.is_file() and source.suffix not in (".pyc", ".pyd", ".so"):
        name = source.relative_to(sources).as_posix()
        assert files("basketry").joinpath(name).is_file(), f"{name} is missing"

# Enough baskets for the vector kernels, whose counts are compared with plain ones.
baskets = bk.sample(5_000)
rows = [set(row) for row in baskets.to_frame()["items"].to_list()]
found = bk.closed_itemsets(baskets, min_count=50)
assert found.height > 100
for items, count, _ in found.rows():
    assert count == sum(row.issuperset(items) for row in rows), items

subprocess.run(["basketry", "demo"], check=True)
with tempfile.TemporaryDirectory() as folder:
    assert "spaghetti" in bk.report(baskets, Path(folder, "report.html")).read_text("utf-8")
print(f"basketry {bk.__version__} works, with {_core.cpu()}")
