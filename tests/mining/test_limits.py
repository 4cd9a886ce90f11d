"""Calls that would run for ever, overflow the stack or exhaust memory."""

import math
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import basketry as bk
import pytest

# 2^60 - 2 itemsets are closed here.
ENDLESS = [[item for item in range(60) if item != lacking] for lacking in range(60)]

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")


def interrupt_after(seconds):
    threading.Timer(seconds, signal.raise_signal, [signal.SIGINT]).start()


@posix
@pytest.mark.parametrize(
    "endless",
    [
        lambda: bk.count_itemsets(ENDLESS, kind="closed", min_count=1),
        lambda: bk.count_itemsets(ENDLESS, min_cosine=0.1, threads=1),
        lambda: bk.maximal_itemsets(ENDLESS, min_count=30, min_size=31),
        lambda: bk.association_rules(ENDLESS, min_count=1, min_confidence=1),
        lambda: bk.count_itemsets(
            [range(300_000)], min_count=1, min_size=100_000, max_size=200_000
        ),
    ],
)
def test_ctrl_c_stops_a_search_and_the_next_call_works(endless):
    # The timer is a Python thread, so this also shows that those run meanwhile.
    interrupt_after(0.3)
    with pytest.raises(KeyboardInterrupt):
        endless()

    assert bk.count_itemsets([["a", "b"]], min_count=1) == 3


@posix
@pytest.mark.parametrize(
    ("progress", "terminal", "shown"),
    [(None, True, True), (None, False, False), (True, False, True), (False, True, False)],
)
def test_progress_shows_on_terminals_by_default(progress, terminal, shown, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    import tqdm.auto  # noqa: F401  (so that the interrupt does not fall into its import)

    interrupt_after(0.5 if progress else 2.5)
    with pytest.raises(KeyboardInterrupt):
        bk.count_itemsets(ENDLESS, kind="closed", min_count=1, progress=progress)

    assert ("mining:" in capsys.readouterr().err) == shown


def test_threads_share_baskets():
    baskets = bk.sample(5000)
    expected = bk.closed_itemsets(baskets, min_count=5)

    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda _: bk.closed_itemsets(baskets, min_count=5), range(8))

    assert all(table.equals(expected) for table in found)


@pytest.mark.parametrize(("length", "others"), [(200_000, []), (5000, [[-1]])])
def test_very_long_baskets(length, others):
    baskets, whole = bk.Baskets([range(length), range(length), *others]), [list(range(length))]

    assert bk.closed_itemsets(baskets, min_count=2)["items"].to_list() == whole
    assert bk.maximal_itemsets(baskets, min_count=2)["items"].to_list() == whole
    assert bk.frequent_itemsets(baskets, min_count=2, min_size=length)["items"].to_list() == whole
    assert bk.correlated_itemsets(baskets, min_cosine=1, kind="closed")["items"].to_list() == whole
    assert bk.frequent_itemsets(baskets)["items"].to_list() == [[item] for item in range(100)]
    assert bk.count_itemsets(baskets, min_count=2) == 2**length - 1
    assert bk.count_itemsets(baskets, min_count=2, min_size=9, max_size=9) == math.comb(length, 9)
    assert baskets.count(whole).to_list() == [2]
    for miner in (bk.frequent_itemsets, bk.association_rules):
        with pytest.raises(bk.TooManyResults):
            miner(baskets, min_count=2, max_results=100_000)
    with pytest.raises(bk.TooManyResults):
        bk.correlated_itemsets(baskets, min_cosine=0.5, max_results=100_000)


def test_a_search_thousands_of_levels_deep():
    found = bk.correlated_itemsets([range(2500)] * 2, min_cosine=1, min_size=2500)

    assert found["items"].to_list() == [list(range(2500))]


@posix
@pytest.mark.parametrize(
    "call",
    [
        "frequent_itemsets([range(40)] * 2, min_count=2, max_results=None)",
        f"closed_itemsets({ENDLESS}, min_count=1, max_results=None)",
        "association_rules([range(40)] * 2, min_count=2, max_results=None)",
        "sample(3_000_000_000)",
    ],
    ids=["frequent", "closed", "rules", "sample"],
)
def test_a_result_too_large_for_memory_raises(call):
    script = f"""
import resource, basketry as bk
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
try:
    bk.{call}
except MemoryError as error:
    print(error)
print(bk.count_itemsets([[1, 2]], min_count=1))
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)

    assert "more memory than is free" in printed
    assert printed.endswith("\n3\n")


def test_a_result_too_large_for_any_machine_raises_without_a_limit():
    with pytest.raises(MemoryError, match="closed_itemsets gives 1"):
        bk.frequent_itemsets([range(50)] * 2, min_count=2, max_results=None)
