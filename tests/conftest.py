import gzip
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

import basketry as bk
import polars as pl
import pytest
from basketry.cli import main
from hypothesis import HealthCheck, settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets beside the checkout. Tests that use it skip without it."""
    if not (SHARED / "data").is_dir():
        pytest.skip("the public data sets are not beside the checkout")
    return SHARED


@pytest.fixture(scope="session")
def dataset(shared):
    """Loads a file of integer baskets, such as "fimi/chess", without the package's readers."""

    @cache
    def load(name):
        with gzip.open(shared / "data" / f"{name}.dat.gz", "rt") as lines:
            return bk.Baskets(pl.Series([list(map(int, line.split())) for line in lines]))

    return load


@pytest.fixture(scope="session")
def groceries(shared):
    lines = (shared / "data/retail/groceries.csv").read_text().splitlines()
    return bk.Baskets([[item.strip() for item in line.split(",")] for line in lines])


@pytest.fixture
def cli(capfd):
    """Runs a command, and gives its exit status, output and error output."""

    def run(*arguments):
        return main([str(argument) for argument in arguments]), *capfd.readouterr()

    return run


@pytest.fixture
def ticks_by_thread():
    """Gives the clock ticks that each thread of the other libraries has worked."""
    if not Path("/proc/self/task").is_dir():
        pytest.skip("needs Linux's list of threads")

    def ticks():
        stats = {}
        for task in Path("/proc/self/task").iterdir():
            # A thread may end meanwhile.
            with suppress(OSError):
                stats[int(task.name)] = (task / "stat").read_text().partition("(")[2].rsplit(")", 1)
        # The core's own threads have no names, and so bear that of the caller.
        caller, _ = stats[threading.get_native_id()]
        others = {thread: rest for thread, (name, rest) in stats.items() if name != caller}
        return {thread: int(rest.split()[11]) for thread, rest in others.items()}

    return ticks
