"""What all benchmarks share: the data, timing side by side, and the report."""

import argparse
import csv
import gzip
import math
import multiprocessing
import resource
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import polars as pl

MEMORY_LIMIT = 14 << 30


def arguments(description: str | None) -> argparse.ArgumentParser:
    """A parser with `--data`, the folder with `workloads.csv` and `data/`, and `--repeats`."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    parser.add_argument("--repeats", type=int, default=3)
    return parser


def read_lists(path: Path) -> pl.Series:
    """A gzipped file of integer baskets, as a list column."""
    with gzip.open(path, "rt") as lines:
        return pl.Series("items", [list(map(int, line.split())) for line in lines])


def read_groceries(folder: Path) -> pl.Series:
    """The Groceries data, as a list column."""
    with (folder / "data/retail/groceries.csv").open(newline="") as lines:
        return pl.Series("items", [[item.strip() for item in row] for row in csv.reader(lines)])


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The seconds that one call takes, and its result."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def best_times(*works: Callable[[], Any], repeats: int = 3) -> list[float]:
    """The best time of each piece of work, taking turns."""
    rounds = [[timed(work)[0] for work in works] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


def _limit_memory() -> None:
    _, hard = resource.getrlimit(resource.RLIMIT_AS)
    limit = MEMORY_LIMIT if hard == resource.RLIM_INFINITY else min(MEMORY_LIMIT, hard)
    resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


class Child:
    """A process of its own under a memory limit, which keeps its state between calls."""

    def __init__(self) -> None:
        self._pool = multiprocessing.get_context("spawn").Pool(1, _limit_memory)

    def call(self, function: Callable[..., Any], *args: Any, timeout: float = 120) -> Any:
        """The result of a module-level function, or `multiprocessing.TimeoutError`."""
        return self._pool.apply_async(function, args).get(timeout)

    def __enter__(self) -> "Child":
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.terminate()


def resident(field: str) -> int:
    """The bytes in a line of the process's status, such as `VmRSS`."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(field))


def peak_memory(work: Callable[[], Any]) -> tuple[int, Any]:
    """By how many bytes a call raises resident memory at its peak, and its result.

    Linux only. Call it in a fresh `Child`: memory that earlier calls freed is reused unseen.
    """
    Path("/proc/self/clear_refs").write_text("5")
    before = resident("VmRSS")
    result = work()
    return resident("VmHWM") - before, result


def geometric_mean(values: Iterable[float]) -> float:
    logarithms = [math.log(value) for value in values]
    return math.exp(sum(logarithms) / len(logarithms))


def print_row(*cells: object) -> None:
    """Print a row of a Markdown table."""

    def shown(cell: object) -> str:
        if isinstance(cell, float):
            return (
                f"{cell:,.0f}"
                if abs(cell) >= 100
                else f"{cell:.1f}"
                if cell >= 3
                else f"{cell:.2f}"
            )
        return "-" if cell is None else f"{cell:,}" if isinstance(cell, int) else str(cell)

    print(f"| {' | '.join(map(shown, cells))} |", flush=True)


def print_header(title: str, columns: Sequence[str]) -> None:
    """Start a Markdown table."""
    print(f"\n### {title}\n")
    print_row(*columns)
    print(f"|{'---|' * len(columns)}")
