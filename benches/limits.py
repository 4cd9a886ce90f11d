"""Runs every public function with its defaults on hard shapes of data, under a memory limit.

Each must answer, refuse or show progress within five seconds, and stay under the limit. The limit
is that of a stand-in control group, so Linux is needed. Seconds are those of all threads together.
"""

import inspect
import io
import multiprocessing
import os
import signal
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import basketry as bk
import numpy as np
import polars as pl
from harness import Child, arguments, peak_memory, print_header, print_row, read_lists, resident

LIMIT = 600 << 20
SECONDS = 5
SHAPES = ("chess", "connect", "la1", "giants", "sparse")
# They take no baskets, or only files.
LEFT_OUT = ("read", "read_results", "read_sequences", "write", "sample", "measure", "list_measures")


@cache
def baskets_of(shape: str, folder: Path) -> bk.Baskets:
    rng = np.random.default_rng(0)
    if shape == "giants":
        rows = [rng.choice(20_000, 10_000, replace=False).tolist() for _ in range(5)]
        lists = pl.Series(rows + rng.integers(0, 2_000, (2_000, 5)).tolist())
    elif shape == "sparse":
        lists = pl.Series(rng.integers(0, 50_000, (100_000, 8))).arr.to_list()
    else:
        lists = read_lists(folder / f"data/fimi/{shape}.dat.gz")
    cells = pl.DataFrame({"item": lists}).with_row_index("order").explode("item")
    order = pl.col("order")
    cells = cells.with_columns(who=order // 4, at=order, value=1 + (pl.col("item") + order) % 7)
    return bk.Baskets(cells, basket="order", item="item", customer="who", time="at", value="value")


def required(name: str, baskets: bk.Baskets, folder: str) -> Iterator[Any]:
    """The arguments that a function cannot do without."""
    items = baskets.items["item"]
    makers: dict[str, Callable[[], Any]] = {
        "rules": lambda: baskets if name == "recommend" else bk.association_rules(baskets),
        "closed": lambda: bk.closed_itemsets(baskets),
        "associations": lambda: bk.indirect_associations(baskets, min_support=0.5),
        "taxonomy": lambda: {item: -1 - item % 50 for item in items},
        "items": lambda: items[:1].to_list(),
        "negated": lambda: items[1:3].to_list(),
        "path": lambda: f"{folder}/report.html",
        "name": lambda: "lift",
    }
    alike = {"table": "rules", "source": "rules", "itemsets": "closed", "taxonomies": "taxonomy"}
    alike |= {"first": "rules", "second": "rules"} if name == "compare_diversity" else {}
    for parameter in inspect.signature(getattr(bk, name)).parameters.values():
        if parameter.default is parameter.empty and parameter.kind != parameter.KEYWORD_ONLY:
            yield makers.get(alike.get(parameter.name, parameter.name), lambda: baskets)()


class Terminal(io.StringIO):
    def isatty(self) -> bool:
        return True


def _interrupt(*_: object) -> None:
    raise KeyboardInterrupt


def attempt(name: str, shape: str, folder: Path) -> tuple[str, float, int]:
    """How a call ended, its seconds, and the process's memory at its peak."""
    warnings.simplefilter("ignore")
    sys.stderr = Terminal()
    signal.signal(signal.SIGPROF, _interrupt)
    options = {"n": 10**6, "min_count": 1} if name == "mixed_count_bounds" else {}

    def call() -> str:
        signal.setitimer(signal.ITIMER_PROF, SECONDS)
        try:
            getattr(bk, name)(*given, **options)
        except KeyboardInterrupt:
            return "shows progress" if "%" in sys.stderr.getvalue() else "SILENT"  # type: ignore[attr-defined]
        except MemoryError:
            return "MemoryError"
        except (bk.TooManyResults, ValueError) as error:
            return type(error).__name__
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        return "answers"

    with tempfile.TemporaryDirectory() as scratch:
        try:
            given = list(required(name, baskets_of(shape, folder), scratch))
        except (bk.TooManyResults, MemoryError):
            return "has no input", 0, 0
        start, before = time.process_time(), resident("VmRSS")
        added, outcome = peak_memory(call)
    return outcome, time.process_time() - start, before + added


def try_all(names: list[str], shape: str, folder: Path) -> None:
    while names:
        with Child() as child:
            # What one large call leaves behind would count against the next.
            peak = 0
            while names and peak < LIMIT / 2:
                try:
                    outcome, seconds, peak = child.call(
                        attempt, name := names.pop(0), shape, folder
                    )
                except multiprocessing.TimeoutError:
                    print_row(shape, name, "HANGS", None, None)
                    break
                if seconds > 1 or peak > LIMIT:
                    print_row(shape, name, outcome + " OVER" * (peak > LIMIT), seconds, peak >> 20)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--shapes", nargs="+", default=SHAPES, choices=SHAPES)
    parser.add_argument("--only", nargs="+", metavar="FUNCTION")
    args = parser.parse_args()
    names = [it for it in bk.__all__ if inspect.isfunction(getattr(bk, it)) and it not in LEFT_OUT]
    print_header(
        "Calls that took over a second", ["data", "function", "outcome", "seconds", "peak MB"]
    )
    with tempfile.TemporaryDirectory() as root:
        for file, text in {
            "proc/self/cgroup": "0::/job\n",
            "sys/fs/cgroup/job/memory.max": LIMIT,
        }.items():
            Path(root, file).parent.mkdir(parents=True)
            Path(root, file).write_text(str(text))
        os.environ["BASKETRY_CGROUP_ROOT"] = root
        for shape in args.shapes:
            try_all(list(args.only or names), shape, args.data)


if __name__ == "__main__":
    main()
