"""Refuses to work in a forked process, if Polars would hang there.

A fork copies Polars' pool but not its threads, so work that is sent to it waits for ever.
"""

import functools
import os
from pathlib import Path

import polars as pl

_IMPORTED_BY = os.getpid()
_PROCESS = Path("/proc/self")
# Linux's flag for a process that was forked and has not run another program since.
_FORKED = 0x40


def refuse_broken_fork() -> None:
    """Raise `RuntimeError` in a fork of a process that had used Polars."""
    if _lacks_threads(os.getpid()):
        raise RuntimeError(
            "This process is a fork of one that had used Polars, which would hang here. Start "
            'workers with spawn, as in multiprocessing.get_context("spawn").Pool().'
        )


@functools.cache
def _lacks_threads(process: int) -> bool:
    try:
        flags = int((_PROCESS / "stat").read_bytes().rpartition(b")")[2].split()[6])
    except OSError:
        return process != _IMPORTED_BY
    if process == _IMPORTED_BY and not flags & _FORKED:
        return False
    before = set(_PROCESS.glob("task/*"))
    # This starts the pool, unless one was started already: here, or before the fork.
    pl.thread_pool_size()
    threads = set(_PROCESS.glob("task/*"))
    return threads <= before and not any(map(_is_in_pool, threads))


def _is_in_pool(thread: Path) -> bool:
    try:
        return (thread / "comm").read_text() == "polars-0\n"
    except OSError:
        return False
