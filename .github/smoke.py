"""Checks an installed basketry: the compiled core, its type stubs and the command."""

import subprocess
from importlib.resources import files

import basketry as bk
from basketry import _core

for name in ("py.typed", "_core/__init__.pyi"):
    assert files("basketry").joinpath(name).is_file(), f"{name} is missing"

# Enough baskets for the vector kernels, whose counts are compared with plain ones.
baskets = bk.sample(5_000)
rows = [set(row) for row in baskets.to_frame()["items"].to_list()]
found = bk.closed_itemsets(baskets, min_count=50)
assert found.height > 100
for items, count, _ in found.rows():
    assert count == sum(row.issuperset(items) for row in rows), items

subprocess.run(["basketry", "demo"], check=True)
print(f"basketry {bk.__version__} works, with {_core.cpu()}")
