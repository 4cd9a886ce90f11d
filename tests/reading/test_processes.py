"""Reading in a forked process, and under a limit on memory."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses fork and RLIMIT_AS")

FORK = """
import io, multiprocessing, polars

def work():
    import basketry
    try:
        return len(basketry.read(io.BytesIO(b"a,b")))
    except RuntimeError as error:
        return "spawn" in str(error) and "spawn"

for prepare in (int, lambda: polars.DataFrame({"a": [2, 1]}).sort("a"), work):
    prepare()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(pool.apply_async(work).get(60))
"""

ENDLESS = """
import resource, basketry
basketry.Baskets([[1]])
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**29, used + 2**29))
try:
    basketry.Baskets(range(100) for _ in range(10**8))
except MemoryError:
    print("refused")
"""


def printed(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_a_fork_works_or_names_spawn():
    assert printed(FORK) == ["1", "spawn", "spawn"]


def test_too_many_python_baskets_are_a_memory_error():
    assert printed(ENDLESS) == ["refused"]
