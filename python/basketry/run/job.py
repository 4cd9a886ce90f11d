"""How a call into the core runs: its threads, its progress bar and its deadline."""

import math
import os
import sys
import time
from typing import TYPE_CHECKING, NoReturn, Self

from basketry.run.checks import whole_or_none
from basketry.run.fork import refuse_broken_fork

if TYPE_CHECKING:
    from tqdm import tqdm

QUIET_SECONDS = 2


class Job:
    """The `threads` and `progress` options of one call. Use it in a `with` block to show progress.

    The core calls `tick` twenty times a second, on the calling thread.
    """

    def __init__(
        self, threads: int | None = None, progress: bool | None = False, *, label: str = "mining"
    ) -> None:
        refuse_broken_fork()
        threads = whole_or_none("threads", threads)
        # Far more threads than cores would only cost memory.
        self.threads = threads and min(threads, 8 * (os.cpu_count() or 1))
        self.started = time.monotonic()
        self.deadline = math.inf
        self._label = label
        self._progress = progress
        self._bar: tqdm[NoReturn] | None = None

    def probe(self) -> "Job":
        """A job for the searches behind a piece of advice. They raise `TimeoutError` once they
        have taken half a second, or as long as this job so far."""
        probe = Job(self.threads)
        probe.deadline = min(self.deadline, probe.started + max(0.5, probe.started - self.started))
        return probe

    def tick(self, done: int = 0, total: int = 0) -> None:
        """Report that `done` of `total` steps are finished."""
        now = time.monotonic()
        if now > self.deadline:
            raise TimeoutError
        if self._bar is None and self._wants_bar(now - self.started):
            from tqdm.auto import tqdm

            # Steps differ too much in length to tell the time that remains.
            shape = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"
            self._bar = tqdm(desc=self._label, total=1, leave=False, bar_format=shape)
        if self._bar is not None:
            self._bar.n = min(done / max(total, 1), 1)
            self._bar.refresh()

    def _wants_bar(self, seconds: float) -> bool:
        if self._progress is not None:
            return self._progress
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        return watched and seconds > QUIET_SECONDS

    def __enter__(self) -> Self:
        if self._progress:
            self.tick()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Take the bar away."""
        if self._bar is not None:
            self._bar.close()
            self._bar = None
